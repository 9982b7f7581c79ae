"""A theorist's article in two columns, with its own environments and letters, which inputs our files unedited."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from verify.cli import main

SUITE = """digits = 15
[[experiment]]
name = "widths"
loss = { name = "huber", alpha = 1 }
first = { data = { x = [[0], [0.5], [2]], y = [1, -3, 0.25] }, lambda = %s, kernel = "gaussian:width=1" }
second = { kernel = { name = "gaussian", width = { sweep = [1.001, 1.01, 1.1] } } }
"""


def verify(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(arguments))
    assert stop.value.code == 0


def typeset(*programs):
    for program in programs:
        options = ["-interaction=nonstopmode", "-halt-on-error"] * (program == "pdflatex")
        done = subprocess.run([program, *options, "article"], capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]


@pytest.mark.slow
def test_the_article_compiles_cleanly_and_again_after_regenerating(poppler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("article.tex"), tmp_path)
    texts = []
    for lam in ("0.1", "0.2"):
        Path("suite.toml").write_text(SUITE % lam)
        verify("run", "suite.toml", "--out", "out")
        for theorem in ("total-smooth", "total-lipschitz"):
            verify("proofs", "--theorem", theorem)
        typeset("pdflatex", "bibtex", "pdflatex", "pdflatex")
        assert re.findall("Overfull.*|.*undefined.*|.*multiply.*|Missing char", Path("article.log").read_text()) == []
        pdf = Path("article.pdf").read_bytes()
        text = poppler(pdf, "pdftotext", "-raw", "-", "-")
        numbers = re.findall(r"(?m)^(?:Theorem|Lemma) (\d\.\d)(?:\. [A-Z]| \()", text)
        assert numbers == ["1.1", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6"]
        equations = re.findall(
            r"\\newlabel\{verify:(?!lemma)[a-z-]+:[a-z-]+\}\{\{(\d+)", Path("article.aux").read_text()
        )
        assert equations == ["2", "3", "4", "5"]
        assert "4. (6)" in text
        assert not re.search(r"λ|δ|\bK\b|K[12(]|\|L\|", text)
        assert all(word in text for word in ("Γ", "θ", "movement, at most", "Neurocomputing"))
        assert "DejaVu" not in poppler(pdf, "pdffonts", "-")
        texts.append(text)
    assert texts[0] != texts[1]
