"""What the report says."""

import copy
import csv
import html
import io
import math
import re
from decimal import Decimal

import pytest

from verify.report import plots, survey
from verify.trusted.errors import InputError

TITLE = r"[1] 5% of a_b & \foo{x} λ <script>"


def visible(files):
    return html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", "", files["report.html"]))


def macros(files):
    pairs = re.findall(r"(?m)^\\verifydefine\{(.*?)\}\{(.*)\}$", files["macros.tex"])
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def table(files, prefix):
    (text,) = (text for name, text in files.items() if name.startswith(prefix) and name.endswith(".csv"))
    return list(csv.DictReader(io.StringIO(text)))


def test_failures_come_first_with_witness_and_reason(results, rendered):
    text = visible(rendered(results)).partition("1 check violated; 1 check undecided.")[2]
    first = text.partition("What is trusted")[0]
    assert "Violated: *too_small$ #1 on reaches-the-bound" in first
    assert "x = (0)" in first
    assert "divides by zero" in first
    assert text.index("reaches-the-bound", text.index("The experiments")) < text.index(
        TITLE, text.index("The experiments")
    )


def test_counts_come_from_the_checks_and_not_from_the_summary(results, rendered):
    results["summary"]["verdicts"]["violated"] = 0
    values = macros(rendered(results))
    assert (values["experiments"], values["violated"], values["too-small-1/violated"]) == ("4", "1", "1")


def test_only_a_clean_run_is_called_clean(results, rendered):
    del results["experiments"][3]
    assert "Every inequality holds" in visible(rendered(results))
    results["experiments"][0]["reached"] = False
    assert "1 experiment short of digits." in visible(rendered(results))
    results["experiments"] = [{**results["experiments"][1], "checks": []}]
    assert "No inequality applies" in visible(rendered(results))


def test_a_failed_experiment_needs_few_keys(results, rendered):
    kept = {key: results["experiments"][0][key] for key in ("name", "series", "loss", "features", "problems")}
    check = {"inequality": "risk", "verdict": "undecided", "reason": "the experiment failed"}
    results["experiments"] = [{**kept, "error": "out of memory", "reached": False, "symbols": {}, "checks": [check]}]
    text = visible(rendered(results))
    assert "1 check undecided; 1 experiment failed." in text
    assert "out of memory" in text


def test_macros_hold_the_numbers_of_the_case_that_reaches_the_bound(results, rendered):
    values = macros(rendered(results))
    # One point and the Huber loss's straight part: f = 1/(2λ), so it moves from 5 to 2.5.
    lower, upper = (Decimal(values[f"reaches-the-bound/sup-{end}"]) for end in ("lower", "upper"))
    assert Decimal("2.499") <= lower <= Decimal("2.5") <= upper <= Decimal("2.501")
    assert values["reaches-the-bound/best-lambda"] == "2.5"
    assert values["total-smooth/greatest-ratio-upper"] == "1"


def test_the_range_of_ratios_is_rounded_outward(results, rendered):
    del results["experiments"][3]
    for experiment, ratio in zip(
        results["experiments"], (["0.12349", "0.2"], ["0", "0.5"], ["0.3", "0.70001"]), strict=True
    ):
        next(check for check in experiment["checks"] if check["inequality"] == "risk")["ratio"] = ratio
    values = macros(rendered(results))
    keys = ("ratios", "least-ratio", "greatest-ratio-lower", "greatest-ratio-upper")
    assert [values[f"risk/{key}"] for key in keys] == ["2", "0.1234", "0.3", "0.7001"]


def test_the_comparison_with_a_published_bound_claims_only_what_holds(results, rendered):
    results["inequalities"].append({**results["inequalities"][0], "id": "published-sup", "kind": "quoted"})
    for experiment, right in zip(results["experiments"], ("10", "6", "2", None), strict=True):
        own = {"inequality": "total-lipschitz", "verdict": "confirmed", "lhs": ["0", "0"], "rhs": ["3", "3"]}
        experiment["checks"] = [own, {**own, "inequality": "published-sup", "rhs": [right] * 2}] if right else []
    row = {"ratio": "2", "delta": ["0.47247", "0.47248"], "term": ["0.92359", "0.92361"]}
    results["published"] = {"citation": "A & B (2022)", "table": [row]}
    files = rendered(results)
    values = macros(files)
    assert (values["published-sup/least-factor"], values["published-sup/greatest-factor"]) == ("0.6666", "3.334")
    assert "In 2 of the 3 experiments" in visible(files)
    assert (values["widths-2/term-lower"], values["widths-2/term-upper"]) == ("0.9235", "0.9237")
    assert "A & B (2022)" in visible(files)


def test_remarks_and_notes_are_shown(results, rendered):
    results["experiments"][1] |= {
        "remarks": ["δ is only known from above."],
        "notes": ["Column <b>größe</b> is unused."],
    }
    text = visible(rendered(results))
    assert "δ is only known from above." in text
    assert "Column <b>größe</b> is unused." in text


def test_a_users_text_stays_text(results, rendered):
    files = rendered(results)
    assert TITLE in visible(files)
    assert not re.search(r"<script|<link|https?:|src=\"(?!data:)", files["report.html"])
    assert "<mfrac>" in files["report.html"]
    assert all(re.fullmatch(r"(figures/|fragments/)?[a-z0-9-]+\.[a-z]+", name) for name in files)
    assert table(files, "figures/ratios")[0]["experiment"] == "'" + results["experiments"][0]["name"]


def test_fragments_are_bare(results, rendered):
    fragments = [text for name, text in rendered(results).items() if name.startswith("fragments/")]
    assert len(fragments) == 9 + 5 + 4
    assert not re.search(
        r"\\(documentclass|usepackage|caption|typed|textcolor|begin\{(table|figure))", "".join(fragments)
    )


def test_a_sweep_of_widths_is_drawn_against_delta(results, rendered, undrawn):
    rows = table(rendered(results), "figures/sweep")
    deltas = [(1 - q) * q ** (q / (1 - q)) for q in (1.001**-2, 1.01**-2, 1.1**-2)]
    assert [float(row["delta"]) for row in rows] == pytest.approx(deltas)
    ((label, xs, lower, upper, bounds, guides),) = undrawn["sweep"]
    assert (label, guides) == ("δ", True)
    assert xs == pytest.approx([math.log10(delta) for delta in deltas])
    assert set(dict(bounds)) == {"total-smooth", "total-lipschitz"}
    assert all(a <= b < c for a, b, c in zip(lower, upper, dict(bounds)["total-smooth"], strict=True))


@pytest.mark.parametrize("column", ["tv", "lambda_gap", "lam_max"])
def test_a_sweep_is_drawn_against_what_varies(results, rendered, column):
    for experiment, value, lam in zip(
        results["experiments"], ("0.3", "0.001", "0.02"), ("0.4", "0.101", "0.12"), strict=False
    ):
        experiment["symbols"]["delta"] = ["0.5", "0.5"]
        if column == "lambda_gap":
            experiment["problems"][1]["lambda"] = lam
        else:
            experiment["symbols"][column] = [value, value]
    assert [float(row[column]) for row in table(rendered(results), "figures/sweep")] == [0.001, 0.02, 0.3]


def test_the_band_holds_the_second_minimizer(results, rendered):
    rows = table(rendered(results), "figures/curve-reaches")
    for row in rows:
        x, first, second, lower, upper = map(float, row.values())
        assert first == pytest.approx(5 * math.exp(-x * x), rel=1e-4)
        assert (lower, upper) == pytest.approx((first - 2.5, first + 2.5))
        assert lower <= second <= upper
    assert len(rows) > 100


@pytest.mark.slow
def test_a_large_suite_is_cut_and_says_so_and_keeps_its_failures(results, rendered, undrawn):
    *swept, failing = results["experiments"]
    many = [{**copy.copy(e), "name": f"e{i}", "series": {"name": f"s{i // 3}"}} for i, e in enumerate(swept * 60)]
    results["experiments"] = [*many, *({**failing, "name": f"bad{i}"} for i in range(60))]
    files = rendered(results)
    text = visible(files)
    assert f"Only {survey.MOST_EXPERIMENTS} of the 240 experiments" in text
    assert f"{plots.MOST_SWEEPS} of the 60 sweeps" in text
    assert "Only 100 of the 120 entries" in text
    assert len(undrawn["sweep"]) == plots.MOST_SWEEPS
    assert "bad59/sup-lower" in macros(files)
    assert macros(files)["violated"] == "60"


def test_the_symbols_of_fragments_are_macros_but_a_users_letters_stay(results, rendered):
    results["experiments"][1] |= {"remarks": ["δ is rough, as K₁ ≠ K₂."], "notes": ["Column λ is unused."]}
    files = rendered(results)
    for name in ("theorem-total-smooth", "table-symbols", "table-movement"):
        body = re.sub(r"(?m)^(%|\\providecommand).*\n", "", files[f"fragments/{name}.tex"])
        assert not re.search(r"\\(kappa|delta|lambda_)|\|L|for K", body), name
    assert r"$\symdelta$ is rough, as ${\symK}_1$" in files["fragments/table-checks.tex"]
    assert r"Column {$\lambda$} is unused" in files["fragments/table-checks.tex"]


def test_a_statement_takes_the_abbreviated_bound(results, rendered):
    rho = {"rho": {"text": "kappa", "latex": r"\kappa"}}
    results["inequalities"][0]["abbreviated"] = {"bound": {"text": "7*rho", "latex": r"7\,\rho"}, "constants": rho}
    fragment = rendered(results)[f"fragments/theorem-{results['inequalities'][0]['id']}.tex"]
    assert (r"7\,\symrho$" in fragment, r"\symrho$\mbox{${}={}$}" in fragment) == (True, True)


def test_rows_and_curves_can_be_chosen_and_the_outcome_still_counts_all(results, rendered, undrawn):
    series = results["experiments"][0]["series"]["name"]
    files = rendered(results, [series], ["*-smooth"])
    assert [name for name, _ in undrawn["sweep"][0][4]] == ["total-smooth"]
    assert "reaches" not in files["fragments/table-movement.tex"]
    assert "lipschitz" not in files["fragments/table-verdicts.tex"]
    assert macros(files)["violated"] == "1"
    assert "Only 3 of the 4 experiments" in visible(files)
    with pytest.raises(InputError, match="did you mean 'total-smooth'"):
        rendered(results, [], ["total-smoth"])
