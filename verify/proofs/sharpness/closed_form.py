"""A case, solved for all values of its parameters.

The sample says on which piece of the loss each residual lies. The optimality conditions are then linear, and SymPy
solves them. Each choice made from the sample, of a piece, a sign or a maximum, is noted, and z3 proves them all.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

import sympy
from sympy import Abs, Expr, Le, Matrix, Max

from verify.model.loss import written_constants
from verify.proofs.sharpness.cases import Case
from verify.trusted.logic.smt import Script, Unproved
from verify.trusted.logic.symbols import z
from verify.trusted.numbers.interval import Interval


class _Term(NamedTuple):
    """mass·φ(target − row·f), where f holds the values at the inputs."""

    mass: Expr
    target: Expr
    row: Matrix


class ClosedForm:
    """`fitted` encloses each minimizer at every input, on the sample. It only guides; `proof` does not rely on it."""

    def __init__(self, case: Case, fitted: Sequence[Sequence[Interval]]) -> None:
        self.case, self.noted = case, list[sympy.Basic]()
        self.parameters = dict(zip(case.loss.family.parameters, case.loss.values, strict=True))
        pieces: dict[Expr, Expr] = {}
        for end, piece in case.loss.family.pieces:
            pieces.setdefault(end.xreplace(self.parameters), piece.xreplace(self.parameters))
        self._stretches = list(zip([-sympy.oo, *pieces][:-1], pieces, pieces.values(), strict=True))
        self._note_that_these_are_problems()
        self.minimizers = [self._minimizer(side, fitted[side]) for side in (0, 1)]
        self.change = (self.minimizers[0] - self.minimizers[1]).applyfunc(sympy.factor)
        self._known: dict[str, Expr] = {}

    def proof(self) -> str:
        """The SMT-LIB for all that was noted so far. Raises Unproved if some values of the parameters break it."""
        script = Script(self.case.given, sympy.And(*self.noted))
        script.require_satisfiable()
        return script.prove()

    def value(self, name: str) -> Expr:
        """Of a symbol or a quantity."""
        if name not in self._known:
            self._known[name] = sympy.factor(self.resolved(self._definition(name)))
        return self._known[name]

    def resolved(self, expression: Expr) -> Expr:
        """Without absolute values, minima and maxima."""

        def branch(node: Expr) -> Expr:
            options = [node.args[0], -node.args[0]] if node.func is Abs else list(node.args)
            sign = -1 if node.func is sympy.Min else 1
            best = max(options, key=lambda option: sign * self._at_sample(option))
            for option in options:
                self._note(sign * option, sign * best)
            return best

        return expression.replace(lambda node: node.func in (Abs, sympy.Min, Max), branch)

    def _definition(self, name: str) -> Expr:
        case, (first, second) = self.case, self.case.grams
        constants, gap = written_constants(case.loss.family), first - second
        masses = [sum(atom.masses[0] for atom in case.atoms if atom.input == i) for i in range(first.rows)]
        pairs = [a * b for a, b in product(masses, repeat=2)]

        def mean(values: Matrix, weights: Sequence[Expr]) -> Expr:
            powers = (weight * _size(value) ** case.p for weight, value in zip(weights, values, strict=True))
            return sympy.root(sympy.factor(self.resolved(sympy.Add(*powers))), case.p)

        definitions = {
            "lip": lambda: constants.lip.xreplace(self.parameters),
            "smooth": lambda: constants.smooth,
            "kappa": lambda: sympy.sqrt(self.resolved(_largest([*first.diagonal(), *second.diagonal()]))),
            "lam1": lambda: case.lams[0],
            "lam2": lambda: case.lams[1],
            "lam_max": lambda: _largest(case.lams),
            "tv": lambda: sympy.Add(*(_size(atom.masses[0] - atom.masses[1]) for atom in case.atoms)),
            "delta": lambda: _largest([self.resolved(_size(entry)) for entry in gap]),
            "delta_p": lambda: mean(gap, pairs),
            "eta": lambda: _largest([self._norm(gap.col(i)) for i in range(gap.cols)]),
            "sup": lambda: _largest([self.resolved(_size(entry)) for entry in self.change]),
            "lp": lambda: mean(self.change, masses),
            "rkhs": lambda: self._norm(self.change),
            "risk": lambda: _size(self._risk(0) - self._risk(1)),
        }
        return definitions[name]()

    def _at_sample(self, expression: Expr) -> Expr:
        return sympy.S(expression).xreplace(self.case.sample)

    def _note(self, lower: Expr, upper: Expr) -> None:
        gap = sympy.factor(upper - lower)
        if gap != 0:
            self.noted.append(Le(0, gap, evaluate=False))

    def _note_that_these_are_problems(self) -> None:
        for side, gram in enumerate(self.case.grams):
            masses = [atom.masses[side] for atom in self.case.atoms]
            if sympy.expand(sum(masses)) != 1 or not gram.is_symmetric():
                raise Unproved(f"{self.case.name}: the masses do not sum to 1, or a table is not symmetric")
            minors = (list(kept) for size in range(gram.rows) for kept in combinations(range(gram.rows), size + 1))
            for number in (*masses, *(sympy.expand(gram.extract(kept, kept).det("berkowitz")) for kept in minors)):
                self._note(sympy.S.Zero, number)

    def _terms(self, side: int) -> Iterator[_Term]:
        unit = Matrix.eye(self.case.grams[side].rows).row
        terms = [_Term(a.masses[side], a.y, unit(a.input)) for a in self.case.atoms if a.masses[side] != 0]
        if self.case.setting.inputs == 1:
            return iter(terms)
        return (_Term(a.mass * b.mass, a.target - b.target, a.row - b.row) for a in terms for b in terms if a != b)

    def _stretch_at(self, number: Expr) -> tuple[Expr, Expr, Expr]:
        return next(stretch for stretch in self._stretches if number <= self._at_sample(stretch[1]))

    def _note_between(self, start: Expr, number: Expr, end: Expr) -> None:
        for lower, upper in ((start, number), (number, end)):
            if not (lower.is_infinite or upper.is_infinite):
                self._note(lower, upper)

    def _minimizer(self, side: int, fitted: Sequence[Interval]) -> Matrix:
        """f = K·Σ mass·slope·rowᵀ/(2λ), with each slope a subgradient of φ at its residual."""
        terms = list(self._terms(side))
        slopes = [sympy.Dummy() for _ in terms]
        shares = (term.mass * slope * term.row.T for term, slope in zip(terms, slopes, strict=True))
        values = self.case.grams[side] * sum(shares, 0 * terms[0].row.T) / (2 * self.case.lams[side])
        near = Matrix([sympy.Rational(value.lower) for value in fitted])
        slack = sympy.Rational(2 * sum((value.width for value in fitted), Fraction(0)))
        equations, ranges = [], []
        for term, slope in zip(terms, slopes, strict=True):
            residual, guess = term.target - term.row.dot(values), self._at_sample(term.target) - term.row.dot(near)
            (start, end, left), (_, _, right) = (self._stretch_at(guess + step) for step in (-slack, slack))
            sides = [sympy.diff(piece, z).xreplace({z: end}) for piece in (left, right)]
            at_kink = left != right and sides[0] != sides[1]
            equations.append(residual - end if at_kink else slope - sympy.diff(left, z).xreplace({z: residual}))
            ranges.append((sides[0], slope, sides[1]) if at_kink else (start, residual, end))
        matrix, right_side = sympy.linear_eq_to_matrix(equations, slopes)
        solution = dict(zip(slopes, matrix.LUsolve(right_side).applyfunc(sympy.factor), strict=True))
        for start, number, end in ranges:
            self._note_between(start, number.xreplace(solution), end)
        return values.xreplace(solution).applyfunc(sympy.factor)

    def _risk(self, side: int) -> Expr:
        def loss(residual: Expr) -> Expr:
            start, end, piece = self._stretch_at(self._at_sample(residual))
            self._note_between(start, residual, end)
            return piece.xreplace({z: residual})

        values = self.minimizers[side]
        return sympy.Add(*(t.mass * (loss(t.target - t.row.dot(values)) - loss(t.target)) for t in self._terms(side)))

    def _norm(self, values: Matrix) -> Expr:
        """In H₁, of the function with these values."""
        coefficients, free = Matrix(self.case.grams[0]).gauss_jordan_solve(Matrix(values))
        square = coefficients.xreplace(dict.fromkeys(free, sympy.S.Zero)).dot(values)
        return self.resolved(sympy.sqrt(sympy.factor(square)))


def _size(expression: Expr) -> Expr:
    return Abs(sympy.factor(expression), evaluate=False) if expression != 0 else sympy.S.Zero


def _largest(options: Sequence[Expr]) -> Expr:
    return Max(*dict.fromkeys(options), evaluate=False)
