from dataclasses import dataclass

import pytest

from verify.work.store import Store
from verify.work.workers import Workers


@dataclass(frozen=True)
class Square:
    key: int
    cost: int = 0

    def answered_by(self, record):
        return record["of"] == self.key

    def run(self, kept):
        kept.setdefault("ran", []).append(self.key)
        return {"of": self.key, "square": self.key**2} if self.key >= 0 else self.failed("negative")

    def failed(self, cause):
        return {"error": cause}


def test_a_stopped_run_goes_on_and_a_failure_is_tried_again(tmp_path):
    def stop(record):
        if record.get("of") == 3:
            raise KeyboardInterrupt

    tasks, workers = list(map(Square, (2, -1, 3, 4))), Workers(store=Store(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        workers.run(tasks, stop)
    assert [record.get("square") for record in workers.run(tasks)] == [4, None, 9, 16]
    assert workers.kept["ran"] == [2, -1, 3, -1, 4]
