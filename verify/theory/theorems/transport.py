"""Rows that moved: the measures are compared by a pairing π of their rows, and by total variation only beyond it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sympy import Le

from verify.theory.derivation import Theorem
from verify.theory.lemmas import SMOOTH, along, in_size, one_kernel, space_norm
from verify.theory.moves import premise, root, substituted
from verify.theory.scalars import Leg, Scalar, legs, scalar
from verify.theory.settings import INTERCEPT, POINTWISE, TRANSPORT, Setting
from verify.theory.theorems.rkhs import last_leg
from verify.theory.theorems.total import by_convexity, by_smoothness
from verify.trusted.logic.axioms import CO_COERCIVE, LIPSCHITZ, MONOTONE, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Fact
from verify.trusted.logic.symbols import lam_max, lip, move_x, move_x_rms, move_y, move_y_rms, smooth, unpaired

# The rows move at the larger λ. The kernel changes where it does in total.py and in rkhs.py.
_BEFORE_KERNEL = {"lam": ("lambda",), "rows": ("P",)}
AT_ANY_INPUT = legs({**_BEFORE_KERNEL, "kernel": ("K",)}, if_lambda_falls=("kernel", "rows", "lam"))
IN_ONE_SPACE = legs({**_BEFORE_KERNEL, "last": ("K",)}, if_lambda_falls=("rows", "lam", "last"))


def moved_rows(setting: Setting, leg: Leg, loss: str) -> Fact:
    """ξ is by how much the move of a pair can change the argument of the loss, in the mean."""
    norm, mean_norm = space_norm(leg), scalar("mean_norm", "F", r"(\|f\|_H+\|f'\|_H)/2", leg)
    paired = scalar("paired", "b", r"\int\bigl(h'(z')e(x')-h(z)e(x)\bigr)\,d\pi", leg, "real")
    left_over = scalar("left_over", "a", r"\mathrm{E}_{P'}[h'e]-\mathrm{E}_P[he]-b_{P}", leg, "real")
    if loss == "smooth":
        xi = Scalar("xi", r"\xi", r"\|F_{P}\,d+|y-y'|\|_{L_2(\pi)}", "rms_drift", leg, "nonnegative")
        most, moves = lip * move_x * norm + smooth * xi**2 / 4, mean_norm * move_x_rms + move_y_rms
        pairs = premise("rows-paired", paired <= most, CO_COERCIVE, LIPSCHITZ, needs=(SMOOTH,))
    else:
        xi = Scalar("xi", r"\xi", r"\|F_{P}\,d+|y-y'|\|_{L_1(\pi)}", "mean_drift", leg, "nonnegative")
        most, moves = 2 * lip * xi, mean_norm * move_x + move_y
        pairs = premise("rows-paired", paired <= most, MONOTONE, LIPSCHITZ)
    energy = premise("rows-energy", Le(2 * lam_max * norm**2, left_over + paired), REPRESENTER, REPRODUCING)
    others = premise("rows-unpaired", left_over <= lip * unpaired * norm, MONOTONE, LIPSCHITZ, REPRODUCING)
    small = premise("rows-size", mean_norm <= lip * setting.radius / (2 * lam_max), REPRESENTER, LIPSCHITZ, TRIANGLE)
    by_drift = root("rows-root", norm, substituted("rows-quadratic", energy, others, pairs))
    drift = substituted("rows-drift", premise("rows-moves", xi <= moves, TRIANGLE), small)
    return substituted("rows-norm", by_drift, drift)


def proof(quantity: str, loss: str, setting: Setting) -> Fact:
    by_lambda, by_rows, _ = IN_ONE_SPACE if quantity == "rkhs" else AT_ANY_INPUT
    norms = one_kernel(setting, by_lambda), moved_rows(setting, by_rows, loss)
    if quantity == "rkhs":
        return along(quantity, *norms, last_leg(setting))
    kernel_leg = by_smoothness if loss == "smooth" else by_convexity
    return along(quantity, *(in_size(setting, norm) for norm in norms), kernel_leg(setting))


def theorems(loss: str) -> Iterator[Theorem]:
    for quantity, like in (("rkhs", TRANSPORT), ("sup", POINTWISE), ("spread", INTERCEPT)):
        setting = replace(TRANSPORT, requires=like.requires, radius=like.radius)
        name = loss if quantity == "rkhs" else f"{loss}-{quantity}"
        counterpart = f"rows that moved, with {'a smooth' if loss == 'smooth' else 'any Lipschitz'} loss"
        yield Theorem(name, setting, quantity, counterpart, partial(proof, quantity, loss))


THEOREMS = (*theorems("smooth"), *theorems("lipschitz"))
