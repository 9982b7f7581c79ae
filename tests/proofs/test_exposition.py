import re
import shutil

import pytest

from verify.notation.macros import with_defaults
from verify.proofs import exposition
from verify.report.pdf import compile_pdf
from verify.theory.catalogue import theorem_named, theorems


@pytest.mark.parametrize("theorem", theorems(), ids=lambda theorem: theorem.id)
def test_no_symbol_number_or_id_is_fixed(theorem):
    text = exposition.whole(theorem)
    assert not re.search(r"\\(lambda|kappa|delta|tag|setcounter|texttt)\b|\|L|z3", text)
    assert not re.search(r"(?<![A-Za-z\\])[KPf](?![A-Za-z\\])", text)
    labels = re.findall(r"\\label\{(.*?)\}", text)
    assert len(labels) == len(set(labels))
    assert set(re.findall(r"\\(?:eq)?ref\{(.*?)\}", text)) <= set(labels)


def test_a_statement_is_clean_and_defines_its_symbols():
    statement = exposition.statement(theorem_named("total-smooth"))
    assert r"\left(1 + \symg\right)" in statement
    assert r"\min" not in statement
    assert all(f"$\\sym{name}" in statement.split("Here")[1] for name in ("lammax", "tv", "smooth", "delta"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")
def test_every_theorem_fits_a_column_with_no_package():
    body = "".join(with_defaults(exposition.whole(theorem)) for theorem in reversed(theorems()))
    source = (
        rf"\documentclass[twocolumn]{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    )
    compiled = compile_pdf("a.tex", {"a.tex": source.encode()}, passes=2)
    assert compiled.pdf, compiled.log[-2000:]
    assert not re.findall("Overfull.*|undefined|multiply", compiled.log)
