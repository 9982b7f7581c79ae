"""A cache with a budget in bytes."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Forgets what was used longest ago. The newest value stays, whatever its size."""

    def __init__(self, budget: int) -> None:
        self.budget, self.size = budget, 0
        self._held: OrderedDict[Any, tuple[Value, int]] = OrderedDict()

    def __contains__(self, key: Any) -> bool:
        return key in self._held

    def get(self, key: Any, make: Callable[[], Value], size: int) -> Value:
        if key in self._held:
            self._held.move_to_end(key)
            return self._held[key][0]
        # Room is made first, so that the old and the new are never in memory together.
        while self._held and self.size + size > self.budget:
            self.size -= self._held.popitem(last=False)[1][1]
        value = make()
        self._held[key] = value, size
        self.size += size
        return value
