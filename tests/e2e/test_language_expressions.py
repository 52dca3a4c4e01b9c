"""What expressions mean: against Python where the language follows it, and what fails a run."""

import math
import random
from fractions import Fraction

import pytest
from pytest import approx

from models import run_model, write_model

# Values arrive as literals, params or fields, which the compiler may each treat its own way.
VALUES = {"zero": 0, "seven": 7, "minus": -3, "big": 2 ** 63 - 1, "half": 0.5, "real": -2.5,
          "yes": True}
NAN = math.nan


def evaluate(orrery, expressions):
    """As the initial values of fields, beside `VALUES` both as fields and, with p_, as params."""
    fields = {f"e{i}": text for i, text in enumerate(expressions)}
    run = run_model(orrery, {
        "turns": 0, "params": {f"p_{name}": value for name, value in VALUES.items()},
        "machines": {"M": {"fields": {**VALUES, **fields}}},
        "observe": {"results": {name: f"M[0].{name}" for name in fields}}})
    return dict(zip(expressions, run[tuple(fields)]))


def assert_values(orrery, expected):
    assert evaluate(orrery, list(expected)) == approx(expected, rel=1e-15, abs=0, nan_ok=True)


def random_number(rng, depth):
    if depth == 0:
        name = rng.choice(["zero", "seven", "minus", "half", "real", "yes"])
        return rng.choice([name, f"p_{name}", repr(VALUES[name]), str(rng.randint(1, 16))])
    a, b = (random_number(rng, rng.randrange(depth)) for _ in range(2))
    operator = rng.choice(["+", "-", "*", "/", "//", "%"])
    return rng.choice([
        f"{a} {operator} {b}", f"{a} {operator} {b}", f"({a}) {operator} ({b})", f"-{a}",
        f"({a}) ** 2", f"abs({a})", f"min({a}, {b})", f"max({a}, {b})", f"floor({a})", f"ceil({a})",
        f"int({a})", f"({a} if {random_condition(rng, depth - 1)} else {b})",
        f"({random_condition(rng, depth - 1)})"])


def random_condition(rng, depth):
    a, b, c = (random_number(rng, rng.randrange(depth + 1)) for _ in range(3))
    first, second = rng.choices(["<", "<=", ">", ">=", "==", "!="], k=2)
    return rng.choice([f"{a} {first} {b}", f"{a} {first} {b} {second} {c}", f"not {a} {first} {b}",
                       f"{a} {first} {b} and {b} {second} {c} or not yes",
                       f"{a} {first} {b} or {b} {second} {c} and p_yes"])


def test_random_arithmetic_agrees_with_python(orrery):
    rng, expected = random.Random(1), {}
    names = {**VALUES, **{f"p_{name}": value for name, value in VALUES.items()},
             "floor": math.floor, "ceil": math.ceil}
    while len(expected) < 600:
        text = random_number(rng, 4)
        try:
            expected[text] = float(eval(text, names))
        except ZeroDivisionError:
            pass
    assert_values(orrery, expected)


def test_remainders_and_rounding_are_exact_beside_their_steps(orrery):
    rng, expected = random.Random(2), {}
    for _ in range(60):
        divisor = float(rng.randint(1, 2 ** rng.randint(1, 40)))
        multiple = divisor * rng.randint(1, 2 ** rng.randint(1, 30))
        half = 2 ** rng.randint(0, 51) - rng.choice([0.5, -0.5])
        for way in (0, math.inf, None):
            x, y = (n if way is None else math.nextafter(n, way) for n in (multiple, half))
            expected[f"{x!r} % ({divisor!r} + zero)"] = x % divisor
            expected[f"round({y!r} + zero)"] = math.floor(Fraction(y) + Fraction(1, 2))
    assert evaluate(orrery, list(expected)) == expected


def test_operators(orrery):
    assert_values(orrery, {
        "-seven ** 2": -49, "2 ** 3 ** 2": 512, "2.0 ** minus": 0.125, "zero ** zero": 1,
        "seven / 2": 3.5, "seven // minus": -3, "seven % minus": -2, "-seven // 2": -4,
        "-seven % 4": 1, "-seven % 8": 1, "real // 2": -2, "real % 2": 1.5, "seven % real": -0.5,
        "1 // 0.1": 9, "yes + yes": 2, "-yes": -1, "TRUE and not False": 1,
        "seven / zero": math.inf, "half / -0.0": -math.inf, "zero / zero": NAN,
        "1_000 + 1e3": 2000, "(-1) ** big": -1, "1 ** big": 1, "(-big - 1) % -1": 0})


def test_whole_numbers_keep_all_their_bits(orrery):
    expected = {"big - 1": 2 ** 63 - 2, "p_big // seven": (2 ** 63 - 1) // 7, "3 ** 39": 3 ** 39,
                "(minus + 1) ** 63": -2 ** 63, "floor(big)": 2 ** 63 - 1, "round(big)": 2 ** 63 - 1,
                "min(big, big - 1)": 2 ** 63 - 2, "int(-(2.0 ** 63))": -2 ** 63,
                "big if yes else 0": 2 ** 63 - 1}
    assert evaluate(orrery, list(expected)) == expected


def test_functions(orrery):
    assert_values(orrery, {
        "round(half)": 1, "round(real)": -3, "round(half + 1)": 2, "round(0.49999999999999994)": 0,
        "int(real)": -2, "floor(real)": -3, "ceil(real)": -2, "float(seven) / 2": 3.5,
        "sqrt(seven)": math.sqrt(7), "exp(real)": math.exp(-2.5), "log(seven)": math.log(7),
        "sin(real)": math.sin(-2.5), "cos(seven)": math.cos(7), "half ** real": 0.5 ** -2.5,
        "atan2(seven, minus)": math.atan2(7, -3), "sqrt(real)": NAN, "log(zero)": -math.inf,
        "min(seven, minus, half)": -3, "max(seven, 9, half)": 9})


def test_a_nan_is_beyond_nothing(orrery):
    assert_values(orrery, {
        "min(sqrt(real), 1)": NAN, "min(1, sqrt(real))": 1, "max(sqrt(real), 1)": NAN,
        "max(1, sqrt(real))": 1, "1 / min(0.0 * half, -0.0)": math.inf,
        "sqrt(real) == sqrt(real)": 0, "sqrt(real) != 1": 1, "not sqrt(real) < 1": 1,
        "1 if sqrt(real) >= 1 else 2": 2, "1 if not sqrt(real) > 1 else 2": 1,
        "max(sqrt(1.0 - i) for i in range(3))": 1, "min(sqrt(i - 1.0) for i in range(3))": NAN})


def test_what_is_skipped_cannot_fail(orrery):
    assert_values(orrery, {
        "yes or 1 // zero == 0": 1, "not yes and 1 // p_zero == 0": 0, "2 < 1 < 1 // zero": 0,
        "1 if yes else 1 // 0": 1, "1 // p_zero if p_zero != 0 else 4": 4,
        "geometric(p_zero) if p_zero >= 1 else 4": 4, "sum(1 // p_zero for i in range(zero))": 0,
        "any(1 // (2 - i) == 1 for i in range(5))": 1, "first(6 // (1 - i) for i in range(5))": 6,
        "all(1 // (2 - i) == 0 for i in range(5))": 0})


def test_reductions_over_ranges(orrery):
    assert_values(orrery, {
        "sum(range(seven))": 21, "count(range(minus, seven))": 10, "count(range(seven, 2))": 0,
        "count(range(minus))": 0, "mean(range(1, 5))": 2.5, "last(range(seven))": 6,
        "min(range(minus, 2))": -3, "sum(i * half for i in range(5) if i % 2 == 1)": 2,
        "count(i > 1 for i in range(5))": 5, "sum(i > 1 for i in range(5))": 3,
        "argmax(i % 3 for i in range(seven))": 2, "argmin((i - 2.5) ** 2 for i in range(5))": 2,
        "last(i * i for i in range(9) if i < 4)": 9, "pick(i for i in range(9) if i == 5)": 5,
        "sum(sum(j for j in range(i)) for i in range(5))": 10, "mean(range(zero))": NAN,
        "any(yes for i in range(zero))": 0, "all(not yes for i in range(zero))": 1,
        "count(i for i in range(big - 2, big))": 2})


def test_members_and_inner_loops_agree_with_python(orrery):
    expressions = [
        "seven in range(8)", "seven in range(seven)", "seven not in range(minus, 3)",
        "not seven - 6 in range(2) or half in range(2)", "2.0 in range(3) and yes in range(2)",
        "sum(i for i in range(9) if i * i not in range(2, 30))",
        "(1 if zero in range(1) else 2) + 3", "sum(i * j for i in range(5) for j in range(i))",
        "sum(i * half + j - k for i in range(6) if i != 2 for j in range(i) "
        "for k in range(j) if k > 0)",
        "count(j for i in range(seven) if i % 2 == 1 for j in range(i) if j != 1)",
        "any(i * j == 6 for i in range(4) for j in range(i))",
        "all(i > j + 1 for i in range(4) for j in range(i))"]
    names = {**VALUES, "count": lambda members: len(list(members))}
    assert_values(orrery, {text: float(eval(text, names)) for text in expressions})


@pytest.mark.parametrize("expression, words", [
    ("0 < 1 in range(2)", "chained"), ("1 in 2", "'in'"), ("1 not 2", "not in"),
    ("mean(j for i in range(2) for j in range(i))", "one 'for'"),
    ("sum(1 " + "for i in M " * 600 + ")", "depth")], ids=range(5))
def test_misuses_of_in_and_for_are_refused(orrery, expression, words):
    path = write_model(orrery, {"turns": 0, "machines": {"M": {"fields": {"a": expression}}}})
    assert words in orrery("check", path, status=2).stderr.splitlines()[0]


def test_draws_with_no_freedom(orrery):
    assert_values(orrery, {
        "chance(zero)": 0, "chance(1)": 1, "uniform(real, real)": -2.5, "normal(seven, 0)": 7,
        "uniform_int(minus, minus)": -3, "lognormal(0, 0)": 1, "triangular(2, 2, 2)": 2,
        "poisson(zero)": 0, "binomial(seven, 1)": 7, "binomial(0, half)": 0, "geometric(1)": 1})


def test_draws_go_left_to_right_and_once_each(orrery):
    def values(*expressions):
        return list(evaluate(orrery, expressions).values())

    a, b, c, d = values("random()", "random() + 0", "random() * 1", "random() - 0")
    assert values("random() - random() / random()", "random()") == [a - b / c, d]
    assert values("-1 < random() < 2", "yes or random() < 1", "random()") == [1, 1, b]
    assert values("random() in range(5)", "random()") == [0, b]


FAILURES = {
    "overflow": ["big + 1", "-big - 2", "big * 2", "-(-big - 1)", "abs(-big - 1)", "seven ** 23",
                 "(-big - 1) // -1", "p_big + 1", "sum(big for i in range(2))"],
    "zero": ["seven // zero", "seven % zero", "1 // p_zero", "seven % 0"],
    "exponent": ["seven ** minus"],
    "int": ["int(sqrt(real))", "round(half / zero)", "floor(2.0 ** 63)", "ceil(-1e300 * half)"],
    "none": ["other.seven", "M[1].id", "count(other.numbers)", "first(m for m in M if not yes).id"],
    "index": ["numbers[0]", "numbers[big]"],
    "": ["min(numbers)", "max(range(zero))", "first(numbers)", "last(numbers)", "pick(numbers)",
         "pick(range(zero))", "argmax(i for i in range(zero))"],
    "uniform": ["uniform(1, zero)", "uniform_int(seven, 1)"],
    "normal": ["normal(0, minus)", "lognormal(0, p_minus)", "normal(sqrt(real), 1)"],
    "exponential": ["exponential(minus)"],
    "gamma": ["gamma_dist(zero, 1)", "gamma_dist(1, minus)"],
    "weibull": ["weibull(zero, 1)", "weibull(1, sqrt(real))"],
    "triangular": ["triangular(0, seven, 1)"],
    "poisson": ["poisson(minus)", "poisson(1e300)"],
    "binomial": ["binomial(minus, half)", "binomial(3, seven)"],
    "geometric": ["geometric(half)", "geometric(p_half)"],
}


@pytest.mark.parametrize("cause, expression",
                         [(cause, text) for cause, texts in FAILURES.items() for text in texts])
def test_a_failure_names_its_cause_line_turn_and_entity(orrery, cause, expression):
    run = run_model(orrery, f"""
        turns: 5
        params: {({f"p_{name}": value for name, value in VALUES.items()})}
        machines:
          M:
            fields: {({**VALUES, "result": 0.0})}
            references: {{other: M}}
            lists: {{numbers: int}}
            events:
              - when: turn == 3
                actions:
                  - result = {expression}
    """, status=3)
    assert run["status", "turns"] == ("failed", 3)
    for words in ("model.yaml:11:", "turn 3", "M 0", cause):
        assert words in run["error"].split("\n")[0] and words in run.stderr


def test_a_chain_may_start_with_the_name_of_another_machines_state(orrery):
    run = run_model(orrery, """
        turns: 0
        machines:
          Lamp: {count: 3, initial_state: On if id < 2 else Off, states: {Off: , On: }}
        observe:
          results:
            both: On == Lamp[0].state == Lamp[1].state
            one: On == Lamp[0].state == Lamp[2].state
        """)
    assert run["both", "one"] == (1, 0)


def test_any_of_entities_asks_whether_there_is_one(orrery):
    run = run_model(orrery, """
        turns: 10
        stop_when: not any(Lamp.On)
        machines:
          Moth: {count: 0, references: {at: {machine: Lamp, inverse: moths}}}
          Lamp:
            count: 3
            topology: {ring: {degree: 2}}
            states:
              On: {events: [{when: turn > id, to: Off}]}
              Off:
        observe:
          results:
            moths: any(Moth) or any(Lamp[0].moths)
            lamps: any(Lamp) and any(Lamp.Off) and any(Lamp[0].neighbors)
        """)
    assert run["turns", "moths", "lamps"] == (3, 0, 1)
