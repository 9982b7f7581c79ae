"""The hinge loss max(0, 1 − yt) of support vector machines."""

from sympy import S, oo

from verify.model.loss import LossFamily
from verify.trusted.symbols import z

LOSS = LossFamily("hinge", "margin", pieces=((S.One, 1 - z), (oo, S.Zero)))
