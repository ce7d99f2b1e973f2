#!/usr/bin/env python3
"""Prints saved results: a table and a summary per suite."""

import argparse
from pathlib import Path
from statistics import geometric_mean

from results import UNSUPPORTED, Result, by_suite, load, ratios

# Each column is the first contender's time over the second's.
RATIOS = {
    "headroom": ("peer", "traffic"),
    "/traffic": ("lanewise", "traffic"),
    "apart/": ("apart", "lanewise"),
    "speed-up": ("peer", "lanewise"),
}


def print_table(results: list[Result], columns: list[str]) -> None:
    timed = (name for r in results for name, time in r.times.items() if time != UNSUPPORTED)
    names = list(dict.fromkeys(timed))
    width = max(len(result.case) for result in results)

    def line(case: str, threads: object, cells: list[str]) -> None:
        print(f"{case:{max(width, 18)}} {threads:>3}" + "".join(f"{cell:>11}" for cell in cells))

    line("case, microseconds", "thr", names + columns)
    for result in results:
        times = [f"{result.time(name) / 1e3:.3f}".replace("inf", "-") for name in names]
        values = [result.ratio(*RATIOS[column]) for column in columns]
        line(result.case, result.threads, times + [f"{v:.2f}" if v else "-" for v in values])


def print_suite(results: list[Result], sort: bool) -> None:
    columns = {name: found for name, pair in RATIOS.items() if (found := ratios(results, *pair))}
    worst_first = sorted(results, key=lambda result: result.ratio() or 0)
    print_table(worst_first if sort else results, list(columns))
    parts = [f"{name} {geometric_mean(values):.2f}" for name, values in columns.items()]
    if speedups := ratios(results):
        slower = sum(speedup < 0.95 for speedup in speedups)
        parts += [f"worst {min(speedups):.2f}", f"below 0.95 in {slower} of {len(speedups)}"]
    parts.append(f"unsupported {sum(r.times.get('lanewise') == UNSUPPORTED for r in results)}")
    parts.append(f"no peer {sum(r.time('peer') == UNSUPPORTED for r in results)}")
    print(f"{results[0].suite}: {', '.join(parts)}\n", flush=True)


def suite_speedups(results: list[Result]) -> dict[str, float]:
    found = {name: ratios(suite) for name, suite in by_suite(results).items()}
    return {name: geometric_mean(speedups) for name, speedups in found.items() if speedups}


def print_total(results: list[Result]) -> None:
    speedups = suite_speedups(results).values()
    if len(speedups) > 1:
        print(f"speed-up over {len(speedups)} suites: {geometric_mean(speedups):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--sort", action="store_true", help="worst speed-up first")
    args = parser.parse_args()
    results = load(args.results)
    for suite in by_suite(results).values():
        print_suite(suite, args.sort)
    print_total(results)


if __name__ == "__main__":
    main()
