"""The tie between the product and proofs/coq, and the guards of proofs/coq/check, which .ci/run runs on all of it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from verify.proofs import coq
from verify.theory.catalogue import theorems
from verify.theory.constants import render

FOLDER = Path(__file__).parents[2] / "proofs/coq"
needs_coq = pytest.mark.skipif(not (shutil.which("coqc") or os.environ.get("CI")), reason="there is no Coq")


def run(folder, *command):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)


def claims():
    """The committed statements, which `verify proofs --check` holds against the facts."""
    found = re.findall(
        r"^Definition (\w+) := Claim (.*?)\.$", (FOLDER / "Statements.v").read_text("utf-8"), re.S | re.M
    )
    return {name.replace("_", "-"): claim for name, claim in found}


def test_coq_states_and_proves_every_shipped_theorem():
    proved = re.findall(
        r"^Theorem \w+ :\s+(?:Forall )?holds \[?([\w;\s]+)", (FOLDER / "Theorems.v").read_text("utf-8"), re.M
    )
    names = {name.replace("_", "-") for name in re.findall(r"\w+", " ".join(proved))}
    assert set(claims()) == names - {"shipped"} == {theorem.id for theorem in theorems()}
    assert "shipped" in names
    assert "Forall has_example shipped." in (FOLDER / "Examples.v").read_text("utf-8")


# A word of Coq's that asks something of the problems, and how the text and the LaTeX of a statement say it.
ASKED = {
    "no_intercept c": ("needs no intercept", "no intercept"),
    "  intercept c": ("needs a free intercept", "a free intercept"),
    "row_dropped": ("needs P₁ ≥ (1 − 1/n)·P₂", r"\geq (1-1/"),
    "same_regions": ("needs the same regions", "both have the regions"),
    "partitions": ("needs regions that do not overlap", r"\in \{0,1\}"),
    "lp_at_most": ("needs 1 ≤ p < ∞", r"1\leq \symp<\infty"),
    "is_lip": ("lip", "with the Lipschitz constant"),
    "is_smooth": ("needs a loss with a Lipschitz slope", "of the derivative"),
    "is_eta": ("needs every K₂(·, x) in H₁", r"<\infty"),
    "is_sup_bound": ("a bound sup_bound", r"\symB"),
    "is_spread_bound": ("needs a bound spread_bound", "osc"),
    "is_intercept_shift": ("needs a finite intercept_shift", "with the Lipschitz constant"),
}


@pytest.mark.slow
@pytest.mark.parametrize("word", ASKED)
def test_a_printed_statement_shows_what_coq_asks(word):
    asking = [name for name, claim in claims().items() if word in claim]
    assert asking
    for name in asking:
        assert ASKED[word][0] in render(name)
        assert ASKED[word][1] in (FOLDER.parent / f"statements/{name}.tex").read_text("utf-8").replace(" < ", "<")


@pytest.mark.slow
@needs_coq
def test_a_changed_statement_breaks_the_build(tmp_path):
    folder, statements = shutil.copytree(FOLDER, tmp_path / "coq"), coq.statements_source()
    run(folder, "coq_makefile", "-f", "_CoqProject", "-o", "Makefile").check_returncode()

    def build(source):
        (folder / "Statements.v").write_text(source)
        return run(folder, "make", "Theorems.vo")

    assert (built := build(statements)).returncode == 0, built.stdout
    for old, new in (
        ("+ lip*eta/(2*lam2)", "+ 99/100*lip*eta/(2*lam2)"),
        ("2*lam_max > kappa^2", "2*lam_max > 99/100*kappa^2"),
        ("no_intercept c /\\ pointwise c", "pointwise c"),
        ("Definition shipped := [", "Definition shipped := [Claim sup_at_most (fun _ bound => bound = 0);"),
    ):
        assert old in statements
        built = build(statements.replace(old, new))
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
