"""Every file of proofs/, by its name."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

from verify.files import json_bytes
from verify.model.loss import written_constants
from verify.notation.macros import with_defaults
from verify.notation.typeset import text
from verify.proofs import cases_tex, coq, exposition, smtlib
from verify.proofs.chapters import chapters, cited, definitions, labels
from verify.proofs.losses import families, loss_entries, profile
from verify.proofs.sharpness import TERMS, replay_suite, sharpness, studies
from verify.proofs.tex import bibliography, written
from verify.theory import generalization
from verify.theory.catalogue import theorem_named
from verify.theory.constants import entry
from verify.theory.derivation import Theorem
from verify.theory.given import read_given
from verify.theory.published import CITATION, QUOTED, gaussian_table
from verify.theory.settings import SETTINGS
from verify.trusted.logic.axioms import AXIOMS

MAIN = "proofs.tex"
TRACE = "trace.tex"
_BIBLIOGRAPHY = "references.bib"
_GENERALIZATION = "generalization.tex"


@cache
def sources(theorem: str | None = None) -> Mapping[str, bytes]:
    if theorem is not None:
        return _alone(theorem)
    new = {each: [step for step in each.steps if labels()[step].theorem is each] for each in chapters()}
    widths = {ratio: [f"{float(each.lower):.3f}" for each in row] for ratio, row in gaussian_table().items()}
    texts = {
        MAIN: written("proofs", chapters=chapters(), settings=SETTINGS, lemmas=exposition.LEMMAS[1:]),
        TRACE: written("trace", new_steps=new, labels=labels(), cited=cited, definitions=definitions),
        _BIBLIOGRAPHY: bibliography(),
        **exposition.files(chapters()),
        _GENERALIZATION: _generalization(),
        "losses.tex": with_defaults(written("losses", losses=families(), constants=written_constants, profile=profile)),
        "sharpness.tex": with_defaults(_sharpness()),
        "sharpness.toml": replay_suite(),
        "published.tex": with_defaults(written("published", quoted=QUOTED, citation=CITATION, widths=widths)),
        coq.STATEMENTS: coq.statements_source(),
        **dict(smtlib.files()),
    }
    files = {name: content.encode("ascii") for name, content in texts.items()}
    return MappingProxyType({"constants.json": json_bytes(_constants()), **files})


def _alone(name: str) -> Mapping[str, bytes]:
    """One theorem with all that it needs, and a document `name`.tex that holds nothing else."""
    needed = [*exposition.theorems_before(theorem_named(name)), theorem_named(name)]
    texts = {
        f"{name}.tex": written("alone", theorems=needed, generalizes=name == generalization.THEOREM),
        _BIBLIOGRAPHY: bibliography(),
    }
    if name == generalization.THEOREM:
        texts[_GENERALIZATION] = _generalization()
    return {path: text.encode("ascii") for path, text in (texts | exposition.files(needed)).items()}


def _generalization() -> str:
    beta = generalization.stability().statement.rhs
    return with_defaults(written("generalization", theorem=generalization.THEOREM, beta=beta, gap=generalization.GAP))


def _sharpness() -> str:
    cases = {"studies": studies(), "case_numbers": {each.case.name: i for i, each in enumerate(studies(), 1)}}
    table = {"chapters": chapters(), "terms": TERMS, "sharpness": sharpness}
    return written("sharpness", tex=cases_tex, **cases, **table)


def _constants() -> dict[str, Any]:
    return {
        "format": 1,
        "theorems": list(map(_theorem, chapters())),
        "losses": loss_entries(),
        "axioms": [{"name": axiom.name, "text": axiom.text} for axiom in AXIOMS],
    }


def _theorem(theorem: Theorem) -> dict[str, Any]:
    steps = [
        {
            "label": str(labels()[step]),
            "statement": text(step.statement),
            **(
                {"rests_on": [axiom.name for axiom in step.axioms]}
                if not step.uses
                else {"from": [str(labels()[used]) for used in step.uses], "smt": smtlib.step_file(step)}
            ),
        }
        for step in theorem.steps
    ]
    stated = entry(theorem, read_given(None, {}))
    del stated["not_applicable"]
    sharp = {
        term: {key: value for key, value in vars(known).items() if value is not None}
        for term, known in sharpness(theorem).items()
    }
    return {**stated, "number": chapters()[theorem], "sharpness": sharp, "steps": steps}
