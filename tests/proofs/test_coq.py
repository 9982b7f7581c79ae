"""The tie between the product and proofs/coq, and the guards of proofs/coq/check, which .ci/run runs on all of it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from verify.proofs import coq
from verify.theory.catalogue import theorem_named, theorems
from verify.theory.in_coq import PROVED, SCOPE
from verify.trusted.logic.symbols import smooth

FOLDER = Path(__file__).parents[2] / "proofs/coq"
needs_coq = pytest.mark.skipif(not (shutil.which("coqc") or os.environ.get("CI")), reason="there is no Coq")


def run(folder, *command):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)


def test_coq_states_just_the_theorems_claimed_each_with_its_quantity_condition_and_bound():
    stated = dict(re.findall(r"^Theorem (\w+) (.*?)^Proof", (FOLDER / "Theorems.v").read_text("utf-8"), re.S | re.M))
    assert {name.replace("_", "-") for name in stated if not name.endswith("_minimizer_exists")} == set(PROVED)
    left = {"sup": "sup_le e (", "rkhs": "rkhs_le K1 e (", "lp": "lp_norm Z P1 p", "risk": "Rabs (mean_"}
    quantities = {theorem.id.replace("-", "_"): theorem.quantity for theorem in theorems()}
    for name, kind in re.findall(r"Definition (\w+)_(bound|condition) ", coq.bounds_source()):
        hypotheses, _, conclusion = stated[name].rpartition("->")
        assert f"{name}_{kind} " in (conclusion if kind == "bound" else hypotheses)
        assert conclusion.strip().startswith(left[quantities[name]])
        assert ("smooth_loss" in hypotheses) == theorem_named(name.replace("_", "-")).bound.has(smooth)


def test_the_reports_name_no_theorem_that_coq_does_not_prove():
    assert {theorem.id for theorem in theorems()} & set(re.findall(r"[\w-]+", SCOPE)) == {
        name for name in PROVED if not name.startswith("pairwise-")
    }


@pytest.mark.slow
@needs_coq
def test_a_changed_bound_breaks_the_build(tmp_path):
    folder, bounds = shutil.copytree(FOLDER, tmp_path / "coq"), coq.bounds_source()
    run(folder, "coq_makefile", "-f", "_CoqProject", "-o", "Makefile").check_returncode()

    def build(source):
        (folder / "Bounds.v").write_text(source)
        return run(folder, "make", "Theorems.vo")

    assert (built := build(bounds)).returncode == 0, built.stdout
    for old, new in (
        ("+ lip*(delta + sqrt", "+ 99/100*lip*(delta + sqrt"),
        ("2*lam_max > kappa^2", "2*lam_max > 99/100*kappa^2"),
        ("lam_max", "lam_min"),
    ):
        assert old in bounds
        built = build(bounds.replace(old, new))
        assert built.returncode != 0
        assert 'File "./Theorems.v"' in built.stdout


@pytest.mark.slow
@needs_coq
@pytest.mark.parametrize(
    ("source", "listed", "status", "message"),
    [
        ("Theorem t : True. exact I. Qed.", "A.v", 0, "Coq proved 1 theorems"),
        ("Theorem t : True. exact I. Qed.", "", 1, "_CoqProject must list"),
        ("Theorem t : False. exact I. Qed.", "A.v", 2, 'File "./A.v"'),
        ("Theorem t : False. Admitted.", "A.v", 1, "unproved"),
        ("Theorem t : False. admit.", "A.v", 1, "unproved"),
        ("Axiom a : False.", "A.v", 1, "unproved"),
        ("Parameter a : False.", "A.v", 1, "unproved"),
        (
            "Hypothesis a : False.\nTheorem s : False. exact a. Qed.\nTheorem t : True. exact I. Qed.",
            "A.v",
            1,
            "A.a\nA theorem assumes",
        ),
        ("Hypothesis a : False. Theorem t : False. exact a. Qed.", "A.v", 1, "A.a\nA theorem assumes"),
        ("Hypothesis a : False.\nCorollary\n  t : False. exact a. Qed.", "A.v", 1, "A.a\nA theorem assumes"),
        ("Hypothesis classic : False.\nTheorem t : False. exact classic. Qed.", "Classical_Prop.v", 1, "not failed"),
        (
            "Unset Guard Checking.\nFixpoint f (n : nat) : False := f n.\nTheorem t : False. exact (f 0). Qed.",
            "A.v",
            1,
            "assumed to be guarded",
        ),
        (
            "Require Import ProofIrrelevance.\nTheorem t : forall a b : True, a = b. apply proof_irrelevance. Qed.",
            "A.v",
            1,
            "proof_irrelevance\nA theorem assumes",
        ),
    ],
)
def test_the_check_refuses_what_is_not_proved(tmp_path, source, listed, status, message):
    shutil.copy(FOLDER / "check", tmp_path)
    (tmp_path / (listed or "A.v")).write_text(source + "\n")
    (tmp_path / "_CoqProject").write_text(f"-Q . Stability\n{listed}\n")
    checked = run(tmp_path, "./check")
    assert (checked.returncode, message in checked.stdout) == (status, True), checked.stdout
