"""The logistic loss for classification, ln(1 + e^(−yt))."""

from sympy import exp, log, oo

from verify.model.loss import LossFamily
from verify.trusted.symbols import z

LOSS = LossFamily("logistic", "margin", pieces=((oo, log(1 + exp(-z))),))
