"""The SymPy symbols in which `verify.bounds` are written, such as `lip` and `lam1`. They print in their notation."""

import sympy

from verify.theory.expressions import NAMED

__all__ = sorted(NAMED)


def __getattr__(name: str) -> sympy.Symbol:
    if name not in NAMED:
        raise AttributeError(f"there is no symbol {name!r}; there are {', '.join(__all__)}")
    return NAMED[name]


def __dir__() -> list[str]:
    return __all__
