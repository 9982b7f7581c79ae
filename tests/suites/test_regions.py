"""Localized SVMs, from a suite to a checked record. The expected values come from ridge regression in NumPy."""

import copy
import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.documents import sealed
from verify import Claim, InputError, Interval
from verify.check.faults import NotBorneOut
from verify.check.results import check_results, summary_of
from verify.comparison.settle import settle
from verify.files import json_bytes
from verify.model.regions import read_box
from verify.report.render import render
from verify.schema import parse
from verify.solve.sharing import MinimizerCache
from verify.suites import parse_suite, write_suite
from verify.suites.runner import run_suite
from verify.theory.catalogue import theorem_named
from verify.theory.inequalities import inequalities_with
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.enclosures.localized import LocalizedEnclosure
from verify.trusted.problem.points import Space
from verify.trusted.problem.regions import cells_of

X, Y = np.array([0, 0.5, 1, 1.5, 2, 3]), np.array([1, -1, 2, 0, 1, -2])
HALVES = '[{ where = "x < 1.2" }, { where = "x >= 1.2", lambda = 0.5 }]'
OVERLAPPING = '[{ where = "x <= 1.5" }, { where = "x >= 1", lambda = 0.5 }]'
MOVED = '[{ where = "x < 1.7" }, { where = "x >= 1.7", lambda = 0.5 }]'
CHANGES = 'lambda = 0.3\nkernel = "gaussian:width=1.1"\ndata = { weights = [1, 1, 2, 1, 1, 1] }'
# For each: the least and greatest input of a region, and its own λ.
SPANS = {
    HALVES: [(-99, 1.1999, None), (1.2, 99, 0.5)],
    OVERLAPPING: [(-99, 1.5, None), (1, 99, 0.5)],
    MOVED: [(-99, 1.6999, None), (1.7, 99, 0.5)],
}


def experiment(name, regions, second="", keys='loss = "squared"', strength="lambda = 0.2"):
    return f"""
[[experiment]]
name = "{name}"
{keys}
[experiment.first]
data = {{ x = {X.tolist()}, y = {Y.tolist()} }}
{strength}
kernel = "gaussian:width=1"
regions = {regions}
[experiment.second]
{second}
"""


def suite_of(text):
    suite = parse_suite(f"digits = 20\n{text}", None, "suite.toml")
    suite.admitted()
    return suite


def claim(name, quantity, bound):
    return f'[[claim]]\nname = "{name}"\nquantity = "{quantity}"\nbound = "{bound}"\n'


SUITE = (
    experiment("halves", HALVES, CHANGES)
    + experiment("overlapping", OVERLAPPING, CHANGES, 'loss = "squared"\np = 3')
    + experiment("moved", HALVES, f"regions = {MOVED}", 'loss = "squared"\np = 1')
    + experiment("same", OVERLAPPING)
    + claim("false", "sup", "min_over_regions(sup_bound)/10000")
    + claim("plain", "sup", "lip*kappa**2*tv/lam_max")
)
SIDES = {"halves": (HALVES, HALVES, 2), "overlapping": (OVERLAPPING, OVERLAPPING, 3), "moved": (HALVES, MOVED, 1)}


@pytest.fixture(scope="module")
def results():
    return json.loads(json_bytes(run_suite(suite_of(SUITE))))


def record(results, name):
    (found,) = (each for each in results["experiments"] if each["name"] == name)
    return {**found, "checks": {check["inequality"]: check for check in found["checks"]}}


def ridge(regions, at, changed):
    """For each region: its SVM at these points, and its weight there."""
    lam, width, weights = (0.3, 1.1, np.array([1, 1, 2, 1, 1, 1])) if changed else (0.2, 1, np.ones(6))
    values, inside = [], np.array([(low <= at) & (at <= high) for low, high, _ in SPANS[regions]])
    for low, high, own in SPANS[regions]:
        rows = (low <= X) & (high >= X)
        gram, cross = (np.exp(-(((points[:, None] - X[rows]) / width) ** 2)) for points in (X[rows], at))
        values.append(
            cross @ np.linalg.solve(gram + np.diag((own or lam) * weights[rows].sum() / weights[rows]), Y[rows])
        )
    return np.array(values), inside / inside.sum(0)


def difference(name, at):
    first, second, _ = SIDES[name]
    return np.subtract(
        *(np.multiply(*ridge(*side)).sum(0) for side in ((first, at, False), (second, at, first == second)))
    )


@pytest.mark.parametrize("name", SIDES)
def test_the_left_sides_are_those_of_ridge_regression_in_each_region(results, name):
    found, p = record(results, name), SIDES[name][2]
    lp, sup = (list(map(float, found["quantities"][each])) for each in ("lp", "sup"))
    assert lp == pytest.approx([np.mean(abs(difference(name, X)) ** p) ** (1 / p)] * 2, rel=1e-12)
    highest = abs(difference(name, np.linspace(-4, 7, 1101).round(2))).max()
    assert 0.9 * highest <= sup[0] <= 1.01 * highest
    assert highest <= sup[1]


def test_each_theorem_applies_to_its_own_regions(results):
    def verdicts(name):
        checks = record(results, name)["checks"]
        return [checks[f"localized-{each}"]["verdict"][0] for each in ("sup", "lp", "moved")]

    assert [verdicts(name) for name in (*SIDES, "same")] == [list("ccc"), list("ccn"), list("nnc"), list("ccn")]
    same = record(results, "same")["checks"]["localized-lp"]
    assert same["lhs"] == same["rhs"] == ["0", "0"]
    halves = record(results, "halves")["checks"]
    assert (halves["false"]["verdict"], "total-lp" in halves) == ("violated", False)
    assert halves["plain"]["reason"].startswith("each region has its own kappa")


def test_a_moved_border_costs_what_was_worked_out_on_paper():
    """One of six rows changes sides: regions of 3 and 3 rows become 4 and 2. With ℓ = κ = 1, B = tv/2λ."""
    first, second = '[{ where = "x < 1.2" }, { where = "x >= 1.2" }]', '[{ where = "x < 1.7" }, { where = "x >= 1.7" }]'
    text = experiment("a", first, f"regions = {second}", 'loss = "huber:alpha=1"\np = 1')
    checks = record(run_suite(suite_of(text)), "a")["checks"]
    pieces = [(3, 3, 4), (1, 3, 4), (2, 3, 2)]
    ours = sum(Fraction(m, 6) * (2 - Fraction(2 * m, max(a, b))) * Fraction(5, 2) for m, a, b in pieces)
    assert ours in Interval.read(checks["localized-moved"]["rhs"])
    shares = [[m / a * (1 - m / a), m / b * (1 - m / b)] for m, a, b in pieces]
    theirs = [
        abs(a - b) + max(a, b) * sum(s / 2 + s**0.5 for s in q) for (_, a, b), q in zip(pieces, shares, strict=True)
    ]
    assert float(checks["published-localized-moved"]["rhs"][0]) == pytest.approx(5 * sum(theirs) / 6)


@pytest.mark.parametrize("name", ["sup", "lp", "moved"])
def test_the_premises_on_regions_hold_and_wrong_variants_do_not(name):
    """On SVMs that are any functions at all, since these premises use nothing else."""
    whole, one, _ = (step.statement for step in theorem_named(f"localized-{name}").steps[-1].uses)
    draw, ratios = np.random.default_rng(0), []
    for p, regions in product((1, 3), (HALVES,) if name == "moved" else (HALVES, OVERLAPPING)):
        weights = ridge(regions, X, False)[1]
        for gaps in (np.ones((2, 6)), *draw.normal(size=(20, 2, 6))):
            inside, e = weights > 0, (weights * gaps).sum(0)
            left = abs(e).max() if name == "sup" else np.mean(abs(e) ** p) ** (1 / p)
            parts = (abs(gaps) * inside).max(1) if name == "sup" else np.mean(abs(weights * gaps) ** p, 1) ** (1 / p)
            folds = {"max": max, "sum": sum, "nor": lambda terms, p=p: np.linalg.norm(terms, p)}
            over, local = left / folds[whole.rhs.func.__name__[:3]](parts), []
            for part, gap, rows in zip(parts, abs(gaps), inside, strict=True):
                values = {"sup": gap.max(), "lp": np.mean(gap[rows] ** p) ** (1 / p), "mass_p": rows.mean() ** (1 / p)}
                local.append(part / float(one.rhs.xreplace({s: values[s.name] for s in one.rhs.free_symbols})))
            ratios.append((over, max(local)))
    assert np.max(ratios, 0) == pytest.approx([1, 1])


def test_the_results_are_borne_out_and_reported(results):
    check_results(results)
    html = render(parse(results))["report.html"].decode()
    assert all(text in html for text in ("x0 &lt; 1.2", "localized-moved", "Theorem 6 of", "Localized SVMs"))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("checks 6 verdict", "confirmed", "verdict"),
        ("checks 1 rhs", ["1e9", "1e9"], "rhs"),
        ("quantities lp", ["0", "0"], "quantities.lp"),
        ("links 0 symbols sup_bound", ["0", "0"], "sup_bound"),
        ("regions 0 0 where", "x0 < 1.3", "where"),
        ("evidence regions 0 1 lambda", "0.6", "not those of its regions"),
        ("evidence regions 0 0 where", "x0 < 1", "must cover"),
        ("evidence links 0 minimizers", [1, 0], "not those of its regions"),
        ("evidence links", [], "not those of its regions"),
        ("regions", None, "evidence"),
    ],
)
def test_an_edit_is_found(results, path, value, message):
    document = copy.deepcopy({**results, "experiments": results["experiments"][:1]})
    owner, (*steps, last) = document["experiments"][0], [int(s) if s.isdigit() else s for s in path.split()]
    for step in steps:
        owner = owner[step]
    owner.pop(last) if value is None else owner.__setitem__(last, value)
    with pytest.raises(NotBorneOut) as found:
        check_results(sealed({**document, "summary": summary_of(document["experiments"])}))
    assert message in str(found.value)


def test_enclosures_of_other_regions_are_refused():
    pair = suite_of(experiment("a", HALVES, CHANGES)).experiments[0].pair
    links = settle(pair, inequalities_with(()), 20, MinimizerCache()).enclosure.links
    with pytest.raises(ValueError, match="another region"):
        LocalizedEnclosure(pair, links[::-1])
    wholes = [MinimizerCache().minimizer(problem, 20).certified for problem in pair.problems]
    with pytest.raises(ValueError, match="another problem"):
        Enclosure(pair, *wholes)


def test_c_goes_with_the_rows_of_a_region_and_a_suite_is_written_back():
    regions = '[{ where = "1/2 >= x0" }, { where = "x > 0.5", C = 2, kernel = "laplacian:width=1" }]'
    (first,) = suite_of(experiment("a", regions, strength="C = 1")).experiments
    assert [region.lam for region in first.regions[1]] == [Fraction(1, 4), Fraction(1, 16)]
    assert parse_suite(write_suite("t", 20, [first]), None, "t").experiments[0].pair.identity == first.pair.identity


@pytest.mark.parametrize(
    ("regions", "keys", "message"),
    [
        ('[{ where = "x < 1" }, { where = "x > 1" }]', "", "none holds those with x0 >= 1 and x0 <= 1"),
        ('[{}, { where = "x > 7" }]', "", r"first: regions\[1\]: no row lies in it"),
        ('[{ where = "x < 1 or x > 2" }, {}]', "", "a region is a box"),
        ('[{ where = "2*x < 1" }, {}]', "", "a region is a box"),
        ('[{ where = "x1 < 1" }, {}]', "", "unknown symbol 'x1'"),
        ("[{ lambda = 1, C = 1 }]", "", "not both"),
        ("[{ lamda = 1 }]", "", "lambda"),
        ("[]", "", "regions"),
        (f"[{'{}, ' * 65}]", "", "limit of 64"),
        ("[{}]", 'pairwise = "difference"', "neither learning from pairs"),
    ],
)
def test_bad_regions_are_refused_by_name(regions, keys, message):
    with pytest.raises(InputError, match=message):
        suite_of(experiment("a", regions, keys=f'loss = "huber:alpha=1"\n{keys}'))


@pytest.mark.parametrize("bound", ["mass", "max_over_regions(sum_over_regions(tv))", "2**sum_over_regions(1)"])
def test_a_claim_keeps_the_symbols_of_a_region_inside_one_sum(bound):
    with pytest.raises(InputError, match=r"unknown symbol|over regions"):
        Claim("a", "sup", bound)


BORDERS = st.tuples(st.integers(0, 1), st.sampled_from(["<", "<=", ">", ">="]), st.integers(0, 2))


@settings(max_examples=40)
@given(st.lists(st.lists(BORDERS, min_size=1, max_size=3), min_size=1, max_size=4))
def test_the_cells_are_a_partition_on_which_membership_is_constant(descriptions):
    boxes = [read_box(" and ".join(f"x{i} {op} {at}" for i, op, at in borders), 2) for borders in descriptions]
    cells, grid = list(cells_of(Space(2), boxes)), list(product([Fraction(k, 2) for k in range(-1, 6)], repeat=2))
    for point in grid:
        (cell,) = (cell for cell in cells if point in cell.box)
        truths = [all(eval(f"{float(point[i])} {op} {at}") for i, op, at in borders) for borders in descriptions]
        assert list(cell.members) == [i for i, truth in enumerate(truths) if truth]
    assert all(any(point in cell.box for point in grid) for cell in cells)
