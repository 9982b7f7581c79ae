"""Certificates for chosen coefficients, and forged ones for testing each term of a bound by itself."""

from fractions import Fraction

from flint import arb

from verify.trusted.certificates.certificate import Certificate, Proposal
from verify.trusted.certificates.gram import ArbGram
from verify.trusted.numbers.balls import ball


def certified(problem, coefficients, pins=()):
    """At the precision in force."""
    column, objective = [a if isinstance(a, arb) else ball(Fraction(a)) for a in coefficients], problem.objective
    return Certificate(problem, Proposal(column, pins), ArbGram(objective.kernel, objective.points))


def forged(sealed, **changes):
    return sealed._with(**changes)
