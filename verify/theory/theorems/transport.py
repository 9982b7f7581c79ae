"""Rows that moved: the measures are compared by a pairing π of their rows, and by total variation only beyond it."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Le, Symbol

from verify.theory.derivation import Lemma, Outline
from verify.theory.lemmas import SMOOTH, along, measure_and_lambda, reproducing, space_norm
from verify.theory.moves import Root, Substitute
from verify.theory.scalars import Leg, Scalar, legs, scalar
from verify.theory.settings import INTERCEPT, POINTWISE, TRANSPORT, Setting
from verify.theory.theorems.rkhs import last_leg
from verify.theory.theorems.total import by_convexity, by_smoothness
from verify.trusted.logic.axioms import CO_COERCIVE, LIPSCHITZ, MONOTONE, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Premise
from verify.trusted.logic.symbols import lam_max, lip, move_x, move_x_rms, move_y, move_y_rms, smooth, unpaired

# The rows move at the larger λ. The kernel changes where it does in total.py and in rkhs.py.
_BEFORE_KERNEL = {"lam": ("lambda",), "rows": ("P",)}
AT_ANY_INPUT = legs({**_BEFORE_KERNEL, "kernel": ("K",)}, if_lambda_falls=("kernel", "rows", "lam"))
IN_ONE_SPACE = legs({**_BEFORE_KERNEL, "last": ("K",)}, if_lambda_falls=("rows", "lam", "last"))
# By how much the move of a pair can change the argument of the loss, in the mean.
xi = Symbol("xi", nonnegative=True)


def moved_rows(setting: Setting, leg: Leg, loss: str) -> Lemma:
    scalars = (
        space_norm(leg),
        scalar("mean_norm", "F", r"(\|f\|_H+\|f'\|_H)/2", leg),
        scalar("paired", "b", r"\int\bigl(h'(z')e(x')-h(z)e(x)\bigr)\,d\pi", leg, signed=True),
        scalar("left_over", "a", r"\mathrm{E}_{P'}[h'e]-\mathrm{E}_P[he]-b_{P}", leg, signed=True),
    )
    norm, mean_norm, paired, left_over = (each.symbol for each in scalars)
    if loss == "smooth":
        drift = Scalar(xi, r"\xi", r"\|F_{P}\,d+|y-y'|\|_{L_2(\pi)}", "rms_drift", leg)
        most, moves = lip * move_x * norm + smooth * xi**2 / 4, mean_norm * move_x_rms + move_y_rms
        pairs = Premise("rows-paired", paired <= most, (CO_COERCIVE, LIPSCHITZ), needs=(SMOOTH,))
    else:
        drift = Scalar(xi, r"\xi", r"\|F_{P}\,d+|y-y'|\|_{L_1(\pi)}", "mean_drift", leg)
        most, moves = 2 * lip * xi, mean_norm * move_x + move_y
        pairs = Premise("rows-paired", paired <= most, (MONOTONE, LIPSCHITZ))
    premises = (
        Premise("rows-energy", Le(2 * lam_max * norm**2, left_over + paired), (REPRESENTER, REPRODUCING)),
        Premise("rows-unpaired", left_over <= lip * unpaired * norm, (MONOTONE, LIPSCHITZ, REPRODUCING)),
        pairs,
        Premise("rows-moves", xi <= moves, (TRIANGLE,)),
        Premise("rows-size", mean_norm <= lip * setting.radius / (2 * lam_max), (REPRESENTER, LIPSCHITZ, TRIANGLE)),
    )
    steps = (
        Substitute("rows-quadratic", ("rows-energy", "rows-unpaired", "rows-paired")),
        Root("rows-root", ("rows-quadratic",), norm),
        Substitute("rows-drift", ("rows-moves", "rows-size")),
        Substitute("rows-norm", ("rows-root", "rows-drift")),
    )
    return Lemma((*scalars, drift), premises, steps) + reproducing(setting, leg)


def outlines(loss: str) -> Iterator[Outline]:
    finish = by_smoothness if loss == "smooth" else by_convexity
    for quantity, like in (("rkhs", TRANSPORT), ("sup", POINTWISE), ("spread", INTERCEPT)):
        setting = replace(TRANSPORT, requires=like.requires, radius=like.radius)
        path, kernel = (IN_ONE_SPACE, last_leg) if quantity == "rkhs" else (AT_ANY_INPUT, finish)
        proof = measure_and_lambda(setting, path[0]) + moved_rows(setting, path[1], loss) + kernel(setting)
        name = loss if quantity == "rkhs" else f"{loss}-{quantity}"
        counterpart = f"rows that moved, with {'a smooth' if loss == 'smooth' else 'any Lipschitz'} loss"
        yield Outline(name, setting, quantity, counterpart, proof + along(setting, quantity, *path))


OUTLINES = (*outlines("smooth"), *outlines("lipschitz"))
