"""Saved timings: a CSV file with a row per suite, case, thread count, ISA cap and contender."""

import csv
import math
from dataclasses import dataclass, field
from pathlib import Path

COLUMNS = ["suite", "case", "threads", "isa", "contender", "nanoseconds"]
NOT_PEERS = ["traffic", "apart", "lanewise"]
UNSUPPORTED = math.inf


@dataclass
class Result:
    suite: str
    case: str
    threads: int
    isa: str
    times: dict[str, float] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, int, str]:
        return self.case, self.threads, self.isa

    def time(self, name: str) -> float:
        """A contender's nanoseconds, or with the name "peer" the fastest peer's."""
        if name != "peer":
            return self.times.get(name, UNSUPPORTED)
        peers = (time for other, time in self.times.items() if other not in NOT_PEERS)
        return min(peers, default=UNSUPPORTED)

    def ratio(self, over: str = "peer", under: str = "lanewise") -> float | None:
        """One contender's time over another's, by default the speed-up, if both ran."""
        times = self.time(over), self.time(under)
        return None if UNSUPPORTED in times else times[0] / times[1]


def ratios(results: list[Result], over: str = "peer", under: str = "lanewise") -> list[float]:
    return [ratio for result in results if (ratio := result.ratio(over, under))]


def by_suite(results: list[Result]) -> dict[str, list[Result]]:
    suites: dict[str, list[Result]] = {}
    for result in results:
        suites.setdefault(result.suite, []).append(result)
    return suites


def load(path: Path) -> list[Result]:
    results: dict[tuple[str, str, int, str], Result] = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            key = row["suite"], row["case"], int(row["threads"]), row["isa"]
            result = results.setdefault(key, Result(*key))
            result.times[row["contender"]] = float(row["nanoseconds"])
    return list(results.values())


def save(path: Path, results: list[Result]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for result in results:
            writer.writerows([result.suite, *result.key, *time] for time in result.times.items())
