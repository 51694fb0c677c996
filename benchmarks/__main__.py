"""`python -m benchmarks`. Child processes cannot import this module, so the work is elsewhere."""

from benchmarks.compare import main

if __name__ == "__main__":
    main()
