"""The scalars of the proofs, measured in ball arithmetic on solved problems, from their definitions.

The input space is cut down to the data and a few more points. That leaves a pair of problems like any other, with the
same minimizers there, and makes every supremum a maximum. With noise, the loss is the averaged one.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cached_property, reduce
from itertools import product

from flint import arb

from verify import Interval, minimize
from verify.trusted.certificates.certificate import term_slopes
from verify.trusted.certificates.optimal_intercepts import best_constant
from verify.trusted.enclosures.intercept import intercept_shift
from verify.trusted.logic.evaluate import enclose
from verify.trusted.numbers.balls import ball, root, total
from verify.trusted.numbers.balls import upper as upper_end
from verify.trusted.problem.local_lipschitz import local_lipschitz
from verify.trusted.problem.loss_constants import loss_constants
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Points

DIGITS, BITS = 40, 384
FIRST, SECOND = (1, 1, 1), (2, 2, 2)


def largest(values):
    return reduce(arb.max, map(abs, values))


def dot(left, right):
    return total(a * b for a, b in zip(left, right, strict=True))


def minus(left, right):
    return [a - b for a, b in zip(left, right, strict=True)]


class Corner:
    """The minimizer for one choice of P, λ and K: its values at the inputs, and a subgradient for each term."""

    def __init__(self, world, corner):
        measure, lam, kernel = (world.problems[i - 1] for i in corner)
        self.world, self.lam, self.masses = world, ball(lam.lam), world.masses[corner[0] - 1]
        self.gram = world.grams[corner[2] - 1]
        certified = minimize(measure.replace(lam=lam.lam, kernel=kernel.kernel), DIGITS).certified
        self.profile, self.values = certified.objective.profile, certified.minimizer_at(world.inputs)
        self.certified, self.intercept = certified, certified.enclose_intercept().ball()
        objective, shares = certified.objective, defaultdict(list)
        places = [*map(world.inputs.index, objective.points), None]
        slopes, _ = term_slopes(objective, [v + certified.intercept for v in certified.values], certified.pins)
        for term, slope in zip(objective.terms, slopes, strict=True):
            shift = Fraction(int(term.shift.p), int(term.shift.q))
            shares[places[term.plus], places[term.minus], shift].append((arb(term.weight), slope))
        # Terms with one argument may be pinned to different subgradients, whose mean is one as well.
        known = {key: total(w * g for w, g in pairs) / total(w for w, _ in pairs) for key, pairs in shares.items()}
        self.gamma = [sign * known.get(key, self.any_subgradient(key)) for sign, key in world.terms]

    def argument(self, key):
        plus, minus, shift = key
        padded = {None: arb(0), **dict(enumerate(self.values))}
        return ball(shift) + (0 if plus == minus else padded[plus] - padded[minus])

    def any_subgradient(self, key):
        return self.profile.slope_enclosure()(self.argument(key)).mid()

    def slope(self, masses):
        """h at each atom. In pairwise learning it depends on the measure that the other atom follows."""
        if not self.world.pairwise:
            return self.gamma
        n = len(masses)
        return [dot(masses, minus(self.gamma[a * n : (a + 1) * n], self.gamma[a::n])) for a in range(n)]

    def risk(self, masses):
        phi = self.profile.value_enclosure()
        losses = [abs(sign) * (phi(self.argument(key)) - phi(ball(key[2]))) for sign, key in self.world.terms]
        return dot(self.world.term_masses(masses), losses)

    @cached_property
    def coefficients(self):
        return [-c / (2 * self.lam) for c in self.world.by_input(self.masses, self.slope(self.masses))]

    @property
    def represented(self):
        return [dot(row, self.coefficients) + self.intercept for row in self.gram]


class World:
    def __init__(self, first, second, p=2, pairing=()):
        self.pairing, self.centred = pairing, first.intercept
        self.problems, self.p, self.pairwise, self.corners = (first, second), p, first.pairwise, {}
        laws = [
            {(x, y): mass for x, masses in problem.measure.by_input.items() for y, mass in masses.items()}
            for problem in self.problems
        ]
        self.atoms = list({**laws[0], **laws[1]})
        self.masses = [[ball(law.get(atom, Fraction(0))) for atom in self.atoms] for law in laws]
        data = [x for x, _ in self.atoms]
        between = [[(a + b) / 2 for a, b in zip(x, data[0], strict=True)] for x in data[1:3]]
        others = range(first.space.size) if first.space.size else between
        self.inputs = Points(dict.fromkeys([*data, *first.read_inputs(others, "x")]))
        self.places = [self.inputs.index(x) for x in data]
        self.grams = [self.gram(problem.kernel) for problem in self.problems]
        self.terms = list(self.list_terms())

    def gram(self, kernel):
        entries, n = values_between(kernel, self.inputs, self.inputs), len(self.inputs)
        return [entries[i * n : (i + 1) * n] for i in range(n)]

    def list_terms(self):
        """For each atom or pair: the sign with which φ′ is the slope, and φ's argument f(plus) − f(minus) + shift."""
        problem, atoms = self.problems[0], [(i, y) for i, (_, y) in zip(self.places, self.atoms, strict=True)]
        if self.pairwise:
            for (i, y), (j, other) in product(atoms, repeat=2):
                lead = (y > other) - (y < other)
                ranked = lead, (i, j, Fraction(0)) if lead > 0 else (j, i, Fraction(0))
                yield ranked if self.pairwise == "ranking" else (-1, (j, i, y - other))
        elif problem.loss.family.argument == "residual":
            yield from ((-1, (None, i, y - problem.offset)) for i, y in atoms)
        else:
            yield from ((1, (i, None, problem.offset)) if y > 0 else (-1, (None, i, -problem.offset)) for i, y in atoms)

    def corner(self, corner):
        parts = [(problem.measure, problem.lam, problem.kernel) for problem in self.problems]
        corner = tuple(1 if parts[0][k] == parts[1][k] else side for k, side in enumerate(corner))
        if corner not in self.corners:
            self.corners[corner] = Corner(self, corner)
        return self.corners[corner]

    def term_masses(self, masses):
        return [a * b for a, b in product(masses, repeat=2)] if self.pairwise else masses

    def by_input(self, masses, values):
        sums = [arb(0)] * len(self.inputs)
        for place, mass, value in zip(self.places, masses, values, strict=True):
            sums[place] += mass * value
        return sums

    def mean(self, masses, slope, values):
        return dot(self.by_input(masses, slope), values)

    def lp(self, masses, values):
        powers = [abs(value).upper() ** self.p for value in values], [v.abs_lower() ** self.p for v in values]
        return arb.union(*(self.root_p(dot(masses, side)) for side in powers))

    def root_p(self, value):
        return arb(0) if value.is_zero() else value.root(self.p)

    @cached_property
    def marginal(self):
        return self.by_input(self.masses[0], [1] * len(self.atoms))

    @cached_property
    def embedding(self):
        first, second = self.problems
        found = first.kernel.embedding_of(second.kernel, first.space)
        return None if isinstance(found, str) else found

    def norm(self, start, end):
        """Of their difference, in the space of the first. None unless the second is known to lie there."""
        a, b = start.coefficients, end.coefficients
        if start.gram is end.gram:
            return root(square(start.gram, minus(a, b)))
        if self.embedding is None:
            return None
        guest = self.embedding.scale.ball() * square(self.gram(self.embedding.inner), b)
        return root(square(start.gram, a) - 2 * dot(a, end.represented) + guest)

    @property
    def rising(self):
        return self.problems[0].lam <= self.problems[1].lam

    @cached_property
    def pairs(self):
        """The mass, the two atoms and the moves in x and in y of each pair of rows."""
        found, (first, second) = [], (problem.measure for problem in self.problems)
        for i, j, mass in self.pairing:
            a, b = self.atoms.index((first.x[i], first.y[i])), self.atoms.index((second.x[j], second.y[j]))
            moves = self.distance(self.places[a], self.places[b]), ball(abs(first.y[i] - second.y[j]))
            found.append((ball(mass), a, b, *moves))
        return found

    def distance(self, i, j):
        return root(largest(K[i][i] + K[j][j] - 2 * K[i][j] for K in self.grams)) if i != j else arb(0)

    def along_pairs(self, start, end, e):
        size = total(root(square(each.gram, each.coefficients)) for each in (start, end)) / 2
        at = [e[place] for place in self.places]
        paired = total(mass * (end.gamma[b] * at[b] - start.gamma[a] * at[a]) for mass, a, b, _, _ in self.pairs)
        whole = self.mean(end.masses, end.gamma, e) - self.mean(start.masses, start.gamma, e)
        drifts = [(mass, size * in_x + in_y) for mass, _, _, in_x, in_y in self.pairs]
        norms = dict(zip(("mean_drift", "rms_drift"), mean_and_rms(drifts), strict=True))
        return {"mean_norm": size, "paired": paired, "left_over": whole - paired, **norms}

    def of_intercept_and_pairing(self, kappa, lip, tv, e):
        diameter = largest(self.distance(i, j) for i in range(len(e)) for j in range(i + 1))
        left = minus(*self.masses)
        for mass, a, b, _, _ in self.pairs:
            left[a], left[b] = left[a] - mass, left[b] + mass
        moves = [mean_and_rms([(pair[0], pair[k]) for pair in self.pairs]) for k in (3, 4)]
        shift = self.centred and intercept_shift(self.corner(FIRST).certified, *map(Interval.around, (lip, tv)))
        return {
            "unpaired": total(map(abs, left)) * (diameter if self.centred else kappa),
            **dict(zip(("move_x", "move_x_rms", "move_y", "move_y_rms"), (*moves[0], *moves[1]), strict=True)),
            **dict.fromkeys(("spread", "spread_bound"), spread_of(e)),
            "diameter": diameter,
            "gap": abs(gap_of(e)),
            "intercept_shift": ball(shift.upper) if shift else None,
        }

    def on_leg(self, leg):
        start, end = map(self.corner, leg.rising if self.rising else leg.falling)
        e, here, there = minus(start.values, end.values), start.masses, end.masses
        e = minus(e, [gap_of(e) if self.centred else 0] * len(e))
        h, other = start.slope(here), end.slope(here)
        u = minus(h, other)
        coupling = self.mean(there, minus(start.slope(there), end.slope(there)), e)
        pull = self.by_input(here, u)
        return {
            **({} if self.pairwise else self.along_pairs(start, end, e)),
            "sup": largest(e),
            "half_spread": spread_of(e) / 2,
            "lp": self.lp(self.marginal, e),
            "norm": self.norm(start, end),
            "coupling": coupling,
            "weighted_coupling": coupling / (2 * end.lam),
            "moved": abs(self.mean(here, h, e) - self.mean(there, start.slope(there), e)),
            "removed": abs(self.mean(here, h, e) / start.lam - self.mean(there, start.slope(there), e) / end.lam) / 2,
            "kept": abs(self.mean(here, h, e)),
            "embedded": root((square(start.gram, pull) + square(end.gram, pull)) / 2),
            "slope_change": dot(here, map(abs, u)),
            "mean_slope": dot(here, [abs(a + b) / 2 for a, b in zip(h, other, strict=True)]),
            "last_slope": dot(here, map(abs, other)),
        }

    def off_legs(self):
        """The symbols, the quantities and the scalars that belong to no leg. None stands for one that has no value."""
        (first, second), ends = self.problems, [self.corner(FIRST), self.corner(SECOND)]
        lower, upper = ends if self.rising else ends[::-1]
        constants, e = loss_constants(first.loss), minus(ends[0].values, ends[1].values)
        gaps = [gap for rows in zip(*self.grams, strict=True) for gap in minus(*rows)]
        pairs = [[a * b for a, b in product(masses, repeat=2)] for masses in (*self.masses, self.marginal)]
        one_kernel = first.kernel == second.kernel
        squared = upper_end(largest(row[i] for gram in self.grams for i, row in enumerate(gram)))
        centres = [best_constant(problem.objective) for problem in self.problems if self.centred]
        lip = enclose(constants.lip, {}) if constants.lip else local_lipschitz(self.problems, squared, centres)
        found = {
            "lip": lip.ball(),
            "smooth": constants.smooth and enclose(constants.smooth, {}).ball(),
            "kappa": root(largest(row[i] for gram in self.grams for i, row in enumerate(gram))),
            "lam1": ends[0].lam,
            "lam2": ends[1].lam,
            "n": arb(first.measure.rows),
            "lam_max": upper.lam,
            "tv": arb(0) if first.measure == second.measure else total(map(abs, minus(*self.masses))),
            "delta": arb(0) if one_kernel else largest(gaps),
            "delta_p": self.lp(pairs[2], gaps),
            "eta": arb(0) if one_kernel else self.embedding and self.embedding.eta.ball(),
            "sup": largest(e),
            "sup_bound": largest(e),
            "lp": self.lp(self.marginal, e),
            "rkhs": self.norm(*ends),
            "risk": abs(ends[0].risk(ends[0].masses) - ends[1].risk(ends[1].masses)),
            "tv_pairs": total(map(abs, minus(pairs[0], pairs[1]))),
            "risk_by_function": abs(ends[0].risk(lower.masses) - ends[1].risk(lower.masses)),
            "risk_by_measure": abs(upper.risk(self.masses[0]) - upper.risk(self.masses[1])),
            "size_sup": largest(upper.values),
            "size_norm": root(square(upper.gram, upper.coefficients)),
            "size_slope": dot(upper.masses, map(abs, upper.slope(upper.masses))),
        }
        return found | self.of_intercept_and_pairing(found["kappa"], found["lip"], found["tv"], e)


def spread_of(values):
    return reduce(arb.max, values) - reduce(arb.min, values)


def gap_of(values):
    """The point of their hull that is nearest to 0."""
    return reduce(arb.min, values).max(reduce(arb.max, values).min(0))


def mean_and_rms(weighted):
    return total(mass * v for mass, v in weighted), root(total(mass * v * v for mass, v in weighted))


def square(gram, vector):
    return dot(vector, [dot(row, vector) for row in gram])
