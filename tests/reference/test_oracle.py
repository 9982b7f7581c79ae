import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

from tests.reference.documents import FORMAT_1, fall_short, moved, stored
from tests.support import GAUSSIAN, fraction, gram, holds, newton_coefficients, random_rows
from verify import InputError, Problem, Reference, minimize

SOLVE = "solve data.csv --loss huber:alpha=1 --kernel gaussian:width=1 --lambda 0.5 --out out.json"


def one_row(target, lam, digits=20):
    """Under Huber's loss, f(0) = target/(1 + 2λ) while the residual is below 1."""
    return Reference.of(minimize(Problem([0], [target], loss="huber:alpha=1", kernel=GAUSSIAN, lam=lam), digits))


def test_a_loaded_reference_encloses_and_rounds_the_minimizer_at_new_points(tmp_path):
    (x, y), (points, _) = random_rows(2, 4, 2, labels=True), random_rows(3, 20, 2, labels=True)
    problem = Problem(x, y, loss="logistic", kernel=GAUSSIAN, lam="0.05")
    Reference.of(minimize(problem, 30), at=points[:1]).save(tmp_path / "saved.json")
    before, reference = ctx.prec, Reference.load(tmp_path / "saved.json")
    truth = gram(GAUSSIAN, points, x) * newton_coefficients("logistic", GAUSSIAN, x, y, "0.05")
    for enclosure, value in zip(reference.enclose(points), truth, strict=True):
        assert holds(enclosure, value)
        assert enclosure.width < 1e-30
    assert reference.predict(points).tolist() == [float(fraction(value)) for value in truth]
    assert (reference.problem, reference.digits, ctx.prec) == (problem, 30, before)
    assert reference.at == (tuple(map(Fraction, points[0])),)
    assert 0 < reference.radius < 1e-30


@pytest.mark.parametrize(("side", "expected"), [(-1, 0.5), (1, 0.5 + 2**-53)])
def test_a_value_a_hair_from_a_tie_is_rounded_to_its_own_side(side, expected):
    value = Fraction(1, 2) + Fraction(1, 2**54) + side * Fraction(1, 10**40)
    assert one_row(2 * value, "0.5", 45).predict().tolist() == [expected]


def test_an_unsettled_rounding_is_refused_until_there_are_digits_enough():
    problem = Problem([0, 1], [0, 5], loss="pinball:tau=0.5", kernel=GAUSSIAN, lam="0.25")
    reference = Reference.of(minimize(problem, 20))
    with pytest.raises(InputError, match=r"point 0: .* round to different"):
        reference.predict()
    assert reference.predict(strict=False)[0] == 0
    assert Reference.of(minimize(problem, 330)).predict().tolist() == reference.predict(strict=False).tolist()


def test_a_value_past_float64_rounds_to_infinity():
    problem = Problem([0], ["-1e400"], loss="huber:alpha=1", kernel=GAUSSIAN, lam="1e-350")
    assert Reference.of(minimize(problem, 20)).predict().tolist() == [-np.inf]


def test_points_outside_the_space_are_refused():
    reference = Reference.of(minimize(Problem([1], [1], loss="hinge", kernel="linear", lam=1, box=[-2, 2]), 10))
    with pytest.raises(InputError, match="outside the box"):
        reference.enclose([[3]])
    with pytest.raises(InputError, match="2 features"):
        reference.predict([[1, 1]])


def test_no_way_of_making_a_reference_passes_an_edit(tmp_path):
    document = moved(stored(), ("problem", "lambda"), "0.001")
    (tmp_path / "edited.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"edited\.json: the reference is not borne out"):
        Reference.load(tmp_path / "edited.json")
    with pytest.raises(InputError, match="not borne out"):
        Reference(document)
    with pytest.raises(InputError, match="not borne out"):
        pickle.loads(pickle.dumps(Reference.load(FORMAT_1)).replace(b"6.2e-31", b"6.2e-32"))


def test_saving_gives_the_same_bytes_and_replaces_only_a_reference(tmp_path):
    path, reference = tmp_path / "file.json", pickle.loads(pickle.dumps(Reference.load(FORMAT_1)))
    one_row(1, 1).save(path)
    reference.save(path)
    assert path.read_bytes() == FORMAT_1.read_bytes()
    for text in ("notes", '{"format": 1}', json.dumps({**stored(), "format": 2})):
        path.write_text(text)
        with pytest.raises(InputError, match="it is kept"):
            reference.save(path)
        assert path.read_text() == text


def test_a_full_disk_leaves_the_earlier_reference(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "file.json"
    path.write_bytes(FORMAT_1.read_bytes())
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        one_row(1, 1).save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [FORMAT_1.read_bytes()]


def test_a_file_past_the_limit_is_neither_read_nor_written(tmp_path, monkeypatch):
    reference = Reference.load(FORMAT_1)
    monkeypatch.setattr("verify.trusted.limits.REFERENCE_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        Reference.load(FORMAT_1)
    with pytest.raises(InputError, match="past the limit"):
        reference.save(tmp_path / "file.json")


@pytest.mark.parametrize(("error", "digits"), [("3e-9", 7), ("30", 0)])
def test_a_solver_that_falls_short_claims_only_what_it_reached(verify, tmp_path, monkeypatch, error, digits):
    fall_short(monkeypatch, Fraction(1, 2) + Fraction(error))
    result = verify(SOLVE, data_csv="x,y\n0,1\n")
    assert (result.status, (tmp_path / "out.json").exists()) == (3, digits > 0)
    if digits:
        assert f"{digits} certified digits, SHORT of the 50" in result.out
        assert Reference.load("out.json").digits == digits
    else:
        with pytest.raises(InputError, match="not certified to even one digit"):
            one_row(1, "0.5")
