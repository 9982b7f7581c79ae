from types import SimpleNamespace

import pytest

from verify.cli import main


@pytest.fixture
def verify(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder and without TeX. Keyword arguments are files to write first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")

    def run(*arguments, **files):
        for name, text in files.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")
        with pytest.raises(SystemExit) as stop:
            main(
                [
                    str(word)
                    for argument in arguments
                    for word in (argument.split() if isinstance(argument, str) else [argument])
                ]
            )
        printed = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=printed.out, err=printed.err)

    return run
