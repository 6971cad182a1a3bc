"""Derives the constants and polynomials of the math library, and writes coefficients.h.

Run it after changing a fit. It prints the error of each polynomial, in units of the last place of
a result just below a power of two, where a unit is smallest.
"""

import functools
import itertools
import math
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Decimal, getcontext, localcontext
from fractions import Fraction
from pathlib import Path

getcontext().prec = 90

Function = Callable[[Decimal], Decimal]
ONE = Decimal(1)
GRID_POINTS = 600


def series(first: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """Sums the series in which term n is term n - 1 times ratio(n)."""
    total = term = first
    for n in itertools.count(1):
        term *= ratio(n)
        if total + term == total:
            break
        total += term
    return total


def sin(x: Decimal) -> Decimal:
    return series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def cos(x: Decimal) -> Decimal:
    return series(ONE, lambda n: -x * x / (2 * n * (2 * n - 1)))


def atan(x: Decimal) -> Decimal:
    return series(x / (1 + x * x), lambda n: 2 * n * x * x / ((2 * n + 1) * (1 + x * x)))


def asin(x: Decimal) -> Decimal:
    return atan(x / (1 - x * x).sqrt())


def atanh(x: Decimal) -> Decimal:
    return ((1 + x) / (1 - x)).ln() / 2


PI = 4 * atan(ONE)
LN2 = Decimal(2).ln()
LN10 = Decimal(10).ln()


def scaled_erfc(x: Decimal) -> Decimal:
    """exp(x^2) erfc(x), for x >= 0."""
    if x < 6:
        return (x * x).exp() - series(2 * x / PI.sqrt(), lambda n: 2 * x * x / (2 * n + 1))
    tail = x
    for n in range(200, 0, -1):
        tail = x + n / (2 * tail)
    return 1 / (tail * PI.sqrt())


def erfc(x: Decimal) -> Decimal:
    return scaled_erfc(x) * (-x * x).exp()


@functools.cache
def bernoulli(n: int) -> Fraction:
    earlier = sum((math.comb(n + 1, k) * bernoulli(k) for k in range(n)), Fraction(0))
    return -earlier / (n + 1) if n else Fraction(1)


def stirling_coefficient(n: int) -> Decimal:
    fraction = bernoulli(2 * n) / (2 * n * (2 * n - 1))
    return Decimal(fraction.numerator) / fraction.denominator


def gamma(x: Decimal) -> Decimal:
    far = x + 50
    correction = sum(stirling_coefficient(n) / far ** (2 * n - 1) for n in range(1, 16))
    logarithm = (far - ONE / 2) * far.ln() - far + (2 * PI).ln() / 2 + correction
    return logarithm.exp() / math.prod(x + k for k in range(50))


@dataclass(frozen=True)
class Fit:
    """A polynomial that minimises the largest weight * |polynomial - function| on an interval."""

    name: str
    comment: str
    terms: int
    low: Decimal
    high: Decimal
    function: Function
    weight: Function


def odd_fit(name: str, comment: str, terms: int, limit: Decimal, odd: Function) -> Fit:
    """odd(x) = x + x^3 P(x^2), with a small relative error."""
    return Fit(
        name,
        f"{comment} = x + x^3 P(x^2)",
        terms,
        Decimal(0),
        limit * limit,
        lambda z: (odd(z.sqrt()) / z.sqrt() - 1) / z,
        lambda z: z * z.sqrt() / odd(z.sqrt()),
    )


def power_fit(name: str, base: str, terms: int, logarithm: Decimal) -> Fit:
    limit = LN2 / logarithm * Decimal("0.501")
    return Fit(
        name,
        f"{base}^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1",
        terms,
        -limit,
        limit,
        lambda x: ((x * logarithm).exp() - 1) / x,
        lambda x: abs(x) / (x * logarithm).exp(),
    )


def fits(is_double: bool) -> Iterator[Fit]:
    def pick(for_float: int, for_double: int) -> int:
        return for_double if is_double else for_float

    zero = Decimal(0)
    yield power_fit("expTerms", "e", pick(5, 11), ONE)
    yield power_fit("exp2Terms", "2", pick(5, 11), LN2)
    yield power_fit("exp10Terms", "10", pick(5, 11), LN10)
    limit = LN2 * Decimal("0.501")
    yield Fit(
        "expm1Terms",
        "e^x - 1 = x + x^2 P(x), for |x| <= ln(2)/2",
        pick(5, 10),
        -limit,
        limit,
        lambda x: (x.exp() - 1 - x) / (x * x),
        lambda x: x * x / abs(x.exp() - 1),
    )

    square = (3 - 2 * Decimal(2).sqrt()) ** 2

    def log_tail(z: Decimal) -> Decimal:
        return 2 * (atanh(z.sqrt()) / z.sqrt() - 1) / z

    comment = "2 atanh(x) = 2x + x^3 P(x^2), for |x| <= 3 - 2 sqrt(2)"
    yield Fit("logTerms", comment, pick(3, 7), zero, square, log_tail, lambda z: z / 2)
    yield Fit(
        "wideLogTerms",
        "The same, as 2x + 2/3 x^3 + x^5 P(x^2)",
        pick(3, 7),
        zero,
        square,
        lambda z: (log_tail(z) - 2 * ONE / 3) / z,
        lambda z: z * z / 2,
    )

    # The margins are for the error in choosing the nearest multiple of a period.
    margin = Decimal("1.000001" if is_double else "1.006")
    yield odd_fit("sinTerms", "For |x| <= pi/2, sin(x)", pick(4, 8), PI / 2 * margin, sin)
    limit = PI / 4 * margin**2
    yield odd_fit("nearSinTerms", "For |x| <= pi/4, sin(x)", pick(3, 6), limit, sin)
    yield Fit(
        "nearCosTerms",
        "For |x| <= pi/4, cos(x) = 1 + x^2 P(x^2)",
        pick(3, 7),
        zero,
        limit * limit,
        lambda z: (cos(z.sqrt()) - 1) / z,
        lambda z: z / cos(z.sqrt()),
    )
    yield odd_fit("asinTerms", "For |x| <= 1/2, asin(x)", pick(5, 12), ONE / 2, asin)
    limit = Decimal(2).sqrt() - 1
    yield odd_fit("atanTerms", "For |x| <= tan(pi/8), atan(x)", pick(4, 10), limit, atan)

    yield Fit(
        "cbrtTerms",
        "An estimate of cbrt(x), within a factor of sqrt(8) of 1",
        6,
        Decimal("0.35"),
        Decimal("2.83"),
        lambda x: x ** (ONE / 3),
        lambda x: x ** (-ONE / 3),
    )

    yield Fit(
        "erfTerms",
        "erfc(x)^(-1/16) = 1 + x P(x) / 16, for x >= 0 until erf(x) rounds to 1",
        pick(7, 21),
        zero,
        Decimal(pick(4, 6)),
        lambda x: (erfc(x) ** (-ONE / 16) - 1) * 16 / x,
        lambda x: x * erfc(x) ** (17 * ONE / 16) / (1 - erfc(x)),
    )
    centre, end = pick(2, 4), Decimal(pick(11, 28))

    def erfc_factor(t: Decimal) -> Decimal:
        x = centre * (1 + t) / (1 - t)
        return scaled_erfc(x) * (x + centre)

    yield Fit(
        "erfcTerms",
        f"exp(x^2) erfc(x) = P((x - {centre}) / (x + {centre})) / (x + {centre}), up to x = {end}",
        pick(10, 21),
        -ONE,
        (end - centre) / (end + centre),
        erfc_factor,
        lambda t: 1 / erfc_factor(t),
    )
    if is_double:
        yield Fit(
            "gammaTerms",
            "1 / gamma(1 + x) = 1 + x P(x), for |x| <= 1/2",
            17,
            -ONE / 2,
            ONE / 2,
            lambda x: (1 / gamma(1 + x) - 1) / x,
            lambda x: ONE,
        )


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Solves linear equations, each given as its coefficients and then its right side."""
    for column in range(len(rows)):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        pivot = [value / rows[column][column] for value in rows[column]]
        rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [row[-1] for row in rows]


def alternating_peaks(errors: list[Decimal], count: int) -> list[int]:
    runs = itertools.groupby(range(len(errors)), key=lambda index: errors[index] > 0)
    peaks = [max(run, key=lambda index: abs(errors[index])) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(basis: list[list[Decimal]], targets: list[Decimal]) -> list[Decimal]:
    """The combination of the basis, given at each point, whose largest error is least."""
    count = len(basis[0]) + 1
    points = [(2 * n + 1) * len(targets) // (2 * count) + 1 for n in range(count)]
    for _ in range(20):
        *result, _ = solve([[*basis[p], (-ONE) ** n, targets[p]] for n, p in enumerate(points)])
        errors = [
            sum((c * b for c, b in zip(result, row, strict=True)), -target)
            for row, target in zip(basis, targets, strict=True)
        ]
        peaks = alternating_peaks(errors, count)
        if peaks == points or len(peaks) < count:
            break
        points = peaks
    return result


def rounded(value: Decimal, bits: int, mode: str = ROUND_HALF_EVEN) -> Decimal:
    unit = Decimal(2) ** (math.frexp(value)[1] - bits)
    return (value / unit).to_integral_value(mode) * unit


def coefficients(fit: Fit, bits: int) -> list[Decimal]:
    """Rounds one coefficient at a time. Where they can, the later ones make up for it."""
    cosines = [Decimal(math.cos(math.pi * (n + 0.5) / GRID_POINTS)) for n in range(GRID_POINTS)]
    grid = [fit.low + (fit.high - fit.low) * (1 - cosine) / 2 for cosine in cosines]
    weights = [fit.weight(x) for x in grid]
    basis = [[w * x**n for n in range(fit.terms)] for x, w in zip(grid, weights, strict=True)]
    rest = [w * fit.function(x) for x, w in zip(grid, weights, strict=True)]
    result: list[Decimal] = []
    exact: list[Decimal] = []
    for power in range(fit.terms):
        # The exchange algorithm needs powers that keep their sign, or else all of them.
        if power == 0 or fit.low >= 0:
            exact = remez([row[power:] for row in basis], rest)
        result.append(rounded(exact.pop(0), bits))
        rest = [left - result[-1] * row[power] for left, row in zip(rest, basis, strict=True)]
    print(f"{fit.name}, {bits} bits: {max(map(abs, rest)) * 2**bits:.3g}")
    return result


def array(name: str, comment: str, values: list[Decimal]) -> str:
    literals = []
    for value in values:
        digits, exponent = float(value).hex().split("p")
        literals.append(f"{digits.rstrip('0').rstrip('.')}p{exponent}")
    return f"/// {comment}.\nstatic constant real {name}[] = {{{', '.join(literals)}}};\n"


def pieces(value: Decimal, widths: list[int]) -> list[Decimal]:
    """A piece that is shorter than the next is cut, so that the two have one sign."""
    result: list[Decimal] = []
    for bits in widths:
        mode = ROUND_DOWN if bits < widths[-1] else ROUND_HALF_EVEN
        result.append(rounded(value - sum(result), bits, mode))
    return result


def section(is_double: bool) -> str:
    bits, short = (53, 41) if is_double else (24, 15)
    sums = [
        ("ln2Parts", "ln(2). The first times an exponent is exact", LN2, [short, bits]),
        ("log10Of2Parts", "log10(2), likewise", LN2 / LN10, [short, bits]),
        ("piParts", "pi", PI, [bits] * 3),
        ("twoThirdsParts", "2/3", 2 * ONE / 3, [bits] * 2),
    ]
    text = [array(name, f"Add up to {what}", pieces(x, widths)) for name, what, x, widths in sums]
    text += [array(fit.name, fit.comment, coefficients(fit, bits)) for fit in fits(is_double)]
    if is_double:
        stirling = [stirling_coefficient(n) for n in range(1, 7)]
        text.append(array("stirlingTerms", "Stirling's series is P(1 / x^2) / x", stirling))
        with localcontext(prec=400):
            words = [int(2 ** (64 * n) / (8 * atan(ONE))) % 2**64 for n in range(20)]
        text.append(
            "/// The bits of 1 / (2 pi), after a word of zeros.\n"
            f"static constant ulong turnsPerRadian[] = {{{', '.join(map(hex, words))}}};\n"
        )
    return "\n".join(text)


def main() -> None:
    path = Path(__file__).with_name("coefficients.h")
    header = "// Written by fit.py. A polynomial P starts with its constant term.\n#pragma once\n"
    for_float = section(is_double=False)
    path.write_text(
        f"{header}\n#if REAL_BITS == 32\n\n{for_float}\n#else\n\n{section(is_double=True)}\n#endif\n"
    )
    subprocess.run(["clang-format-22", "-i", path], check=True)


if __name__ == "__main__":
    main()
