#!/usr/bin/env python3
"""Derives every fitted constant in src/math, and checks the source against the result.

Needs mpmath. With --write, updates the source instead; run clang-format afterwards.
"""

import argparse
import re
import struct
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mpmath import mp, mpf

Function = Callable[[mpf], mpf]
Row = list[float]

SOURCES = Path(__file__).resolve().parent.parent / "src" / "math"
mp.dps = 50


def to_float32(value: mpf) -> float:
    return float(struct.unpack("f", struct.pack("f", float(value)))[0])


def to_bits(value: float) -> int:
    return int(struct.unpack("I", struct.pack("f", value))[0])


def from_bits(bits: int) -> float:
    return float(struct.unpack("f", struct.pack("I", bits))[0])


def alternating_peaks(errors: list[mpf], level: mpf, count: int) -> list[int]:
    """`count` points, the worst among them, where the error reaches `level` with either sign."""
    large = [i for i, error in enumerate(errors) if abs(error) >= 0.9999 * level]
    peaks = large[:1]
    for i in large:
        if (errors[i] > 0) != (errors[peaks[-1]] > 0):
            peaks.append(i)
        elif abs(errors[i]) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def minimax(
    f: Function, low: float, high: float, powers: range, unit: Function
) -> tuple[list[mpf], mpf]:
    """Remez's exchange on a grid: the terms that minimise |error| / unit(x), and that error."""
    count = len(powers) + 1
    size = 12 * count
    grid = [low + (high - low) * mp.sinpi(mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)]
    units = [unit(x) for x in grid]
    goals = [f(x) / u for x, u in zip(grid, units, strict=True)]
    bases = [[x**power / u for power in powers] for x, u in zip(grid, units, strict=True)]
    peaks = [i * (size - 1) // (count - 1) for i in range(count)]
    while True:
        system = [[*bases[peak], (-1) ** i] for i, peak in enumerate(peaks)]
        *terms, level = mp.lu_solve(system, [goals[peak] for peak in peaks])
        errors = [goal - mp.fdot(terms, base) for goal, base in zip(goals, bases, strict=True)]
        worst = max(map(abs, errors))
        if worst <= 1.001 * abs(level):
            return terms, worst
        peaks = alternating_peaks(errors, abs(level), count)


def fit(f: Function, low: float, high: float, powers: range, unit: Function) -> Row:
    """A minimax fit in float32. Each term is rounded, then the higher ones are fitted again."""
    row: Row = []
    for first in powers:

        def rest(x: mpf) -> mpf:
            return f(x) - sum(term * x**power for term, power in zip(row, powers, strict=False))

        terms, _ = minimax(rest, low, high, range(first, powers.stop), unit)
        row.append(to_float32(terms[0]))
    return row


def fit_piece(f: Function, low: float, high: float, degree: int, unit: Function) -> Row:
    """The first piece passes through zero. In the others, lower terms absorb each rounding."""
    if low == 0:
        return [0.0, *fit(f, low, high, range(1, degree + 1), unit)]
    terms, _ = minimax(f, low, high, range(degree + 1), unit)
    middle = mpf(low + high) / 2
    for power in reversed(range(degree + 1)):
        excess = to_float32(terms[power]) - terms[power]
        for lower in range(power + 1):
            terms[lower] += excess * mp.binomial(power, lower) * (-middle) ** (power - lower)
    return [to_float32(term) for term in terms]


def pieces(
    f: Function, offset: float, degree: int, unit: Function, constant_from: float = mp.inf
) -> list[Row]:
    """The table for piecewise(): a row per power, a column per piece."""
    columns = {}
    first = to_bits(offset) >> 20
    for piece in range(first, first + 32):
        low, high = (from_bits(i << 20) - offset for i in (piece, piece + 1))
        if high > constant_from:
            columns[piece % 32] = [to_float32(f(mpf(100)))] + [0.0] * degree
        else:
            columns[piece % 32] = fit_piece(f, low, high, degree, unit)
    return [[columns[piece][power] for piece in range(32)] for power in range(degree + 1)]


def absolute(_: mpf) -> mpf:
    return mpf(1)


def exp_even(log_base: mpf) -> Row:
    """r coth(r log_base / 2), in r^2."""

    def even(square: mpf) -> mpf:
        return mp.sqrt(square) * mp.coth(mp.sqrt(square) * log_base / 2)

    return fit(even, 0, (1.001 * mp.ln2 / 2 / log_base) ** 2, range(3), absolute)


def exp_steps() -> Row:
    return [from_bits(to_bits(to_float32(2 ** (mpf(i) / 32 - 1))) - (i << 18)) for i in range(32)]


def exp_step() -> Row:
    """2 e^r, exact at zero. With three terms the best r^1 term halves Taylor's error twice."""
    reach = mp.ln2 / 64
    return [2.0, to_float32(2 + reach**2 / 4), to_float32(1 + reach**2 / 12)]


def odd_series(f: Function, reach: mpf, count: int, slope: float = 1) -> Row:
    """p in f(x) = slope x + x^3 p(x^2), for the least relative error."""

    def excess(square: mpf) -> mpf:
        return f(mp.sqrt(square)) / mp.sqrt(square) - slope

    return fit(excess, 0, reach**2, range(1, count + 1), lambda square: excess(square) + slope)


def twice_atanh_of_half(z: mpf) -> mpf:
    return 2 * mp.atanh(z / 2)


def wide_log() -> Row:
    """The terms from z^5 on, which also make up for the rounding of 1 / 12."""
    twelfth = to_float32(mpf(1) / 12)

    def excess(square: mpf) -> mpf:
        return twice_atanh_of_half(mp.sqrt(square)) / mp.sqrt(square) - 1 - twelfth * square

    return fit(excess, 0, 0.3432**2, range(2, 5), absolute)


def log_erfc() -> Row:
    """log(erfc(a)) + a, from the first power on, for the least relative error in erf."""
    return fit(
        lambda a: mp.log(mp.erfc(a)) + a, 0, 4, range(1, 9), lambda a: mp.erf(a) / mp.erfc(a)
    )


def log_normal_tail(a: mpf) -> mpf:
    return mp.log(2 * mp.ncdf(-a), 2)


def normal_tail_unit(a: mpf) -> mpf:
    """The relative error that gelu can bear in the tail: absolute near zero, then capped."""
    return 1 / (mp.ncdf(-a) / (1.5e-7 * mp.ncdf(a)) * max(1, a * mp.ncdf(a)) + 1 / (2e-6 * (1 + a**2)))


def gelu_slope_less_half(a: mpf) -> mpf:
    return mp.ncdf(a) + a * mp.npdf(a) - 0.5


def gelu_slope() -> Row:
    """gelu'(-a) e^(a^2 / 2)."""

    def growth(a: mpf) -> mpf:
        return mp.exp(a**2 / 2)

    def excess(a: mpf) -> mpf:
        return (0.5 - gelu_slope_less_half(a)) * growth(a) - 0.5

    return [0.5, *fit(excess, 0, 6, range(1, 8), growth)]


def pi_in_parts(*widths: int) -> Row:
    """Pi as a sum of numbers with that many bits each."""
    parts: Row = []
    for width in widths:
        rest = mp.pi - mp.fsum(parts)
        with mp.workprec(width):
            parts.append(float(+rest))
    return parts


CONSTANTS: dict[str, Callable[[], Row | list[Row]]] = {
    "kExpEven": partial(exp_even, mpf(1)),
    "kExp2Even": partial(exp_even, mp.ln2),
    "kExpStep": exp_step,
    "kExpSteps": exp_steps,
    "kSoftplus": partial(odd_series, twice_atanh_of_half, mpf(2) / 3, 4),
    "kLog": partial(odd_series, lambda w: 2 * mp.atanh(w), mpf(1) / 5, 3, 2),
    "kWideLog": wide_log,
    "kSine": partial(odd_series, mp.sin, mpf(1.59), 4),
    "kPi": partial(pi_in_parts, 24, 24, 24),
    "kPiInShortParts": partial(pi_in_parts, 13, 13, 13, 24),
    "kLogErfc": log_erfc,
    "kNormalTail": partial(fit, log_normal_tail, 0, 13, range(1, 11), normal_tail_unit),
    "kGeluSlope": gelu_slope,
    "kEluPieces": partial(pieces, lambda a: mp.expm1(-a), 1.5, 4, lambda a: -mp.expm1(-a), 19),
    "kTanhPieces": partial(pieces, mp.tanh, 1, 4, mp.tanh, 9.5),
    "kErfPieces": partial(pieces, mp.erf, 0.5, 4, mp.erf, 4),
    "kNormalTailPieces": partial(pieces, log_normal_tail, 1, 3, absolute),
    "kGeluSlopePieces": partial(pieces, gelu_slope_less_half, 0.5, 4, absolute, 6),
}


def initializer(value: float | Row | list[Row]) -> str:
    """C source for an array, with the fewest digits that give each float32 back."""
    if isinstance(value, list):
        return "{" + ", ".join(map(initializer, value)) + "}"
    shortest = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return f"{next(x for x in shortest if to_float32(x) == value)}f"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update the source")
    parser.add_argument("names", nargs="*", default=CONSTANTS, help="arrays; by default all")
    arguments = parser.parse_args()
    stale = False
    for name in arguments.names:
        pattern = re.compile(rf"\b{name}[\[\]\d]+ =\s+(\{{[^;]*\}});")
        [(path, match)] = [(p, m) for p in SOURCES.glob("*.h") if (m := pattern.search(p.read_text()))]
        derived = initializer(CONSTANTS[name]())
        if "".join(match[1].split()) == "".join(derived.split()):
            continue
        if arguments.write:
            path.write_text(match.string[: match.start(1)] + derived + match.string[match.end(1) :])
        else:
            print(f"{path.name}: {name} should be {derived}")
            stale = True
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
