"""Times what users call, start-up included: Python, the commands and the HTTP service."""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp
import psutil

import mrctl_jax
from benchmarks.timing import isolated

_MRCTL = (sys.executable, "-m", "mrctl_jax")


def _in_python(directory: str, count: int) -> tuple[list[str], float, float]:
    """Different MRs, the kernel's rate on them, and the median seconds of one `generate`."""
    from benchmarks import ours  # the load generator's process must not import JAX

    model, rows = mrctl_jax.load(directory), ours.sample_plans(directory, count)
    mrs = [str(model.codec.decode_plan(row)) for row in rows.tolist()]
    model.kernel(rows[:64])
    began = time.perf_counter()
    model.kernel(rows[:16384])
    rate, seconds = len(rows[:16384]) / (time.perf_counter() - began), []
    for mr in mrs[:300]:
        began = time.perf_counter()
        model.generate(mr)
        seconds.append(time.perf_counter() - began)
    named = [mr.replace("[NAME]", f"[Place {i}]") for i, mr in enumerate(mrs)]
    return named, rate, statistics.median(seconds)


def _command(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    began = time.perf_counter()
    process = subprocess.Popen([*_MRCTL, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"mrctl {arguments[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def _commands(directory: str, mrs: list[str], kernel_rate: float, orders: int) -> None:
    def report(name: str, count: int, seconds: float, megabytes: float) -> None:
        share = f"{count / seconds / kernel_rate:.0%} of the kernel's rate"
        print(f"{name}, {count:,} plans: {seconds:.1f} s, {share}, {megabytes:.0f} MB", flush=True)

    model = f"--model={directory}"
    seconds = statistics.median(_command("generate", model, mr)[0] for mr in mrs[:5])
    print(f"mrctl generate, one plan: {seconds:.2f} s")
    with tempfile.TemporaryDirectory() as name:
        plans, pairs = Path(name, "plans.txt"), Path(name, "pairs")
        plans.write_text("\n".join(mrs), "utf-8")
        timing = _command("generate", model, "--input", plans, "--format=jsonl")
        report("mrctl generate --input", len(mrs), *timing)
        timing = _command("augment", model, "--output", pairs, "--orders", orders)
        report("mrctl augment", json.loads((pairs / "report.json").read_bytes())["tried"], *timing)


async def _load(url: str, mrs: Iterator[str], clients: int) -> tuple[float, float]:
    """Requests a second, and their median seconds. Each answer must be its own request's."""
    seconds = []

    async def client(session: aiohttp.ClientSession) -> None:
        for mr in mrs:
            began = time.perf_counter()
            async with session.post(f"{url}/generate", json=[{"mr": mr}]) as response:
                [row] = await response.json()
            seconds.append(time.perf_counter() - began)
            if dict(mrctl_jax.Plan.parse(mr).facts)["name"] not in row["text"]:
                raise SystemExit(f"{mr} was answered with {row}")

    began = time.perf_counter()
    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(client(session) for _ in range(clients)))
    return len(seconds) / (time.perf_counter() - began), statistics.median(seconds)


def _service(directory: str, mrs: list[str]) -> None:
    began, command = time.perf_counter(), [*_MRCTL, "serve", f"--model={directory}", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stderr or () if "Ready" in line).split()[-1]
            print(f"mrctl serve is ready in {time.perf_counter() - began:.1f} s")
            for clients, some in [(1, mrs[:500]), *((64, mrs[part::4]) for part in range(4))]:
                rate, median = asyncio.run(_load(url, iter(some), clients))
                megabytes = psutil.Process(server.pid).memory_info().rss / 2**20
                figures = f"{rate:.0f}/s, median {median * 1e3:.1f} ms, then {megabytes:.0f} MB"
                print(f"{clients} clients, {len(some):,} requests: {figures}", flush=True)
        finally:
            server.terminate()


def main() -> None:
    """Prints a line for each timing. Run it twice to time what is already compiled."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
    add, parts = parser.add_argument, ["commands", "service"]
    add("--model", default=str(mrctl_jax.SHIPPED), metavar="DIR")
    add("--plans", type=int, default=100_000, help="rows of the file, and requests")
    add("--orders", type=int, default=3, help="of the augmentation pass")
    add("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    mrs, rate, seconds = isolated(_in_python, arguments.model, arguments.plans)
    print(f"The kernel: {rate:,.0f} plans/s\nmodel.generate, warm: {seconds * 1e3:.1f} ms")
    if "commands" in arguments.parts:
        _commands(arguments.model, mrs, rate, arguments.orders)
    if "service" in arguments.parts:
        _service(arguments.model, mrs)


if __name__ == "__main__":
    main()
