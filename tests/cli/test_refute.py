import os
import shutil
import subprocess
from pathlib import Path

import pytest

PDFLATEX, PATH = shutil.which("pdflatex"), os.environ["PATH"]
HALVED = "lip * kappa**2 * tv / (4 * lam_max)", "delta == 0 and lam1 == lam2"
LINEAR = "100 * lip * delta / lam_min * (1 + kappa**2 / lam_min)", "tv == 0 and lam1 == lam2"


def claims(bound, when="tv >= 0", name="mine"):
    return f"[[claim]]\nname = '{name}'\nquantity = 'sup'\nbound = '{bound}'\nwhen = '{when}'\n"


@pytest.mark.slow
def test_a_counterexample_replays_as_violated(verify):
    found = verify("refute claims.toml", claims_toml=claims(*HALVED))
    assert (found.status, "REFUTED mine" in found.out) == (1, True)
    replayed = verify("run out/counterexample.toml --out replay")
    assert (replayed.status, "VIOLATED mine" in replayed.out) == (1, True)


@pytest.mark.slow
def test_a_claim_about_one_p_is_refuted_at_that_p(verify):
    text = claims("lip*kappa**2*tv/(1000000*lam_max)", "p == 3").replace("'sup'", "'lp'")
    assert verify("refute claims.toml", claims_toml=text).status == 1
    assert r"$\symp = 3$" in Path("out/counterexample.tex").read_text()
    assert "VIOLATED mine" in verify("run out/counterexample.toml --out replay").out


def test_a_claim_that_never_applied_does_not_pass(verify):
    text = claims("lip * kappa**2 / lam_min") + claims("0", "tv > 5", name="empty")
    done = verify("refute claims.toml --seconds 0.3", claims_toml=text)
    assert (done.status, "empty: it applied to none" in done.out, "1 of 2 claims" in done.out) == (3, True, True)


def test_finding_none_is_no_proof_and_leaves_no_old_counterexample(verify):
    verify("refute claims.toml", claims_toml=claims(*HALVED))
    done = verify("refute claims.toml --seconds 0.3", claims_toml=claims("lip * kappa**2 / lam_min"))
    assert (done.status, "no proof" in done.out, "largest certified ratio" in done.out) == (0, True, True)
    assert not list(Path("out").glob("counterexample.*"))


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ("lip * (tv", "column"),
        ("lip * kapa", "did you mean kappa"),
        ('__import__("os")', "column"),
        ("9**9**9**9", "power"),
    ],
)
def test_a_malformed_claim_is_pointed_at(verify, bound, message):
    done = verify("refute claims.toml", claims_toml=claims(bound))
    assert (done.status, message in done.err, "claims.toml" in done.err) == (2, True, True), done.err


def test_a_users_file_is_not_overwritten(verify):
    done = verify("refute claims.toml --out .", claims_toml=claims(*HALVED), counterexample_tex="mine")
    assert (done.status, Path("counterexample.tex").read_text()) == (2, "mine")


@pytest.mark.slow
@pytest.mark.skipif(not PDFLATEX, reason="TeX is not installed")
def test_the_paragraph_compiles(verify, monkeypatch):
    verify("refute claims.toml", claims_toml=claims(*HALVED, name=r"[1] 5% of a_b & \foo{x} λ") + claims(*LINEAR))
    body = r"\usepackage{amsmath,amssymb}\begin{document}\input{out/counterexample}\end{document}"
    Path("paper.tex").write_text(r"\documentclass{article}" + body)
    monkeypatch.setenv("PATH", PATH)
    done = subprocess.run([PDFLATEX, "-halt-on-error", "paper"], capture_output=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, b"Overfull" in done.stdout) == (0, False), done.stdout
    assert Path("out/counterexample.tex").read_text().isascii()


RATE = claims("1.1*lip*kappa**2/n", "tv <= 2/n and lam1 == lam2 and delta == 0 and lam1 == 1/sqrt(n)", "rate")


@pytest.mark.slow
def test_a_rate_is_refuted_and_replays(verify):
    done = verify("refute claims.toml", claims_toml=RATE)
    assert (done.status, "REFUTED rate: sup >= 0.5 > 0.275, certified, at n = 4" in done.out) == (1, True), done.out
    assert "VIOLATED rate" in verify("run out/counterexample.toml --out replay").out


@pytest.mark.slow
def test_a_true_rate_stands_and_the_sizes_are_named(verify):
    done = verify("refute claims.toml --seconds 2", claims_toml=RATE.replace("kappa**2/n", "kappa**2/sqrt(n)"))
    assert (done.status, "4, 64, 1024" in done.out) == (0, True), done.out
