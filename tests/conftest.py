import gc
import itertools
import json
import os
from inspect import signature
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# As in the command line: the imports make many objects and little garbage.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def searches_ignore_the_speed_of_the_machine():
    """Each climb of `refute` takes a twentieth of a second, so a busy machine finds what an idle one does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("verify.refutation.climb.time", SimpleNamespace(monotonic=itertools.count(0, 0.05).__next__))
        yield


@pytest.fixture(scope="session", autouse=True)
def keep_what_is_certified(request):
    """With CERTIFIED_FOLDER set, each file that a test certifies is kept there for tests/checker/recheck.py."""
    if not (folder := os.environ.get("CERTIFIED_FOLDER")):
        yield
        return
    from verify.check.faults import digest

    # A test that patches the product may plant a fault in it.
    patching = {item.nodeid for item in request.session.items if "monkeypatch" in signature(item.function).parameters}

    def keeping(document):
        sha256 = digest(document)
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        if test not in patching:
            Path(folder, f"{sha256}.json").write_text(json.dumps([test, {**document, "sha256": sha256}]))
        return sha256

    with pytest.MonkeyPatch.context() as patch:
        for writer in ("reference.document", "suites.runner", "auditing.document"):
            patch.setattr(f"verify.{writer}.digest", keeping)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of answer keys and published data files beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "known-answers.json").exists():
        pytest.skip("there is no shared folder beside the checkout")
    return folder
