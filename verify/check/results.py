"""Deciding every verdict of a results.json again, from the problems, coefficients and witnesses that it holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field

from verify.check.evidence import Evidence, LocalizedEvidence, Replay, StoredMinimizer, read_point
from verify.check.faults import require_borne_out
from verify.check.migration import Known, vocabulary
from verify.floats import reproducible_floats
from verify.model.claim import Claim
from verify.model.shorthand import write_shorthand
from verify.schema import Enclosure as StatedEnclosure
from verify.schema import ExactText, parse, validated
from verify.theory.inequalities import best_bound, check_claim_names, describe, describe_published, inequalities_with
from verify.trusted import limits
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.enclosures.localized import LocalizedPair
from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.numbers.balls import Indeterminate
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.verdicts.inequality import Inequality
from verify.trusted.verdicts.judge import Judgement
from verify.trusted.verdicts.record import Record, radii_of, record_of, unsupported
from verify.trusted.verdicts.verdict import Verdict, decide

# Another version of this package or of Arb rounds differently, and must still bear the file out.
_SECOND_LOOK_BITS = 64
_PROSE = ("name", "series", "notes", "remarks", "curve", "evidence", "problems")
_SETTING = ("loss", "pairwise", "intercept", "caveats", "features", "problems", "regions", "changes")
_OF_A_FAILURE = {"name", "series", "notes", *_SETTING, "error", "checks"}
_OF_AN_UNTRIED_CHECK = {"inequality", "kind", "quantity", "verdict", "reason"}


class _Point(BaseModel):
    x: list[ExactText]
    first: StatedEnclosure
    second: StatedEnclosure
    movement: StatedEnclosure


class _Solved(BaseModel):
    digits: Annotated[int, Field(strict=True, ge=1, le=32 * limits.DIGITS)]
    radii: tuple[ExactText, ExactText]
    sizes: list[StatedEnclosure]  # none for an unbounded kernel
    witness: list[ExactText] | None
    points: list[_Point] = []


class _Archive(BaseModel):
    data: list[dict[str, Any]]
    minimizers: list[StoredMinimizer]
    within_regions: list[dict[str, Any]] = []
    sha256: str


def has_evidence(document: Record) -> bool:
    """Raises InputError unless the document has the form of results."""
    parse(document, any_verdict=True)
    return "minimizers" in document or any("evidence" in record for record in document["experiments"])


def summary_of(records: Sequence[Record]) -> Record:
    verdicts = Counter(check["verdict"] for record in records for check in record["checks"])
    return {
        "experiments": len(records),
        "verdicts": {verdict.value: verdicts[verdict.value] for verdict in Verdict},
        "short_of_digits": sum(not record["reached"] and "error" not in record for record in records),
        "failed": sum("error" in record for record in records),
    }


def description_of(pair: Pair) -> Record:
    """The two problems in brief, as the report shows them."""

    def brief(problem: FrozenProblem) -> Record:
        noise, kernel = problem.measure.noise, write_shorthand(problem.kernel.brief())
        rows, lam = len(problem.measure.x), exact_text(problem.lam)
        return {"rows": rows, "noise": noise and write_shorthand(noise.spec()), "lambda": lam, "kernel": kernel}

    first = pair.first
    setting: Record = {"loss": write_shorthand(first.loss.spec()), "pairwise": first.pairwise}
    solved: Sequence[FrozenProblem] = pair.problems
    if isinstance(pair, LocalizedPair):
        solved = [*pair.local[0], *pair.local[1]]
        setting["regions"] = [
            [{"where": str(region.box), **brief(problem)} for region, problem in zip(regions, local, strict=True)]
            for regions, local in zip(pair.regions, pair.local, strict=True)
        ]
    if caveats := [caveat for problem in solved for caveat in problem.kernel.caveats]:
        setting["caveats"] = list(dict.fromkeys(caveats))
    if first.intercept:
        setting["intercept"] = True
    return {**setting, "features": first.space.dimension, "problems": list(map(brief, pair.problems))}


def check_results(document: Record, advance: Callable[[], None] = lambda: None) -> None:
    """Of a document that `has_evidence`. Raises NotBorneOut if it is false or was edited."""
    archive, claims, known = validated(_Archive, document), _claims(document), vocabulary(document)
    replay = Replay(archive.data, archive.minimizers)
    inequalities = [each for each in inequalities_with(claims) if known(each.id)]
    faults = [*_statement_faults(document, archive, claims, known)]
    faults += unsupported(document.get("summary"), summary_of(document["experiments"]), "summary")
    for record in document["experiments"]:
        with reproducible_floats():
            found = _faults(record, replay, inequalities, document["digits"], known)
        faults += [f"experiment {quoted(record['name'])}: {fault}" for fault in found]
        advance()
    require_borne_out("the results are", faults, document)


def _claims(document: Record) -> list[Claim]:
    claims = []
    for entry in document["inequalities"]:
        if entry["kind"] == "claim":
            with located(f"claim {quoted(entry['id'])}"):
                when = next((hypothesis["text"] for hypothesis in entry["hypotheses"]), None)
                claims.append(Claim(entry["id"], entry["quantity"], entry["bound"]["text"], when))
    check_claim_names(claims)
    return claims


def _statement_faults(document: Record, archive: _Archive, claims: Sequence[Claim], known: Known) -> Iterator[str]:
    """The LaTeX counts as well, since that is what a report shows."""
    derived = {entry["id"]: {key: entry[key] for key in filter(known, entry)} for entry in describe(claims)}
    for entry in (*document["inequalities"], *archive.within_regions):
        if derived.get(str(entry.get("id")), {}) | {"source": entry.get("source")} != entry:
            yield f"inequalities: {quoted(entry.get('id'))} is not the bound that is derived under that name"
    if document.get("published") and document["published"]["table"] != describe_published()["table"]:
        yield "published: its table is not the one that is computed"


def _faults(record: Record, replay: Replay, inequalities: Sequence[Inequality], asked: int, known: Known) -> list[str]:
    if "error" in record:
        tried = any(
            c["verdict"] != Verdict.UNDECIDED.value or c.keys() - _OF_AN_UNTRIED_CHECK for c in record["checks"]
        )
        numbers = any(record[key] for key in record.keys() - _OF_A_FAILURE)
        return ["it failed, and yet states findings"] if tried or numbers or not record["error"] else []

    def look(more_bits: int) -> list[str]:
        if "regions" in record:
            regions = replay.localized(validated(LocalizedEvidence, record.get("evidence"), "evidence"), more_bits)
            local = Judgement(inequalities, regions, asked, solved.digits)
            return list(_against(record, solved, local, record_of(local), known))
        enclosure = replay.enclosure(validated(Evidence, record.get("evidence"), "evidence"), more_bits)
        if more_bits and "sup" in record.get("quantities", {}):
            enclosure = _narrowed(enclosure, solved.witness, Interval.read(record["quantities"]["sup"]))
        judgement = Judgement(inequalities, enclosure, asked, solved.digits)
        at = Points(read_point(enclosure.pair.first, point.x, "points") for point in solved.points)
        findings = {**record_of(judgement, at), "best": best_bound(judgement)}
        return list(_against(record, solved, judgement, findings, known))

    try:
        solved = validated(_Solved, record)
        if solved.digits < asked:
            return [f"digits: it used {solved.digits:,}, fewer than the {asked:,} asked for"]
        return faults if (faults := look(0)) and look(_SECOND_LOOK_BITS) else []
    except InputError as error:
        return [str(error)]
    except Indeterminate:
        return ["its coefficients certify no finite radius"]


def _narrowed(enclosure: Enclosure, witness: list[str] | None, sup: Interval) -> Enclosure:
    if witness is not None and enclosure.takes_hints:
        enclosure = enclosure.at(read_point(enclosure.pair.first, witness, "witness"))
    if enclosure.sup.value.lower in sup and enclosure.sup.value.upper not in sup and enclosure.error <= sup.width:
        return enclosure.searched(limits.SEARCH_BUDGET, lambda value: value.upper in sup or value.lower not in sup)
    return enclosure


def _against(record: Record, solved: _Solved, judgement: Judgement, findings: Record, known: Known) -> Iterator[str]:
    enclosure, description = judgement.enclosure, description_of(judgement.enclosure.pair)
    problems = description.pop("problems")
    proved = {**description, "changes": enclosure.pair.changes, **findings}
    for part in (proved, *proved.get("links", ())):
        for key in part.keys() & {"symbols", "quantities"}:
            part[key] = {name: value for name, value in part[key].items() if known(name)}
    yield from unsupported({key: value for key, value in record.items() if key not in _PROSE}, proved)
    stated = [{key: problem.get(key) for key in problems[0]} for problem in record["problems"]]
    yield from unsupported(stated, problems, "problems")
    for i, (radius, certified) in enumerate(zip(solved.radii, radii_of(judgement), strict=True)):
        if exact(radius, limits.NUMBER_LENGTH * 32) < certified:
            yield f"radii[{i}]: the coefficients certify only {proved['radii'][i]}"
    # A wider side is still true, but may no longer show its verdict, nor hold its witness to it.
    for i, check in enumerate(record["checks"]):
        if check.get("lhs") and check.get("rhs") and check["verdict"] != Verdict.UNDECIDED.value:
            shown = decide(Interval.read(check["lhs"]), Interval.read(check["rhs"]), judgement.agreeing_digits)
            if shown.value != check["verdict"]:
                yield f"checks[{i}]: lhs and rhs do not bear out the verdict {check['verdict']}"
    for check in ({"witness": solved.witness, "lhs": record.get("quantities", {}).get("sup")}, *record["checks"]):
        if check.get("witness") is not None and check.get("lhs"):
            witness = read_point(enclosure.pair.first, check["witness"], "witness")
            if enclosure.height_at(witness).lower < Interval.read(check["lhs"]).lower:
                yield "witness: the difference there is less than the lower end of sup"
