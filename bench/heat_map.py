#!/usr/bin/env python3
"""Draws the speed-ups on the batch-norm grid: a panel per layout and mode."""

import argparse
from itertools import product
from math import nan, prod
from pathlib import Path
from statistics import geometric_mean

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from batch_norm_grid import BATCHES, CHANNELS, LAYOUTS, MODES, SPATIAL, Cell, shape_text
from results import load

ROWS = list(product(CHANNELS, BATCHES))
COLUMNS = sorted(SPATIAL, key=prod)
SCALE = LogNorm(1 / 16, 16)
COLORS = ScalarMappable(SCALE, "RdBu")  # white is a tie, red a loss


def draw_panel(axes: Axes, layout: str, mode: str, speedups: dict[str, float]) -> None:
    values = [
        [speedups.get(Cell(batch, channels, size, layout, mode).case, nan) for size in COLUMNS]
        for channels, batch in ROWS
    ]
    axes.set_facecolor("0.75")
    axes.imshow(values, norm=SCALE, cmap=COLORS.cmap, aspect="auto")
    timed = [value for row in values for value in row if value > 0]
    summary = f"{geometric_mean(timed):.1f}x, worst {min(timed):.2f}" if timed else "not timed"
    axes.set_title(f"{mode}, channels {layout}\n{summary}", fontsize=9)
    axes.set_xticks(range(len(COLUMNS)), map(shape_text, COLUMNS), rotation=90, fontsize=7)
    axes.set_yticks(range(len(ROWS)), [f"{c} / {batch}" for c, batch in ROWS], fontsize=6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("image", type=Path, help=".png or .svg")
    args = parser.parse_args()
    results = sorted(load(args.results), key=lambda result: result.threads)
    # Where a case was timed at several thread counts, the highest stays.
    speedups = {result.case: result.ratio() or nan for result in results}

    figure = Figure(figsize=(10, 8.5), layout="constrained")
    panels = figure.subplots(len(LAYOUTS), len(MODES), sharex=True, sharey=True)
    for axes, (layout, mode) in zip(figure.axes, product(LAYOUTS, MODES), strict=True):
        draw_panel(axes, layout, mode, speedups)
    figure.supxlabel("values per channel per sample", fontsize=9)
    figure.supylabel("channels / batch", fontsize=9)
    bar = figure.colorbar(COLORS, ax=panels, shrink=0.5, extend="both", format="%gx")
    bar.set_ticks([0.125, 0.25, 0.5, 1, 2, 4, 8, 16])
    bar.minorticks_off()
    bar.set_label("speed-up over the fastest peer (grey: not timed)")
    figure.savefig(args.image)


if __name__ == "__main__":
    main()
