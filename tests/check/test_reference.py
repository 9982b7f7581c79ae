import json
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.loading import assert_loads
from tests.reference.documents import FORMAT_1, edited, entry, moved, places, sealed, solved, stored
from tests.support import (
    GAUSSIAN,
    KERNELS,
    LOSSES,
    gram,
    holds,
    mp,
    newton_coefficients,
    random_problem,
    random_rows,
    real,
)
from verify import InputError, Interval, Problem, minimize
from verify.check.faults import NotBorneOut
from verify.check.reference import check_document
from verify.reference.document import reference_document
from verify.solve.backends import GramCache

SMOOTH = random_problem("logistic-regression", rows=4, weights=[1, 2, 3, 4], offset="0.5")
PROBLEMS = {
    "smooth": SMOOTH,
    "kinks": random_problem("hinge", {"name": "linear"}, rows=4, lam="0.01"),
    "pairs": random_problem("epsilon-insensitive:epsilon=0.2", rows=4, pairwise="difference", lam="0.01"),
    "noise": random_problem("pinball:tau=0.3", rows=3, noise="cauchy:scale=0.5"),
}
each_problem = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
X, Y = random_rows(1, 4, 2, labels=True)
LOGISTIC = Problem(X, Y, loss="logistic", kernel=GAUSSIAN, lam="0.05")


@cache
def true_coefficients():
    return newton_coefficients("logistic", GAUSSIAN, X, Y, "0.05")


def faults(document):
    with pytest.raises(NotBorneOut) as refusal:
        check_document(sealed(document))
    assert "sha256" not in str(refusal.value)
    return str(refusal.value)


def test_a_file_of_format_1_is_still_read(verify):
    result = verify("check", FORMAT_1)
    assert result.status == 0
    assert "6 fitted values and 2 predictions to 25 digits" in result.out


def test_the_command_fails_on_a_change_to_any_one_number(verify):
    document = stored()
    changed = list(places(document))
    assert {place[0] for place in changed} == {
        "problem",
        "coefficients",
        "pins",
        "radius",
        "fitted",
        "at",
        "predictions",
    }
    for place in changed:
        result = verify("check edited.json", edited_json=json.dumps(moved(document, place, "1e-60")))
        assert (result.status, "sha256: the file was changed" in result.out) == (1, True), place


@each_problem
def test_the_certificate_finds_any_coefficient_that_moved_past_the_radius(problem):
    document = solved(problem)
    for i in range(len(problem.measure.x)):
        for sign in (1, -1):
            step = sign * 30 * Fraction(document["radius"])
            assert "radius: the coefficients are certified" in faults(moved(document, ("coefficients", i), step))


@each_problem
@pytest.mark.parametrize("factor", ["0", "1/2", "-1", "1e10"])
def test_a_radius_must_be_proved_and_must_fit_the_enclosures(problem, factor):
    document = solved(problem)
    radius = Fraction(document["radius"])
    # A radius that is larger is true, but the enclosures no longer follow from it.
    wrong = max(radius, Fraction("1e-26")) * Fraction(factor) if factor == "1e10" else radius * Fraction(factor)
    assert ("fitted[0]" if wrong > radius else "radius: ") in faults(edited(document, ("radius",), wrong))


@each_problem
def test_every_enclosure_must_hold_the_minimizer_and_be_narrow(problem):
    document = solved(problem)
    for key in ("fitted", "predictions"):
        for i, (low, high) in enumerate(map(Fraction, ends) for ends in document[key]):
            width = high - low
            for ends in ((high, high + width), (low - width, low), (high, low), (low, high + Fraction("1e-18"))):
                assert f"{key}[{i}]: " in faults(edited(document, (key, i), list(map(str, ends))))
            centre = str((low + high) / 2)
            assert f"{key}[{i}]: " in faults(edited(document, (key, i), [centre, centre]))


@pytest.mark.parametrize("name", ["smooth", "noise"])
def test_the_certificate_finds_a_change_to_any_number_of_a_smooth_problem(name):
    document = solved(PROBLEMS[name])
    changed = [place for place in places(document) if place[0] in ("problem", "at")]
    assert len(changed) > 12
    for place in changed:
        expected = "predictions[0]" if place[0] == "at" else "radius: "
        assert expected in faults(moved(document, place, "1e-16")), place


@pytest.mark.parametrize("name", ["kinks", "pairs"])
def test_a_changed_problem_with_kinks_passes_only_if_its_minimizer_is_the_same(name):
    """A row deep in a flat piece of the loss has no bearing on f. The digest alone finds such an edit."""
    document = solved(PROBLEMS[name])
    assert "radius: " in faults(moved(document, ("problem", "lambda"), "1e-12"))
    for place in places(document["problem"]["data"], ("problem", "data")):
        label = name == "kinks" and "y" in place
        changed = moved(document, place, -2 * Fraction(entry(document, place)) if label else "1e-12")
        try:
            check_document(sealed(changed))
        except NotBorneOut:
            continue
        again = solved(Problem.from_spec(changed["problem"]))
        for ours, theirs in zip(document["fitted"], again["fitted"], strict=True):
            assert 0 in Interval.read(ours) - Interval.read(theirs), place


@settings(max_examples=25)
@given(st.integers(0, 3), st.integers(-99, 99), st.integers(2, 30))
def test_the_least_radius_that_passes_holds_the_true_distance(row, step, depth):
    document = solved(LOGISTIC)
    changed = moved(document, ("coefficients", row), Fraction(step, 10**depth))
    error = mp.matrix(list(map(real, changed["coefficients"]))) - true_coefficients()
    distance = mp.sqrt((error.T * gram(GAUSSIAN, X, X) * error)[0])
    claim = edited(changed, ("radius",), mp.nstr(distance * mp.mpf("0.999"), 10))
    assert "radius: the coefficients are certified" in faults(claim)


def test_what_a_file_states_holds_the_independent_minimizer():
    document = solved(LOGISTIC, 60)
    values = gram(GAUSSIAN, X + document["at"], X) * true_coefficients()
    for ends, value in zip(document["fitted"] + document["predictions"], values, strict=True):
        assert holds(Interval.read(ends), value)
        assert Interval.read(ends).width <= Fraction(1, 10**60) * max(1, abs(Fraction(ends[0])))


@settings(max_examples=30)
@given(
    st.sampled_from(LOSSES),
    st.sampled_from(KERNELS),
    st.sampled_from(["1e-7", "0.01", "1e9"]),
    st.sampled_from([1, 15, 120]),
    st.integers(0, 99),
)
def test_whatever_is_written_is_borne_out(loss, kernel, lam, digits, seed):
    problem = random_problem(loss, kernel, lam=lam, seed=seed, rows=4, weights=[1, 0, 2, "1/3"])
    checked = check_document(json.loads(json.dumps(solved(problem, digits))))
    assert (checked.stated.problem, checked.stated.digits) == (problem, digits)


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
@pytest.mark.parametrize(("size", "lam"), [("1e100", "1e199"), ("1e-100", "1e-201"), ("1e-100", "1")])
def test_the_scale_of_the_kernel_costs_no_digits(loss, size, lam):
    reach = Fraction(size)
    problem = Problem([reach, -reach / 3], [1, -1], loss=loss, kernel="linear", box=[-reach, reach], lam=lam)
    assert check_document(reference_document(minimize(problem, 30), None, GramCache())).stated.digits == 30


@pytest.mark.slow
def test_writing_the_coefficients_as_decimals_costs_no_digits():
    problem = Problem([0, 1], [1, -1], loss="hinge", kernel=GAUSSIAN, lam="0.01")
    assert check_document(solved(problem, 5000)).stated.digits == 5000


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("digits",), 40, "too wide for 40 digits"),
        (("digits",), 10_000, "too wide for 10000 digits"),
        (("coefficients", 4), "1e-90", "coefficients[4]: it is not 0, although the row has the weight 0"),
        (("coefficients", 0), "1e20000", "radius: "),
        (("pins",), [], "radius: "),
        (("pins", 0, 2), "0.5", "radius: "),
        (("pins", 0, 2), "1.5", "pins[0]: it names no slope"),
        (("pins", 0, 1), -1, "pins[0]: it names no slope"),
        (("pins", 0, 0), 5, "pins[0]: it names no slope"),
        (("pins",), [[0, 0, "0.5"]] * 2, "pins[1]: its term is pinned twice"),
        (("problem", "loss"), {"name": "huber", "alpha": "0.3"}, "radius: "),
        (("problem", "kernel", "name"), "laplacian", "radius: "),
    ],
)
def test_other_false_statements(place, value, message):
    assert message in faults(edited(stored(), place, value))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("format",), 2, "format 2 is newer than format 1"),
        (("format",), 0, "a 'format' from 1 to 1"),
        (("format",), True, "a 'format' from 1 to 1"),
        (("digits",), 0, "digits: input should be greater than or equal to 1"),
        (("digits",), 10**9, "digits: input should be less than or equal to 10000"),
        (("raduis",), "1", "did you mean 'radius'"),
        (("radius",), "nan", "radius: 'nan' is not a finite number"),
        (("radius",), "1e-999999999", "radius: '1e-999999999' is past the limit"),
        (("coefficients",), ["0"], "coefficients: expected 6 entries, not 1"),
        (("fitted",), [], "fitted: expected 6 entries, not 0"),
        (("fitted", 2), ["1"], "fitted[2][1]: field required"),
        (("at",), [], "predictions: expected 0 entries, not 2"),
        (("at", 0), ["1"], "at[1]: it has 2 features"),
        (("problem", "lambda"), "0", "problem: lambda: must be positive"),
        (("problem", "data", "file"), "data.csv", "problem: data: unknown key 'file'"),
        (("problem", "kernel"), {"name": "table", "matrix": [[1, 2], [2, 1]]}, "not positive semidefinite"),
        (("problem", "loss"), {"name": "pieces", "argument": "residual", "pieces": [{"value": "-z**2"}]}, "loss: "),
    ],
)
def test_a_malformed_file_is_bad_input(verify, place, value, message):
    result = verify("check bad.json", bad_json=json.dumps(sealed(edited(stored(), place, value))))
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("error: bad.json: ")
    assert message in result.err


def every_place(value, place=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value[:2]):
        yield (*place, key)
        if isinstance(item, dict | list):
            yield from every_place(item, (*place, key))


@pytest.mark.parametrize("junk", [None, True, "x", [], {}, [[]], [None], {"name": []}], ids=repr)
def test_a_value_of_the_wrong_type_anywhere_is_refused_with_a_message(junk):
    document = stored()
    del document["sha256"]
    for place in every_place(document):
        if junk is True and place[:3] in (("problem", "data", "x"), ("problem", "data", "y")) and place[3:]:
            continue  # In data, true is 1.
        with pytest.raises(InputError):
            check_document(sealed(edited(document, place, junk)))


def test_every_key_is_needed():
    for key in stored():
        document = stored()
        del document[key]
        with pytest.raises(InputError, match="radius: " if key == "pins" else f"'{key}'"):
            check_document(document)


def test_a_file_cut_anywhere_is_named_as_cut_short(verify):
    text = FORMAT_1.read_text().rstrip()
    for length in (*range(0, len(text), 211), len(text) - 1):
        result = verify("check cut.json", cut_json=text[:length])
        assert (result.status, "cut short or damaged" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "not a reference"),
        ('{"format": 1, "title": "t"}', "not a reference"),
        ('{"format": 7, "anything": "else"}', "upgrade"),
        (FORMAT_1.read_text().replace('"digits"', '"radius": "1", "digits"'), "a key stands twice"),
    ],
    ids=["list", "results", "newer", "repeated key"],
)
def test_other_files_are_refused(verify, text, message):
    result = verify("check other.json", other_json=text)
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_layout_key_order_and_encoding_do_not_count(verify, tmp_path, encoding):
    (tmp_path / "saved.json").write_text(json.dumps(stored(), indent="\t", sort_keys=True), encoding, newline="\r\n")
    assert verify("check saved.json").status == 0


def test_past_the_memory_limit_few_digits_are_streamed_and_many_are_refused(monkeypatch):
    few, many = solved(SMOOTH), solved(SMOOTH, 300)
    monkeypatch.setattr("verify.trusted.limits.MEMORY_BYTES", 1000)
    monkeypatch.delattr("verify.trusted.certificates.gram.ArbGram.enclose")
    assert check_document(few).stated.digits == 20
    assert "radius: " in faults(moved(few, ("coefficients", 0), "1e-20"))
    with pytest.raises(InputError, match="past the memory limit"):
        check_document(many)


def test_plain_arb_bears_out_what_the_fast_back_end_wrote(verify):
    options = "--builtin breast_cancer --rows 150 --standardize --loss logistic --kernel gaussian:width=5"
    assert verify("solve", options, "--lambda 0.001 --digits 20 --out out.json").status == 0
    assert "150 fitted values" in verify("check out.json").out


def test_the_command_imports_no_solver():
    program = f"import verify.cli; verify.cli.main(['check', {str(FORMAT_1)!r}])"
    clever = ["verify.solve", "verify.theory", "verify.comparison", "verify.trusted.fast", "scipy", "sklearn"]
    assert_loads(program, "verify.trusted.certificates.certificate", but_not=clever)
