import pytest

from verify.report.formulas import is_harmless, terms


@pytest.mark.parametrize(
    "latex",
    [
        r"\input{other}",
        r"\def\a{\a}\a",
        "^^5cinput",
        r"x$ text $y",
        "x % y",
        r"\frac{a}{b",
        r"a}{",
        r"\left( a",
        r"{\left( a} \right)",
        r"a \\ b & c",
        r"\href{a}{b}",
        "λ",
        "a\n\nb",
        "",
        "{" * 40 + "}" * 40,
        r"\sqrt{" + "x + " * 400 + "x}",
    ],
)
def test_what_is_not_plain_mathematics_is_shown_as_text(latex):
    assert not is_harmless(latex)


def test_a_formula_is_cut_only_outside_brackets():
    latex = r"-a + \frac{b + c}{d}\left(e - f\right) - (g + h)"
    assert is_harmless(latex)
    assert terms(latex) == ["-a ", r"+ \frac{b + c}{d}\left(e - f\right) ", "- (g + h)"]


def test_a_formula_with_another_command_reaches_neither_report(results, rendered):
    results["inequalities"][0]["bound"] = {"latex": r"\input{other}", "text": "plainwording"}
    files = rendered(results)
    for name in ("report.tex", "report.html"):
        assert "{other}" not in files[name]
        assert "plainwording" in files[name]


def test_text_inside_a_formula_is_no_markup(results, rendered):
    results["inequalities"][0]["bound"]["latex"] = r"\text{<u>a</u>} < b"
    page = rendered(results)["report.html"]
    assert "<u>" not in page
    assert "&lt;u&gt;" in page
