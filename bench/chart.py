#!/usr/bin/env python3
"""Draws the speed-up of each suite in saved results as a bar chart."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from report import suite_speedups
from results import load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("image", type=Path, help=".png or .svg")
    args = parser.parse_args()
    speedups = suite_speedups(load(args.results))
    suites = sorted(speedups, key=speedups.__getitem__)

    figure = Figure(figsize=(7, 0.8 + 0.32 * len(suites)), layout="constrained")
    axes = figure.add_subplot()
    bars = axes.barh([s.replace("_", " ") for s in suites], [speedups[s] for s in suites])
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color="black", linewidth=0.8, linestyle="--")
    axes.set_xlabel("speed-up over the fastest peer in each case (geometric mean)")
    axes.margins(x=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(args.image)


if __name__ == "__main__":
    main()
