#!/usr/bin/env python3
"""Print src/numeric/tables.c, worked out to 60 digits and rounded once."""
from decimal import Decimal, getcontext
from typing import Callable, Iterable

getcontext().prec = 60
LAYERS = 256
EXP_STEPS = 128
Function = Callable[[Decimal], Decimal]


def ziggurat(density: Function, inverse: Function, tail: Function) -> list[Decimal]:
    """The layers' widths. Bisects for the start of the tail that makes the top layer end at 1."""
    low, high = Decimal(3), Decimal(9)
    for _ in range(90):
        start = (low + high) / 2
        area = start * density(start) + tail(start)
        widths = [area / density(start), start]
        height = density(start) + area / start
        while height < 1 and len(widths) < LAYERS:
            widths.append(inverse(height))
            height += area / widths[-1]
        if height < 1:
            high, best = start, widths
        else:
            low = start
    return [*best, Decimal(0)]


def bell(x: Decimal) -> Decimal:
    return (-x * x / 2).exp()


def bell_tail(x: Decimal) -> Decimal:
    """The area under the bell beyond x, by Laplace's continued fraction."""
    denominator = x
    for k in range(500, 0, -1):
        denominator = x + k / denominator
    return bell(x) / denominator


def root_of_two(step: int) -> str:
    exact = Decimal(2) ** (Decimal(step) / EXP_STEPS)
    return f"{{{float(exact).hex()}, {float(exact - Decimal(float(exact))).hex()}}}"


def print_table(name: str, cells: Iterable[str], columns: int) -> None:
    items = list(cells)
    print(f"\nconst double {name} = {{")
    for first in range(0, len(items), columns):
        print("   ", ", ".join(items[first:first + columns]) + ",")
    print("};")


def main() -> None:
    print("/* Written by tools/numeric_tables.py. */")
    print('#include "numeric/draw.h"\n#include "numeric/maths.h"\n\n/* clang-format off */')
    print_table("maths_exp_table[MATHS_EXP_STEPS][2]", map(root_of_two, range(EXP_STEPS)), 2)
    laws = {
        "exponential": ziggurat(lambda x: (-x).exp(), lambda y: -y.ln(), lambda x: (-x).exp()),
        "normal": ziggurat(bell, lambda y: (-2 * y.ln()).sqrt(), bell_tail),
    }
    for name, widths in laws.items():
        print_table(f"ziggurat_{name}[ZIGGURAT_LAYERS + 1]", (float(w).hex() for w in widths), 4)


if __name__ == "__main__":
    main()
