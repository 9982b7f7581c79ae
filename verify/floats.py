"""The setting in which all float64 work is done."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """They are looked for again after any import, since SciPy brings a BLAS of its own."""
    return ThreadpoolController()


@contextmanager
def reproducible_floats() -> Iterator[None]:
    """One BLAS thread, since the order of a sum shows in the last digits. Overflow only spoils a proposal."""
    # glibc keeps freed memory up to twice the largest block freed so far. With less, each array is paged in anew.
    np.empty(2**24, np.uint8)
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield
