"""Random losses of a user's own. Each one that is accepted must be the function that its text spells."""

import ast
import operator
import random
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.support import holds, mp, real
from verify import InputError, Interval
from verify.model.loss import read_loss
from verify.trusted.logic.evaluate import enclose
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.problem.loss_constants import loss_constants

OPERATIONS = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Pow: operator.pow, "min": min, "max": max, "abs": abs, "exp": mp.exp, "log": mp.log, "sqrt": mp.sqrt},
}
# All positive, though floats take the last four for 0 or less.
WEIGHTS = ["1", "2", "1/3", "(1e16*log(1 + 1e-16) - 1/2)", "(exp(40)*log(1 + exp(-40)))", "(1e20 + 1 - 1e20)"]
WEIGHTS += ["abs(1e18*(exp(1e-18) - 1) - 1/4)"]
SMOOTH = ["log(1 + exp(-z))", "sqrt(1 + z**2)", "log(exp(z) + exp(-z))"]


def plain_value(text, z):
    def value(node):
        match node:
            case ast.Constant():
                return mp.mpf(text[node.col_offset : node.end_col_offset])
            case ast.Name():
                return z
            case ast.UnaryOp(op=ast.USub()):
                return -value(node.operand)
            case ast.BinOp():
                return OPERATIONS[type(node.op)](value(node.left), value(node.right))
        return OPERATIONS[node.func.id](*map(value, node.args))

    return value(ast.parse(text, mode="eval").body)


def nested(draw, depth):
    if depth == 0 or draw.random() < 0.2:
        return draw.choice(["0", "1", "2", "z", "-z", "z - 1", "-z - 1", "1 - z", "2*z + 1/2", "z/3 - 2"])
    first, second = nested(draw, depth - 1), nested(draw, depth - 1)
    shapes = [f"max({first}, {second})"] * 3 + [f"min({first}, {second})"] * 2
    return draw.choice([*shapes, f"abs({first})", f"{first} + {second}"])


def random_loss(draw):
    text = f"{draw.choice(WEIGHTS)} * max({nested(draw, 3)}, {nested(draw, 2)})"
    return draw.choice([text, text, f"{draw.choice(SMOOTH)} + {text}", f"{draw.choice(SMOOTH)} - {text}"])


def agrees_if_accepted(text):
    try:
        loss = read_loss({"name": "pieces", "argument": "margin", "pieces": [{"value": text}]})
    except InputError:
        return False
    profile, step, slopes = loss.profile, real("1e-40"), []
    for z in sorted({*profile.breaks, *(Fraction(k, 7) for k in range(-50, 51, 3)), Fraction(-(10**20)), 10**20}):
        with precision(500):
            value, slope = (f(ball(Fraction(z))) for f in (profile.value_enclosure(), profile.slope_enclosure()))
            value, slope = Interval.around(value), Interval.around(slope)
        left, middle, right = (plain_value(text, real(z) + h) for h in (-step, 0, step))
        slopes += [(middle - left) / step, (right - middle) / step]
        assert holds(value, middle, "1e-60"), (text, z)
        assert all(holds(slope, side, "1e-30") for side in slopes[-2:]), (text, z)
        assert value.width < 1e-60, (text, z)
        assert z in profile.breaks or slope.width < 1e-60, (text, z)
    assert all(before <= after + 1e-30 for before, after in pairwise(slopes)), text
    with precision(500):
        assert holds(enclose(loss_constants(loss).lip, {}), max(map(abs, slopes)), "1e-15"), text
    return True


@pytest.mark.parametrize(("seed", "count"), [(0, 4), pytest.param(1, 40, marks=pytest.mark.slow)])
def test_an_accepted_loss_is_the_one_that_was_typed(seed, count):
    draw = random.Random(seed)
    accepted = sum(agrees_if_accepted(random_loss(draw)) for _ in range(count))
    assert count / 6 <= accepted < count
