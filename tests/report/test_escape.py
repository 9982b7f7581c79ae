import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.report.escape import TYPED_MACRO, escape
from verify.report.names import clipped, slugs
from verify.report.pdf import compile_pdf

TYPED = [
    r"[1] 5% of a_b & \foo{x} λ <script>",
    r"""$x^2$ #1 ~ "q" it's `a` a--b c---d ,, !` ?` *|* ^^5c""",
    "Köhler École ñandú Čech ça Straße Łódź Ångström",
    "Ελληνικά ΔΩμ Жёлтый щит",
    "‖f₁ − f₂‖∞ ≤ κ² √δ, λ₊ ≥ ½ ∈ ℝ",
]


def page(lines, searchable):
    body = "\n\n".join(escape(line, searchable) for line in lines)
    preamble = rf"\documentclass{{article}}\usepackage{{amssymb}}\pagestyle{{empty}}{TYPED_MACRO * searchable}"
    source = rf"{preamble}\begin{{document}}\raggedright {body}\end{{document}}"
    compiled = compile_pdf("page.tex", {"page.tex": source.encode("ascii")})
    assert compiled.pdf, compiled.log[-2000:]
    return compiled


def test_text_comes_back_from_the_pdf_as_typed(poppler):
    text = poppler(page([*TYPED, "中\x07"], True).pdf, "pdftotext", "-", "-")
    assert [line for line in text.splitlines() if line.strip()] == [*TYPED, "[U+4E2D][U+0007]"]


@pytest.mark.parametrize("searchable", [False, True])
def test_every_character_is_set_in_a_vector_font_and_no_word_overflows(poppler, searchable):
    codes = [*range(0x250), *range(0x300, 0x460), *range(0x1D2C, 0x1DC0), *range(0x2000, 0x2300), 0x27E8, 0x1D53C]
    lines = ["".join(map(chr, codes[start : start + 100])) for start in range(0, len(codes), 100)]
    compiled = page([*lines, "W" * 300, "f\u0304 κ\u0302 ≤\u0301"], searchable)
    assert not re.search("Missing character|Overfull", compiled.log)
    assert "Type 3" not in poppler(compiled.pdf, "pdffonts", "-")


@given(st.text(), st.booleans())
def test_any_text_gives_ascii_with_balanced_braces_and_no_comment(text, searchable):
    source = escape(text, searchable)
    assert source.isascii()
    assert source.count("{") == source.count("}")
    assert not re.search(r"(?<!\\)[%#&]|\^\^|\n", source)


@given(st.lists(st.text(max_size=4) | st.sampled_from(["a", "A", "a-2", "../a", "a 2"])))
def test_slugs_are_distinct_and_plain(texts):
    made = slugs(texts)
    assert len(set(made)) == len(texts)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", slug) for slug in made)


def test_clipping_says_how_much_is_left_out():
    assert clipped("λ" * 400) == "λ" * 400
    assert clipped("a" * 1500) == "a" * 400 + "… (1,100 more characters)"
    assert clipped("中" * 60) == "中" * 50 + "… (10 more characters)"
