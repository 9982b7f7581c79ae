"""The proofs as people read them. A template tells the argument, and takes each bound in it from a checked step."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import sympy

from verify.notation import macros, typeset
from verify.notation.meanings import MEANINGS
from verify.notation.words import with_and
from verify.proofs.tex import has_template, written
from verify.theory.catalogue import theorem_named
from verify.theory.derivation import Theorem
from verify.theory.published import BETWEEN_REGIONS
from verify.theory.scalars import Scalar
from verify.theory.settings import INTERCEPT, LOCALIZED, PAIRWISE, POINTWISE, TRANSPORT, Setting

# In the order of reading. A pairwise one with no template of its own has that of its pointwise twin.
LEMMAS = (
    *("setting", "representer", "one-kernel", "two-kernels"),
    *("pairwise-setting", "pairwise-representer", "pairwise-means", "pairwise-one-kernel", "pairwise-two-kernels"),
    *("intercept-setting", "intercept-one-kernel", "intercept-two-kernels", "transport-setting", "transport-rows"),
    "localized-setting",
)
_WITH_LEMMAS = (PAIRWISE, INTERCEPT, TRANSPORT)
# By the kind of a scalar. A reader knows ‖e‖∞ without looking it up.
_READABLE = {
    "sup": r"\|e\|_{\infty}",
    "half_spread": "s",
    **{"mean_norm": "F", "mean_drift": r"\xi_1", "rms_drift": r"\xi_2"},
    "norm": r"\|e\|_{H_1}",
    "lp": r"\|e\|_{L_p(P_1^X)}",
    "coupling": r"\mathrm{E}[ue]",
    "embedded": "w",
    "slope_change": "U",
    "mean_slope": "V",
    "size_sup": r"\|f_2\|_{\infty}",
}
_IN_A_REGION = {
    "kappa": r"$\kappa_b^2$ is the supremum of $K_{1,b}(x,x)$ and $K_{2,b}(x,x)$",
    "lam_max": r"$\lambda_{+,b}=\max(\lambda_{1,b},\lambda_{2,b})$",
    "lp": MEANINGS["lp"],
    "delta_p": r"$\delta_{p,b}$ is the norm of $K_{1,b}-K_{2,b}$ in $L_p(P_{1,b}^X\otimes P_{1,b}^X)$",
}


def _statements(*theorems: Theorem) -> dict[str, sympy.Basic]:
    """Of the checked steps that a template may quote, by name."""
    return {step.name: step.statement for theorem in theorems for step in theorem.steps}


def _context(setting: Setting, steps: Mapping[str, sympy.Basic], labelled: str, **names: str) -> dict[str, object]:
    def step(what: str | sympy.Basic, in_region: bool = False) -> str:
        formula = steps[what] if isinstance(what, str) else what
        scalars = {each.name: _READABLE.get(each.kind, each.latex) for each in formula.atoms(Scalar)}
        return typeset.latex(formula, scalars | (typeset.REGIONAL_LATEX if in_region else names))

    return {
        "steps": steps,
        "step": step,
        "pairs": setting == PAIRWISE,
        "size": r"\operatorname{osc}(f_1-f_*)" if setting == INTERCEPT else r"\|f_1-f_*\|_\infty",
        "radius": typeset.latex(setting.radius),
        "between_regions": BETWEEN_REGIONS,
        "lemma": lambda name: rf"Lemma~\ref{{verify:lemma:{setting.prefix}{name}}}",
        "label": lambda name: rf"\label{{verify:{labelled}:{name}}}",
        "eq": lambda name, lemma=None: rf"\eqref{{verify:{setting.prefix + lemma if lemma else labelled}:{name}}}",
    }


@cache
def lemma(name: str) -> str:
    """With its proof, and printed only the first time that a document meets it."""
    setting = next((each for each in _WITH_LEMMAS if name.startswith(each.prefix)), POINTWISE)
    stem = setting.prefix + "total-" * (setting in (POINTWISE, PAIRWISE))
    names = {"lam_max": r"\lambda"} if name.endswith(("two-kernels", "rows")) else {}
    smooth, kinked = (theorem_named(stem + loss) for loss in ("smooth", "lipschitz"))
    context = _context(setting, _statements(kinked, smooth), name, **names)
    template = name if has_template(f"lemmas/{name}") else name.removeprefix(setting.prefix)
    text = written(f"lemmas/{template}", name=name, lipschitz=_statements(kinked), **context)
    return f"\\verifyonce{{{name}}}{{\\verifyenvironments\n{_loose(text)}}}%\n"


def lemmas_of(theorem: Theorem) -> list[str]:
    """All that must stand before the theorem."""
    needed = {"setting", f"{theorem.setting.prefix}setting", *["intercept-setting"] * (theorem.setting == TRANSPORT)}
    pending = [body(theorem), *map(lemma, needed & set(LEMMAS))]
    while pending:
        new = set(re.findall(r"\\ref\{verify:lemma:([a-z-]+)\}", pending.pop())) - needed
        needed |= new
        pending += map(lemma, new)
    return [name for name in LEMMAS if name in needed]


def theorems_before(theorem: Theorem) -> list[Theorem]:
    """Those that its proof cites."""
    return [theorem_named(name) for name in dict.fromkeys(re.findall(r"\\verifyref\{([a-z-]+)\}", body(theorem)))]


def statement(theorem: Theorem) -> str:
    bound, definitions = theorem.abbreviated
    used = {theorem.quantity, *(symbol.name for symbol in theorem.bound.free_symbols)}
    used |= {symbol.name for each in theorem.conditions if not each.is_Equality for symbol in each.free_symbols}
    meanings = [meaning for name, meaning in MEANINGS.items() if name in used]
    if theorem.setting == LOCALIZED:
        meanings = [meaning for name, meaning in _IN_A_REGION.items() if name in used]
    return _loose(written("statement", theorem=theorem, bound=bound, where=definitions, meanings=meanings))


@cache
def body(theorem: Theorem) -> str:
    """Theorems that differ only in their setting, or that are all on rows that moved, share a template."""
    name = theorem.id.removeprefix(theorem.setting.prefix)
    choices = (theorem.id, theorem.setting.name, name, f"total-{name}")
    template = next(each for each in choices if has_template(f"bodies/{each}"))
    setting = theorem.setting if theorem.setting in _WITH_LEMMAS else POINTWISE
    context = _context(setting, _statements(theorem), theorem.id)
    return _loose(written(f"bodies/{template}", theorem=theorem, **context))


def _loose(text: str) -> str:
    """In a narrow column a loose line is better than one that sticks out."""
    return f"\\begingroup\\emergencystretch=4em\\relax\n{text.strip()}\\endgroup%\n"


def whole(theorem: Theorem) -> str:
    """The lemmas, the theorem and its proof, for a document that has nothing else of ours."""
    parts = [
        *map(lemma, lemmas_of(theorem)),
        f"\\begin{{\\verifytheorem}}\\label{{verify:{theorem.id}}}\n{statement(theorem)}\\end{{\\verifytheorem}}\n",
        f"\\begin{{\\verifyproof}}\n{body(theorem)}\\end{{\\verifyproof}}\n",
    ]
    return "".join(parts)


def files(theorems: Iterable[Theorem]) -> dict[str, str]:
    opening = "% Written by `verify proofs`. It needs "
    package = f"{macros.PACKAGE}.sty"
    texts = {package: macros.package()}
    for theorem in theorems:
        lemmas = {f"lemmas/{name}.tex": f"{opening}{package}.\n{lemma(name)}" for name in lemmas_of(theorem)}
        cited = [f"theorems/{each.id}.tex" for each in theorems_before(theorem)]
        needs, before = with_and(["amsmath", "amssymb", *cited]), ", ".join([*lemmas, *cited])
        texts |= lemmas | {
            f"statements/{theorem.id}.tex": f"{opening}{package}.\n{statement(theorem)}",
            f"bodies/{theorem.id}.tex": f"{opening}{package}, and before it {before}.\n{body(theorem)}",
            f"theorems/{theorem.id}.tex": macros.with_defaults(f"{opening}{needs}.\n{whole(theorem)}"),
        }
    return texts
