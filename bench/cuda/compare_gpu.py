#!/usr/bin/env python3
"""Times lanewise on a GPU beside cuDNN, PyTorch and a copy, and checks it against PyTorch.

Each contender's calls are captured in a CUDA graph, whose replays are timed with CUDA events, so
no time on the host is counted.
"""

import argparse
import ast
import ctypes
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median

import torch
from torch import Tensor

from batch_norm_grid import cells
from report import print_suite
from results import UNSUPPORTED, Result, ratios, save
from torch_peers import Tensors, peers, touched

DEVICE, LW_CUDA = "cuda", 1
DTYPES = {1: torch.float32, 2: torch.float16, 3: torch.bfloat16, 6: torch.uint8}
LARGE = 1 << 27  # bytes moved, well beyond any L2 cache


class Memory:
    """A buffer per role and type, of random values, that grows as cases need."""

    def __init__(self) -> None:
        self.buffers: dict[tuple[str, int], Tensor] = {}

    def view(
        self, role: str, dtype: int, offset: int, shape: list[int], steps: list[int]
    ) -> Tensor:
        size = offset + 1 + sum((n - 1) * step for n, step in zip(shape, steps, strict=True))
        key = role, dtype
        if key not in self.buffers or len(self.buffers[key]) < size:
            low, high = (-6, 6) if role in ("0", "y", "dy") and dtype != 6 else (0.5, 2)
            values = torch.empty(size, device=DEVICE).uniform_(low, high)
            self.buffers[key] = values.to(DTYPES[dtype])
        return self.buffers[key].as_strided(shape, steps, offset)


class Lanewise:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.memory = Memory()

    def call(self, name: str, *arguments: object) -> None:
        function = getattr(self.library, name)
        function.restype = ctypes.c_char_p
        if failure := function(*arguments):
            raise RuntimeError(failure.decode())

    def bind(self, case: str) -> Tensors:
        description = ctypes.c_char_p()
        self.call("case_parse", case.encode(), ctypes.byref(description))
        layouts = ast.literal_eval((description.value or b"").decode())
        roles = [*map(str, range(len(layouts) - 4)), "y", "dy", "da", "db"]
        views = [self.memory.view(r, *layout) for r, layout in zip(roles, layouts, strict=True)]
        arrays = [self.memory.view(f"array {i}", 1, 0, [1 << 16], [1]) for i in range(8)]
        pointers = [
            (ctypes.c_void_p * len(ts))(*map(Tensor.data_ptr, ts)) for ts in (views, arrays)
        ]
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        self.call("case_bind", *pointers, LW_CUDA, stream)
        *inputs, y, dy, da, db = views
        return Tensors(inputs, y, dy, da, db, arrays)

    def run(self) -> None:
        self.call("case_run")


class Timer:
    def __init__(self) -> None:
        self.start = torch.cuda.Event(enable_timing=True)
        self.end = torch.cuda.Event(enable_timing=True)
        # Later graphs share this one's memory, and so allocate none of their own.
        self.keeper = torch.cuda.CUDAGraph()
        self.keeper.capture_begin()
        self.kept = torch.zeros(1, device=DEVICE)
        self.keeper.capture_end()

    def once(self, job: Callable[[], object]) -> float:
        self.start.record()
        job()
        self.end.record()
        self.end.synchronize()
        return float(self.start.elapsed_time(self.end)) * 1e6

    def nanoseconds(self, job: Callable[[], object]) -> float:
        job()  # loads its kernels
        rough = self.once(job)
        if rough > 2e7:  # the host's share is lost in this
            return rough
        calls = max(1, min(20, int(1e6 / rough)))
        graph = torch.cuda.CUDAGraph()
        graph.capture_begin(pool=self.keeper.pool())
        try:
            for _ in range(calls):
                job()
        finally:
            graph.capture_end()
        graph.replay()
        return median(self.once(graph.replay) for _ in range(3)) / calls


def is_near(got: Tensor, expected: Tensor) -> bool:
    expected = expected.float().reshape(got.shape)
    tolerance = 1e-3 if got.dtype == torch.float32 else 2e-2
    return bool((got - expected).norm() <= tolerance * expected.norm())


class Comparison:
    def __init__(self, library: Path) -> None:
        self.lanewise = Lanewise(library)
        self.timer = Timer()
        self.wrong: list[str] = []

    def measure(self, suite: str, case: str) -> Result:
        tensors = self.lanewise.bind(case)
        jobs = peers(case, tensors)
        result = Result(suite, case, 0, "cuda")
        ours = (tensors.da if "backward" in case else tensors.y).fill_(torch.nan)
        result.times["lanewise"] = self.timer.nanoseconds(self.lanewise.run)
        ours = ours.clone()
        if (expected := jobs["pytorch"]()) is not None and not is_near(ours, expected):
            self.wrong.append(case)
        for name, job in jobs.items():
            try:
                result.times[name] = self.timer.nanoseconds(job)
            except RuntimeError as error:
                print(f"{name} refuses {case}: {str(error)[:80]}")
                result.times[name] = UNSUPPORTED
        if not case.startswith("batch_norm"):
            moved = sum(tensor.nbytes for tensor in touched(case, tensors))
            source, target = (self.lanewise.memory.view(r, 1, 0, [moved // 8], [1]) for r in "st")
            result.times["traffic"] = self.timer.nanoseconds(lambda: target.copy_(source))
            result.suite = "large" if moved >= LARGE else suite
        return result


def summarize(results: list[Result], name: str, over: str) -> None:
    timed = sorted((ratio, r.case) for r in results if (ratio := r.ratio(over)))
    if timed:
        print(
            f"{name}: {geometric_mean(ratios(results, over)):.2f} over {len(timed)} cases; worst:"
        )
        print("".join(f"  {ratio:.2f} {case}\n" for ratio, case in timed[:8]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libcuda_cases.so")
    parser.add_argument("out", type=Path, help="a directory for the CSV files")
    parser.add_argument("--seconds", type=float, default=400, help="after which the grid stops")
    args = parser.parse_args()
    deadline = time.monotonic() + args.seconds
    print(torch.cuda.get_device_name(), torch.__version__, "cuDNN", torch.backends.cudnn.version())
    torch.cuda.set_stream(torch.cuda.Stream())  # the default one cannot be captured
    comparison = Comparison(args.library)

    lines = Path(__file__).with_name("elementwise.txt").read_text().splitlines()
    cases = [comparison.measure("elementwise", line) for line in lines if not line.startswith("#")]
    save(args.out / "elementwise.csv", cases)
    print_suite(cases, sort=False)

    grid = cells()
    random.Random(1).shuffle(grid)  # so that a run that is cut short is a fair sample
    norms: list[Result] = []
    try:
        while len(norms) < len(grid) and time.monotonic() < deadline:
            norms.append(comparison.measure("batch_norm", grid[len(norms)].case))
    finally:
        save(args.out / "batch_norm.csv", norms)
    print(f"Timed {len(norms)} of the grid's {len(grid)} cells")
    summarize(norms, "Batch norm, speed-up over cuDNN", "cudnn")
    summarize(norms, "Batch norm, speed-up over PyTorch's own kernels", "pytorch")
    summarize([r for r in cases if r.suite == "large"], "Share of a copy's bandwidth", "traffic")
    if comparison.wrong:
        sys.exit(f"{len(comparison.wrong)} results differ from PyTorch's: {comparison.wrong[:10]}")


if __name__ == "__main__":
    main()
