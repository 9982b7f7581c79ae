"""Symbols that a user declares, each with a condition, and numbers put in their place."""

import keyword
import re
from collections.abc import Collection, Mapping
from fractions import Fraction

from verify.trusted.errors import InputError, quoted
from verify.trusted.logic.symbols import BEST_BOUNDS, OF_CLAIMS
from verify.trusted.numbers.exact import exact_text

# The functions of formulas, and words that SMT-LIB keeps for itself.
_RESERVED = ("sqrt", "exp", "log", "abs", "min", "max", "true", "false", "xor", "distinct", "ite", "let")


def read_symbols(table: object, taken: Collection[str] = ()) -> dict[str, str]:
    """Each name with the text of its condition, which may be empty."""
    if not isinstance(table, Mapping) or not all(isinstance(condition, str) for condition in table.values()):
        raise InputError('give each with its condition, as in { a = "a >= 0" }, or with "" for none')
    for name in map(str, table):
        if name in {*OF_CLAIMS, *map(str, BEST_BOUNDS.values())} or name in taken:
            raise InputError(f"{name} already has a meaning, so choose another name")
        if not (name.isascii() and name.isidentifier() and name[0].isalpha()):
            raise InputError(f"{quoted(name)} is no name: use ASCII letters, then also digits and _")
        if keyword.iskeyword(name) or name in _RESERVED:
            raise InputError(f"the word {name} is reserved, so choose another name")
    return {str(name): condition.strip() for name, condition in table.items()}


def with_values(formula: str, values: Mapping[str, Fraction]) -> str:
    """The text as it was typed, with these symbols replaced."""

    def written(word: re.Match[str]) -> str:
        if word[0] not in values:
            return word[0]
        number = exact_text(values[word[0]])
        return f"({number})" if "-" in number or "/" in number else number

    return re.sub(r"[\w.]+", written, formula)
