"""A glance at every family, then ever longer climbs, the most promising families first."""

import itertools
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from verify.model.claim import Claim
from verify.refutation.conditions import values_to_fix
from verify.refutation.family import Family, Genes, families, localized_families
from verify.refutation.scope import Scope
from verify.refutation.scores import ratios
from verify.refutation.starts import fresh, mutated
from verify.trusted.logic.symbols import MOVES

POPULATION = 160
_PARENTS = 10
_GENERATIONS = 25
_MOST_CERTIFIED = 12


class Find(NamedTuple):
    """The best experiment of one climb."""

    ratio: float
    family: Family
    genes: Genes


def most_promising(finds: Iterable[Find]) -> list[Find]:
    return sorted(finds, key=lambda find: -find.ratio)[:_MOST_CERTIFIED]


class Search:
    """It yields a find for each climb until time is up. `rows` are the values of n at which the claim applied."""

    def __init__(self, claim: Claim, scope: Scope, seed: int, seconds: float) -> None:
        self.claim, self.scope, self.seconds, self.draw = claim, scope, seconds, np.random.default_rng(seed)
        # Past 1 a claim is false, but a free constant should rise as far as it can.
        self.enough = np.inf if claim.terms else 1
        self.tried, self.rows, self.promise = 0, set[int](), dict[Family, float]()

    def __iter__(self) -> Iterator[Find]:
        moving = not self.claim.names.isdisjoint(map(str, MOVES))
        build: Any = localized_families if self.claim.is_regional else partial(families, moving=moving)
        waiting = _in_turn(build(self.scope, fixed) for fixed in values_to_fix(self.claim))
        deadline, generations = time.monotonic() + self.seconds, 0
        while waiting:
            for family in waiting:
                yield self._climb(family, generations)
                if time.monotonic() > deadline:
                    return
            # Each kind of change takes its turn, or one in which the claim is merely reached would take all the time.
            kinds: dict[object, list[Family]] = {}
            for family in sorted(self.promise, key=lambda family: -self.promise[family]):
                kinds.setdefault((family.changes, family.kernel, family.layout), []).append(family)
            waiting, generations = _in_turn(kinds.values()), _GENERATIONS

    def _climb(self, family: Family, generations: int) -> Find:
        genes = fresh(family, self.draw, POPULATION)
        scores = ratios(self.claim, family, genes)
        self.tried += POPULATION
        for _ in range(generations):
            if not -np.inf < scores.max() < 2 * self.enough:
                break
            best = np.argsort(-scores, kind="stable")[:_PARENTS]
            children = mutated(genes[best], self.draw, POPULATION)
            genes = np.concatenate([genes[best], children])
            scores = np.concatenate([scores[best], ratios(self.claim, family, children)])
            self.tried += POPULATION
        self.promise[family] = max(self.promise.get(family, -np.inf), min(scores.max(), self.enough))
        atoms = (family.sides(genes)[0].weights[scores > -np.inf] > 0).sum(1)
        self.rows |= set(np.maximum(atoms, family.rows).tolist())
        return Find(float(scores.max()), family, genes[[scores.argmax()]])


def _in_turn(groups: Iterable[list[Family]]) -> list[Family]:
    return list(dict.fromkeys(filter(None, itertools.chain.from_iterable(itertools.zip_longest(*groups)))))
