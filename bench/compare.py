#!/usr/bin/env python3
"""Times lanewise and its peers on suites of cases."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import batch_norm_grid
from report import print_suite, print_total
from results import UNSUPPORTED, Result, load, save

CASES = Path(__file__).parent / "cases"
CORE_SUITES = [
    "flat",
    "activations",
    "broadcast",
    "fused",
    "backward",
    "batch_norm",
    "narrow_types",
]
OURS = ["apart", "lanewise"]
CONTENDERS = ["xnnpack", "onednn", "pytorch", "traffic", *OURS]

# Each library's name for a cap. One that lacks the level gets the next above it.
CAP_VARIABLES = [
    "LANEWISE_ISA",
    "ONEDNN_MAX_CPU_ISA",
    "ATEN_CPU_CAPABILITY",
    "MKL_ENABLE_INSTRUCTIONS",
]
CAPS = {
    "native": [],
    "scalar": ["scalar", "SSE41", "default", "SSE4_2"],
    "sse2": ["sse2", "SSE41", "default", "SSE4_2"],
    "avx": ["avx", "AVX", "avx2", "AVX2"],
    "avx2": ["avx2", "AVX2", "avx2", "AVX2"],
}


def read_suite(name: str) -> list[str]:
    if name == "grid":
        return [cell.case for cell in batch_norm_grid.cells()]
    path = Path(name) if name.endswith(".txt") else CASES / f"{name}.txt"
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


def time_contender(program: Path, results: list[Result], quick: bool) -> None:
    """Runs it once over the results' cases, and keeps the best time of each."""
    _, threads, isa = results[0].key
    run = subprocess.run(
        [program, str(threads), *(["quick"] if quick else [])],
        input="\n".join(result.case for result in results),
        env=os.environ | dict(zip(CAP_VARIABLES, CAPS[isa], strict=False)),
        text=True,
        stdout=subprocess.PIPE,
        check=True,
    )
    for result, word in zip(results, run.stdout.split(), strict=True):
        time = UNSUPPORTED if word == "-" else float(word)
        result.times[program.name] = min(time, result.time(program.name))


def measure(results: list[Result], saved: list[Result], args: argparse.Namespace) -> None:
    """Fills in the times, over interleaved rounds, and adds the peers' new ones to `saved`."""
    known = {result.key: result.times for result in saved}
    pending: dict[str, list[Result]] = {name: [] for name in args.contenders}
    for result in results:
        if result.key not in known:
            saved.append(Result("saved", *result.key, known.setdefault(result.key, {})))
        for name in args.contenders:
            result.times[name] = known[result.key].get(name, UNSUPPORTED)
            if name not in known[result.key]:
                pending[name].append(result)
    for _ in range(args.rounds):
        for name, some in pending.items():
            if some:
                time_contender(args.dir.resolve() / name, some, args.quick)
    if args.reuse:
        for result in results:
            known[result.key].update({n: t for n, t in result.times.items() if n not in OURS})
        save(args.reuse, saved)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("dir", type=Path, help="where peers/build put the contenders")
    add("suites", nargs="*", default=CORE_SUITES, help="names in cases/, .txt files, or grid")
    add("--filter", type=re.compile, default="", metavar="REGEX", help="only matching cases")
    add("--threads", type=int, nargs="+", default=sorted({1, len(os.sched_getaffinity(0))}))
    add("--contenders", nargs="+", choices=CONTENDERS)
    add("--isa", choices=CAPS, default="native", help="cap the instruction set")
    add("--rounds", type=int, default=3)
    add("--quick", action="store_true", help="about 5 ms per case, or one or two long calls")
    add("--sort", action="store_true", help="worst speed-up first")
    add("--save", type=Path, metavar="CSV", help="write the results")
    add("--reuse", type=Path, metavar="CSV", help="keep the peers' times here between runs")
    args = parser.parse_args()
    if not args.contenders:  # XNNPACK cannot be capped
        args.contenders = [n for n in CONTENDERS if n != "xnnpack" or args.isa == "native"]
    return args


def main() -> None:
    args = parse_arguments()
    saved = load(args.reuse) if args.reuse and args.reuse.exists() else []
    suites = {Path(n).stem: list(filter(args.filter.search, read_suite(n))) for n in args.suites}
    everything: list[Result] = []
    for suite, cases in suites.items():
        results: list[Result] = []
        for threads in args.threads:
            some = [Result(suite, case, threads, args.isa) for case in cases]
            measure(some, saved, args)
            results += some
        if results:
            print_suite(results, args.sort)
        everything += results
        if args.save:
            save(args.save, everything)
    if not everything:
        sys.exit("no case matches")
    print_total(everything)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
