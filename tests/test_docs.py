"""The manual is short, and its examples run. Each page gets an empty folder, and its blocks run in order.

A block whose first line is `# file: NAME` (`% file:` in LaTeX) is written there, and a later block must use it. A
`python` block is run, and a `text` block after it must appear in what it printed. In a `console` block each line that
starts with `$ ` is run, and must exit with 0 unless it ends in `# exits N`. The lines below it must appear in its
output, with `…` for whatever is left out. There is no other kind of block, but for the README's commands to install.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tiers import slow_except
from verify.cli import main

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"[#%] file: (.*?)\n(.*)", re.DOTALL)
MOST_WORDS = 14_700
SEARCH_PATH = os.environ["PATH"]


def run_command(command, capfd):
    words = shlex.split(command, comments=True)
    capfd.readouterr()
    if words[0] == "verify":
        with pytest.raises(SystemExit) as stop:
            main(words[1:])
        status = stop.value.code
    elif words[0] == "pdflatex":
        if not shutil.which("pdflatex", path=SEARCH_PATH):
            pytest.skip("needs pdflatex")
        status = subprocess.run(words, stdin=subprocess.DEVNULL, env={**os.environ, "PATH": SEARCH_PATH}).returncode
    else:
        status = subprocess.run(
            [sys.executable, *([] if words[0] == "python" else ["-m", words[0]]), *words[1:]]
        ).returncode
    return status, "".join(capfd.readouterr())


def assert_shown(lines, output):
    for part in (part for line in lines for part in line.split("…")):
        assert " ".join(part.split()) in " ".join(output.split())


@pytest.mark.parametrize("page", slow_except(PAGES, README), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.devnull)  # TeX has tests of its own
    namespace, earlier, output = {}, None, ""
    for language, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file := FILE.match(body):
            Path(file[1]).write_text(file[2], encoding="utf-8")
        elif language == "python":
            capfd.readouterr()
            exec(compile(body, page.name, "exec"), namespace)
            output = capfd.readouterr().out
        elif language == "text" and earlier == "python":
            assert_shown(body.splitlines(), output)
        elif language == "console":
            for session in body.replace("\\\n", " ").split("$ ")[1:]:
                command, *shown = session.splitlines()
                status, output = run_command(command, capfd)
                assert status == int((re.findall(r"# exits (\d+)", command) or [0])[0]), output
                assert_shown(shown, output)
        earlier = language


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_is_left_unrun(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for place, (language, body) in enumerate(blocks):
        if file := FILE.match(body):
            assert any(file[1] in later for _, later in blocks[place + 1 :]), body
        elif language == "text":
            assert blocks[place - 1][0] == "python", body
        else:
            assert language in ("python", "console") or (page, place) == (README, 0), body


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_the_code_names_only_pages_that_exist():
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "verify").rglob("*.py")]
    named = {ROOT / name for source in sources for name in re.findall(r"docs/[\w-]+\.md", source)}
    assert named
    assert named <= set(PAGES)


def test_the_manual_is_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= MOST_WORDS
