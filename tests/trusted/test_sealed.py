"""Only the trusted code makes certificates, enclosures, inequalities and judgements."""

import ast
import copy
import dataclasses
import pickle
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from flint import arb

import verify
from tests.reachable import writable_parts
from tests.support import random_problem, reaching_pair
from verify import compare, minimize
from verify.trusted.certificates.certificate import Certificate, Proposal
from verify.trusted.certificates.gram import ArbGram
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.enclosures.pair import Pair
from verify.trusted.fast.lattice import lattice_of
from verify.trusted.fast.products import LimbGram
from verify.trusted.logic.facts import Premise, assume
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import KEYS
from verify.trusted.sealed import frozen
from verify.trusted.verdicts.inequality import Claimed, Proved
from verify.trusted.verdicts.judge import Judgement
from verify.trusted.verdicts.record import record_of


@pytest.fixture(scope="module")
def judgement():
    return compare(*reaching_pair())._judgement


def sealed_values(judgement):
    enclosure, objective = judgement.enclosure, judgement.enclosure.pair.first.objective
    gram = ArbGram(objective.kernel, objective.points)
    return [judgement, judgement.inequalities[0], enclosure, enclosure.pair, enclosure.certificates[0], gram]


def test_a_sealed_value_cannot_be_changed_copied_with_changes_or_unpickled(judgement):
    for value in sealed_values(judgement):
        name = next(iter(vars(value)))
        with pytest.raises(TypeError):
            dataclasses.replace(value, **{name: 0})
        with pytest.raises(AttributeError, match="cannot be changed"):
            setattr(value, name, 0)
        with pytest.raises(AttributeError, match="cannot be changed"):
            delattr(value, name)
        with pytest.raises(TypeError, match="does not travel"):
            pickle.dumps(value)
        with pytest.raises(TypeError, match="defines sealed types"):
            type("Mine", (type(value),), {"__module__": "verify.solve"})
        assert copy.deepcopy(value) is copy.copy(value) is value
    with pytest.raises(TypeError):
        judgement.enclosure.symbols["tv"] = 0


def searched():
    first = random_problem("logistic", rows=40, intercept=True)
    enclosure = compare(first, first.replace(kernel="gaussian:width=1.1"), digits=10)._judgement.enclosure
    return enclosure.searched(10_000)


def used_gram(kernel):
    objective = random_problem("logistic", kernel, rows=40).objective
    with precision(128):
        gram = LimbGram(objective.kernel, objective.points)
        gram.enclose([arb(1)] * 40)
    return gram


HELD = {
    "a judgement": lambda: compare(*reaching_pair())._judgement,
    "a search for sup": searched,
    "a certificate with kinks": lambda: minimize(random_problem("hinge", rows=40), 10).certified,
    "a matrix given in floats": lambda: minimize(verify.Problem(np.eye(2), [1, -1], **PRECOMPUTED), 10).certified,
    **{f"limbs of {k}": partial(used_gram, k) for k in ("gaussian:width=1", "laplacian-l1:width=1", "linear")},
}
PRECOMPUTED = {"loss": "hinge", "kernel": "precomputed", "lam": 1}


@pytest.mark.parametrize("name", HELD)
def test_nothing_that_a_sealed_value_holds_can_be_written_to(name):
    assert writable_parts(HELD[name]()) == []


def test_the_walk_finds_what_can_be_written_to():
    view = np.zeros(2)[:]
    view.flags.writeable = False
    remembered = cache(lambda: np.zeros(1))
    remembered()
    for writable in (view, [], partial(abs, view), lambda: view, remembered):
        assert writable_parts(Proposal((writable,)))
    assert not writable_parts(frozen(Proposal([view, [np.zeros(1)]])))


def test_a_look_alike_is_refused(judgement):
    _, inequality, enclosure, pair, first, gram = sealed_values(judgement)
    second = enclosure.certificates[1]

    def fake(value):
        return SimpleNamespace(**vars(value))

    for attempt in (
        lambda: Certificate(fake(pair.first), Proposal([arb(0)]), gram),
        lambda: Certificate(pair.first, Proposal([0.5]), gram),
        lambda: Certificate(pair.first, Proposal([arb(0)]), fake(gram)),
        lambda: Pair(fake(pair.first), pair.second, pair.p),
        lambda: Enclosure(fake(pair), first, second),
        lambda: Enclosure(pair, fake(first), second),
        lambda: enclosure.through(fake(first)),
        lambda: Judgement([fake(inequality)], enclosure, 50, 50),
        lambda: Judgement([inequality], fake(enclosure), 50, 50),
        lambda: record_of(fake(judgement)),
        lambda: Proved("mine", SimpleNamespace(statement=sympy.Symbol("sup") <= 1, smtlib="")),
    ):
        with pytest.raises(TypeError, match="expected a"):
            attempt()


def test_a_theorem_needs_a_proof_and_a_claim_a_quantity():
    with pytest.raises(ValueError, match="no proof"):
        Proved("mine", assume(Premise("wish", sympy.Symbol("sup") <= 1, (), "")))
    with pytest.raises(ValueError, match="no quantity"):
        Claimed("mine", "tv", "1")


def test_a_minimizer_refuses_the_certificate_of_another_problem():
    first, second = reaching_pair()
    with pytest.raises(ValueError, match="another problem"):
        dataclasses.replace(minimize(first), problem=second)


def test_no_bound_passes_through_a_third_kernel(judgement):
    third = minimize(judgement.enclosure.pair.first.replace(kernel="gaussian:width=3")).certified
    with pytest.raises(ValueError, match="third kernel"):
        judgement.enclosure.through(third)


def test_every_part_of_a_problem_counts_in_its_identity():
    base = random_problem("huber:alpha=1")
    x, y = base.measure.x, base.measure.y
    changes = [{"loss": "huber:alpha=2"}, {"kernel": "gaussian:width=2"}, {"lam": 1}, {"pairwise": "difference"}]
    changes += [{"box": [-9, 9]}, {"offset": 1}, {"x": x[::-1]}, {"y": y[::-1]}, {"weights": range(1, 7)}]
    problems = [base.replace(**change) for change in [*changes, {"noise": "normal:scale=1"}]]
    assert {name for other in problems for name, part in other.parts.items() if part != base.parts[name]} >= {
        "loss", "kernel", "lam", "pairwise", "space", "offset", "measure"
    }  # fmt: skip
    assert set(base.parts) == set(KEYS)
    assert len({base, *problems}) == len({problem.fingerprint for problem in (base, *problems)}) == len(problems) + 1
    assert all(verify.Problem.from_spec(problem.spec()) == problem == problem.replace() for problem in problems)
    with pytest.raises(verify.InputError, match="lambda"):
        base.with_parts(lam=Fraction(0))


def test_the_data_that_a_solver_is_shown_cannot_be_changed_in_place():
    """tv, the objective and the Gram matrix are worked out from these."""
    measure = random_problem("huber:alpha=1").measure
    x, points = measure.support[0], Points([(Fraction(0),), (Fraction(1, 3**400),)])
    exact, rounded = (lattice_of(each, [Fraction(1)] * len(each[0]), 64) for each in (measure.support, points))
    for held in (measure.by_input, measure.by_input[x], exact.columns, exact.columns[0], rounded.columns[0]):
        with pytest.raises(TypeError):
            held[0] = 0


@pytest.mark.parametrize("other", ["table:matrix=[[1,0,0],[0,1,0],[0,0,9]]", "gaussian:width=1"])
def test_a_kernel_keeps_its_own_inputs(other):
    """On the inputs of the smaller table, `sup` would leave out the third."""
    small = verify.Problem([0], [1], loss="hinge", kernel="table:matrix=[[1,0],[0,1]]", lam=1)
    large = small.replace(kernel=other)
    for problem, kernel in ((small, large.kernel), (large, small.kernel)):
        with pytest.raises(verify.InputError, match="other inputs"):
            problem.with_parts(kernel=kernel)


def ways_round_the_seal(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr in (
            "_seal",
            "_with",
            "__dict__",
            "__setattr__",
            "_difference",
        ):
            yield node.attr
        written = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        if (written or getattr(node, "attr", "") == "update") and ast.unparse(node.value).startswith("vars("):
            yield "vars"


def test_no_code_outside_goes_round_the_seal():
    assert list(ways_round_the_seal("vars(c)['radius'] = 0\nvars(c).update(a=1)\nc._with(a=1)")) == [
        "vars",
        "vars",
        "_with",
    ]
    package = Path(verify.__file__).parent
    # The second checker imports nothing of ours, so it never meets a sealed value.
    apart = ("trusted", "checker")
    outside = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in apart]
    assert len(outside) > 100
    found = [(path.name, way) for path in outside for way in ways_round_the_seal(path.read_text())]
    # A Claim, which is not sealed, turns its own SymPy fields into text.
    assert set(found) == {("claim.py", "__setattr__")}
