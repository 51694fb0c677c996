"""The five metrics of the E2E Challenge, one to a module.

Each has `statistics(segments)`, an array with a row for each segment, and `score(totals)`, which
takes the sum of any rows. A bootstrap sample is then a weighted sum.
"""
