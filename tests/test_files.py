import json
import multiprocessing
import os
import sys

import pytest

from verify import InputError
from verify.files import MANIFEST, OutputFolder, json_bytes, locked, read_json, write_atomically


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != MANIFEST
    }


def test_our_own_files_are_replaced_and_stale_ones_removed(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/mine.svg").write_bytes(b"user")
    OutputFolder(tmp_path).write({"a": b"1", "figures/old.svg": b"1", "figures/edited.svg": b"1"})
    (tmp_path / "figures/edited.svg").write_bytes(b"user")
    OutputFolder(tmp_path).write({"a": b"2"}, replacing=["figures/*"])
    assert contents(tmp_path) == {"a": b"2", "figures/mine.svg": b"user", "figures/edited.svg": b"user"}


@pytest.mark.parametrize(("ours", "message"), [(False, "did not write it"), (True, "changed after")])
def test_a_users_file_is_kept_and_nothing_else_is_written(tmp_path, ours, message):
    OutputFolder(tmp_path).write({"a": b"1", **({"b": b"1"} if ours else {})})
    (tmp_path / "b").write_bytes(b"user")
    with pytest.raises(InputError, match=message):
        OutputFolder(tmp_path).write({"a": b"2", "b": b"2"})
    assert contents(tmp_path) == {"a": b"1", "b": b"user"}


def test_neither_a_link_nor_a_manifest_leads_out_of_the_folder(tmp_path):
    out, other = tmp_path / "out", tmp_path / "other"
    OutputFolder(other).write({"x": b"1"})
    out.mkdir()
    (out / MANIFEST).write_text(json.dumps({"../other/x": json.loads((other / MANIFEST).read_text())["x"]}))
    OutputFolder(out).write({"a": b"1"}, replacing=["*"])
    (out / "figures").symlink_to(other)
    with pytest.raises(InputError, match="leads out"):
        OutputFolder(out).write({"figures/y": b"2"})
    assert contents(other) == {"x": b"1"}


def test_a_full_disk_leaves_every_earlier_file(tmp_path, monkeypatch):
    write_atomically({tmp_path / "a": b"1", tmp_path / "b": b"1"})
    room = iter([None])

    def fsync(_):
        if next(room, "full"):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="b: cannot write it: No space left"):
        write_atomically({tmp_path / "a": b"2", tmp_path / "b": b"2"})
    assert contents(tmp_path) == {"a": b"1", "b": b"1"}


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "a").touch()
    with pytest.raises(InputError, match="a folder is needed"):
        OutputFolder(tmp_path / "a" / "b")


def test_json_reads_back_and_damage_is_named(tmp_path):
    document, path = {"a": [["1", "2"], []], "λ": {"b": None, "c": {}}}, tmp_path / "x.json"
    path.write_bytes(json_bytes(document))
    assert read_json(path, "it") == document
    for damaged in (json_bytes(document)[:-9], b'{"a": 1, "a": 2}', b"[" * 100_000, b"\xff\x00\x01"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="cut short or damaged"):
            read_json(path, "it")


def test_files_that_another_command_added_meanwhile_stay_ours(tmp_path):
    slow = OutputFolder(tmp_path)
    OutputFolder(tmp_path).write({"a": b"1"})
    slow.write({"b": b"1"})
    OutputFolder(tmp_path).write({"a": b"2"})
    assert contents(tmp_path) == {"a": b"2", "b": b"1"}


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")
def test_a_fork_neither_keeps_the_lock_nor_lifts_it(tmp_path):
    """The workers of a killed run outlive it by a moment, in which the same command may start again."""
    context = multiprocessing.get_context("fork")
    started, finished = context.Event(), context.Event()
    worker = context.Process(target=lambda: (started.set(), finished.wait()), daemon=True)
    with locked(tmp_path):
        worker.start()
        started.wait()
        with pytest.raises(InputError, match="another verify command"), locked(tmp_path):
            pass
    try:
        with locked(tmp_path):
            assert worker.is_alive()
    finally:
        finished.set()
        worker.join()
