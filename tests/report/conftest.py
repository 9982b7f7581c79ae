import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

FIXTURE = Path(__file__).with_name("fixture.json")


@pytest.fixture
def results():
    return json.loads(FIXTURE.read_text())


@pytest.fixture
def undrawn(monkeypatch):
    """Skips the slow drawing, and keeps what each figure was asked to show."""
    from verify.report import drawing
    from verify.report.blocks import Picture

    blank = Picture(b"", b"", b"", "")
    calls = {"strips": [], "sweep": [], "band": []}
    for name, made in calls.items():
        monkeypatch.setattr(drawing, name, lambda *arguments, made=made: made.append(arguments) or blank)
    return calls


@pytest.fixture
def rendered(undrawn):
    """The report's files as text, with empty pictures."""
    from verify.report.render import render
    from verify.schema import parse

    return lambda results, *more: {name: text.decode() for name, text in render(parse(results), *more).items()}


@pytest.fixture(scope="session")
def tex():
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("pdflatex is not installed")


@pytest.fixture(scope="session")
def poppler(tex):
    """Runs pdftotext or pdffonts on the bytes of a PDF."""
    if not shutil.which("pdftotext"):
        pytest.skip("poppler-utils is not installed")
    return lambda pdf, *command: subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
