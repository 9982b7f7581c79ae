"""Trust as a type: a sealed value is worked out by its own constructor, from proposals, and never changes."""

from typing import Any, NoReturn, Self


def frozen(value: Any) -> Any:
    """Lists as tuples, and arrays as read-only copies, unless they are frozen already."""
    if type(value) in (list, tuple):
        return tuple(map(frozen, value))
    if hasattr(value, "_make"):
        return value._make(map(frozen, value))
    # A view that is read-only can still change through its base.
    if hasattr(value, "__array_finalize__") and (value.flags.writeable or value.base is not None):
        value = value.copy()
        value.flags.writeable = False
    return value


class Sealed:
    """Not a dataclass, so `dataclasses.replace` cannot forge one. It cannot be assigned to, unpickled or subclassed.

    This stops mistakes, not malice: Python lets anyone write to `vars`, and a test holds that our code does not.
    """

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith("verify.trusted."):
            raise TypeError("only verify.trusted defines sealed types")

    def _seal(self, **fields: Any) -> None:
        vars(self).update({name: frozen(value) for name, value in fields.items()})

    def _with(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self))
        changed._seal(**changes)
        return changed

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    __delattr__ = __setattr__

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} does not travel: send its proposal, and check that again")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self


def require(kind: type, *values: object) -> None:
    """A look-alike with the same attributes proves nothing."""
    for value in values:
        if not issubclass(type(value), kind):
            raise TypeError(f"expected a {kind.__name__}, not a {type(value).__name__}")
