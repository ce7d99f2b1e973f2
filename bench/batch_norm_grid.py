#!/usr/bin/env python3
"""The batch-norm grid, for every back end. Run it to print its cases."""

from itertools import product
from math import prod
from typing import NamedTuple

BATCHES = [8, 16, 32, 64, 128, 256, 1024, 10240]
CHANNELS = [2, 32, 256, 1024]
SPATIAL: list[tuple[int, ...]] = [
    *[(size,) for size in (1, 4, 16, 32, 64, 128, 256, 1024, 10240, 102400)],
    *[(32, 32), (64, 64), (128, 128), (32, 32, 32), (64, 64, 64)],
]
MODES = ["eval", "eval+backward", "train", "train+backward"]
LAYOUTS = ["first", "last"]
MAX_ELEMENTS = 100_000_000


def shape_text(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


class Cell(NamedTuple):
    batch: int
    channels: int
    spatial: tuple[int, ...]
    layout: str
    mode: str

    @property
    def shape(self) -> tuple[int, ...]:
        if self.layout == "first":
            return self.batch, self.channels, *self.spatial
        return self.batch, *self.spatial, self.channels

    @property
    def case(self) -> str:
        return f"batch_norm {self.mode} f32 {shape_text(self.shape)} {self.layout}"


def cells() -> list[Cell]:
    """Largest first, so that a program allocates and fills its buffers once."""
    every = (Cell(*values) for values in product(BATCHES, CHANNELS, SPATIAL, LAYOUTS, MODES))
    fitting = (cell for cell in every if prod(cell.shape) < MAX_ELEMENTS)
    return sorted(fitting, key=lambda cell: -prod(cell.shape))


if __name__ == "__main__":
    print("\n".join(cell.case for cell in cells()))
