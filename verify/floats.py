"""The setting in which all float64 work is done."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

# Once it has freed so large an array, glibc reuses smaller ones instead of mapping new pages for each.
np.empty(3 * 10**6)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """They are looked for again after any import, since SciPy brings a BLAS of its own."""
    return ThreadpoolController()


@contextmanager
def reproducible_floats() -> Iterator[None]:
    """One BLAS thread, since the order of a sum shows in the last digits. Overflow only spoils a proposal."""
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield
