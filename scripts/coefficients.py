#!/usr/bin/env python3
"""Derives every fitted constant in src/math, and checks the source against the result.

Needs mpmath. With --write, updates the source instead; run clang-format afterwards.
"""

import argparse
import re
import struct
import sys
from collections.abc import Callable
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
    f: Function, low: float, high: float, powers: range, unit: Function, below: range = range(0)
) -> list[mpf]:
    """The terms that minimise |error| / unit(x), by Remez's exchange on a grid.

    With `below`, the fit is divided by 1 + a sum of those powers, whose terms come last.
    """
    count = len(powers) + len(below) + 1
    size = 12 * count
    grid = [low + (high - low) * mp.sinpi(mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)]
    units = [unit(x) for x in grid]
    goals = [f(x) / u for x, u in zip(grid, units, strict=True)]
    bases = [
        [x**power / u for power in powers] + [-goal * x**power for power in below]
        for x, u, goal in zip(grid, units, goals, strict=True)
    ]
    divisors = [mpf(1)] * size
    peaks = [i * (size - 1) // (count - 1) for i in range(count)]
    for _ in range(30):
        # The equations are linear for a known divisor, so it is found by iteration.
        for _ in range(20 if below else 1):
            system = [[*bases[peak], (-1) ** i * divisors[peak]] for i, peak in enumerate(peaks)]
            *terms, level = mp.lu_solve(system, [goals[peak] for peak in peaks])
            divisors = [1 + mp.fdot(terms[len(powers) :], [x**k for k in below]) for x in grid]
        errors = [(goals[i] - mp.fdot(terms, bases[i])) / divisors[i] for i in range(size)]
        if max(map(abs, errors)) <= 1.001 * abs(level):
            return list(terms)
        peaks = alternating_peaks(errors, abs(level), count)
    raise ArithmeticError(f"no minimax fit on [{low}, {high}]")


def fit(f: Function, low: float, high: float, powers: range, unit: Function) -> Row:
    """A minimax fit in float32. Each term is rounded, then the higher ones are fitted again."""
    row: Row = []
    for first in powers:

        def rest(x: mpf) -> mpf:
            return f(x) - sum(term * x**power for term, power in zip(row, powers, strict=False))

        terms = minimax(rest, low, high, range(first, powers.stop), unit)
        row.append(to_float32(terms[0]))
    return row


def fit_around_zero(f: Function, low: float, high: float, count: int, unit: Function) -> Row:
    """Rounds all terms at once: without the constant one, Remez's exchange cannot cross zero."""
    return [to_float32(term) for term in minimax(f, low, high, range(count), unit)]


def fit_rational(f: Function, high: float, above: int, below: int, unit: Function) -> list[Row]:
    """Numerator and denominator of those degrees; the numerator's last term is 1."""
    terms = minimax(f, 0, high, range(above + 1), unit, range(1, below + 1))
    rows = terms[: above + 1], [mpf(1), *terms[above + 1 :]]
    return [[to_float32(term / terms[above]) for term in row] for row in rows]


def fit_piece(f: Function, low: float, high: float, degree: int, unit: Function) -> Row:
    """The first piece passes through zero. In the others, lower terms absorb each rounding."""
    if low == 0:
        return [0.0, *fit(f, low, high, range(1, degree + 1), unit)]
    terms = minimax(f, low, high, range(degree + 1), unit)
    middle = mpf(low + high) / 2
    for power in reversed(range(degree + 1)):
        excess = to_float32(terms[power]) - terms[power]
        for lower in range(power + 1):
            terms[lower] += excess * mp.binomial(power, lower) * (-middle) ** (power - lower)
    return [to_float32(term) for term in terms]


def transposed(columns: list[Row]) -> list[Row]:
    return [list(row) for row in zip(*columns, strict=True)]


def pieces(f: Function, offset: float, unit: Function, end: float) -> list[Row]:
    """Quartics for piecewise(). From the piece that holds `end` on, they are f's limit."""
    columns = {}
    first = to_bits(offset) >> 20
    for piece in range(first, first + 32):
        low, high = (from_bits(i << 20) - offset for i in (piece, piece + 1))
        limit = [to_float32(f(mpf(100))), 0.0, 0.0, 0.0, 0.0]
        columns[piece % 32] = limit if high > end else fit_piece(f, low, high, 4, unit)
    return transposed([columns[piece] for piece in range(32)])


def absolute(_: mpf) -> mpf:
    return mpf(1)


# ---- Exponentials ----

EXP_REACH = 1.001 * mp.ln2 / 2


def exp_series(reach: mpf, degree: int) -> list[mpf]:
    """e^r, as 1 + r q(r) so that it is exact at zero."""
    powers = range(degree)
    rest = minimax(lambda r: mp.expm1(r) / r, -reach, reach, powers, lambda r: mp.exp(r) / abs(r))
    return [mpf(1), *rest]


def exp_even() -> Row:
    """r coth(r / 2) - 2, in r^2."""

    def excess(square: mpf) -> mpf:
        return mp.sqrt(square) * mp.coth(mp.sqrt(square) / 2) - 2

    return fit(excess, 0, EXP_REACH**2, range(1, 3), absolute)


def exp_reduction() -> Row:
    """The k of 11 bits for which k log2(e) is nearest to a float, and that float."""
    factors = [mpf(i) / 1024 for i in range(1024, 2048)]
    k = min(factors, key=lambda k: abs(to_float32(k / mp.ln2) * mp.ln2 / k - 1))
    return [float(k), to_float32(k / mp.ln2)]


def exp_steps(count: int) -> Row:
    """2^((i + 1) / count - 1), less the bits that i itself adds to the scale."""
    steps = [to_float32(2 ** (mpf(i + 1) / count - 1)) for i in range(count)]
    return [from_bits(to_bits(step) - (i << 23) // count) for i, step in enumerate(steps)]


def exp_step_series(count: int, degree: int) -> Row:
    """2^(r / k + 1 - 1 / count), which stays just below 2, where floats are relatively densest."""
    rate = mp.ln2 / exp_reduction()[0]
    terms = exp_series(EXP_REACH / count, degree)
    return [to_float32(2 ** (1 - mpf(1) / count) * term * rate**i) for i, term in enumerate(terms)]


# ---- Logarithms ----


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


def log_step(step: int) -> Row:
    """c and -log(c). The upper steps serve x just below 1, so they allow for ln 2's rounding."""
    bias = to_float32(mp.ln2) - mp.ln2 if step >= 16 else 0
    middle = to_bits(64 / (65 + 2 * step))
    nearby = [from_bits(middle + i) for i in range(-300, 300)]
    c = min(
        {0: [1.0], 31: [0.5]}.get(step, nearby),
        key=lambda c: abs(to_float32(bias - mp.log(c)) - bias + mp.log(c)),
    )
    return [c, to_float32(bias - mp.log(c))]


def log1p_series() -> Row:
    """log(1 + r) / r."""
    row = fit_around_zero(lambda r: (mp.log1p(r) / r - 1) / r, -1 / 64, 1 / 32, 3, absolute)
    return [1.0, *row]


# ---- The normal distribution ----

# A hair above 1/2 gives the rational function one more degree of freedom.
BELL_RATE = to_float32(mpf("0.50005"))


def log_erfc() -> Row:
    """log(erfc(a)) + a, from the first power on, for the least relative error in erf."""
    return fit(
        lambda a: mp.log(mp.erfc(a)) + a, 0, 4, range(1, 9), lambda a: mp.erf(a) / mp.erfc(a)
    )


def normal_tail_piece(piece: int) -> Row:
    """P(X > a), in a - piece / 4."""

    def tail(offset: mpf) -> mpf:
        return mp.ncdf(-piece / 4 - offset)

    return [0.0] * 5 if piece == 31 else fit_around_zero(tail, -1 / 8, 1 / 8, 5, tail)


def mills_ratio() -> list[Row]:
    """P(X > a) over the bell. gelu bears an absolute error near zero, and a relative one beyond."""

    def ratio(a: mpf) -> mpf:
        return mp.ncdf(-a) * mp.exp(BELL_RATE * a**2)

    def unit(a: mpf) -> mpf:
        return ratio(a) / (mp.ncdf(-a) * (9 / (1 + 4 * a) + a) / 2e-7 + 1 / (1e-5 * (1 + a**2)))

    return fit_rational(ratio, 12.7, 2, 3, unit)


def gelu_slope_less_half(a: mpf) -> mpf:
    return mp.ncdf(a) + a * mp.npdf(a) - 0.5


def gelu_slope() -> list[Row]:
    """(gelu'(x) - 1/2) / x, in x^2."""
    return fit_rational(
        lambda s: gelu_slope_less_half(mp.sqrt(s)) / mp.sqrt(s), 5.8**2, 5, 5, lambda s: s**-0.5
    )


# ---- Everything, by its name in the source ----


def pi_in_parts(*widths: int) -> Row:
    """Pi as a sum of numbers with that many bits each."""
    parts: Row = []
    for width in widths:
        rest = mp.pi - mp.fsum(parts)
        with mp.workprec(width):
            parts.append(float(+rest))
    return parts


CONSTANTS: dict[str, Callable[[], Row | list[Row]]] = {
    "kExpSeries": lambda: [to_float32(2 * term) for term in exp_series(EXP_REACH, 5)],
    "kExpEven": exp_even,
    "kExpReduction": exp_reduction,
    "kExpSteps[8]": lambda: exp_steps(8),
    "kExpStepSeries[4]": lambda: exp_step_series(8, 3),
    "kExpSteps[32]": lambda: exp_steps(32),
    "kExpStepSeries[3]": lambda: exp_step_series(32, 2),
    "kEluPieces": lambda: pieces(lambda a: mp.expm1(-a), 1.5, lambda a: -mp.expm1(-a), 19),
    "kTanhPieces": lambda: pieces(mp.tanh, 0.75, mp.tanh, 9.5),
    "kSoftplus": lambda: odd_series(twice_atanh_of_half, mpf(2) / 3, 4),
    "kLog": lambda: odd_series(lambda w: 2 * mp.atanh(w), mpf(1) / 5, 3, 2),
    "kLog1p": log1p_series,
    "kLogSteps": lambda: transposed([log_step(step) for step in range(32)]),
    "kWideLog": wide_log,
    "kLogErfc": log_erfc,
    "kLogGelu": lambda: fit(lambda x: mp.log(-x * mp.ncdf(x)), -12.7, -7.6, range(3), absolute),
    "kBellRate": lambda: [BELL_RATE],
    "kMillsRatio": mills_ratio,
    "kNormalTailPieces": lambda: transposed([normal_tail_piece(piece) for piece in range(32)]),
    "kGeluSlope": gelu_slope,
    "kGeluSlopePieces": lambda: pieces(gelu_slope_less_half, 0.5, absolute, 6),
    "kSine": lambda: odd_series(mp.sin, mpf(1.59), 4),
    "kPi": lambda: pi_in_parts(24, 24, 24),
    "kPiInShortParts": lambda: pi_in_parts(13, 13, 13, 24),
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
        pattern = re.compile(rf"\b{re.escape(name)}[\[\]\d]* =\s+(\{{[^;]*\}});")
        [(path, match)] = [
            (p, m) for p in SOURCES.glob("*.h") if (m := pattern.search(p.read_text()))
        ]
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
