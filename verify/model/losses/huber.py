"""Huber's loss: least squares for residuals up to α, and linear beyond."""

from sympy import Symbol, oo

from verify.model.loss import LossFamily
from verify.trusted.symbols import z

alpha = Symbol("alpha", real=True)

LOSS = LossFamily(
    "huber",
    "residual",
    pieces=((-alpha, -alpha * z - alpha**2 / 2), (alpha, z**2 / 2), (oo, alpha * z - alpha**2 / 2)),
    parameters=(alpha,),
    requires=(alpha > 0,),
)
