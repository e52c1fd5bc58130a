import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from qnnc.errors import InputError
from qnnc.report.folder import write_folder

OLD = {"model.json": "old", "head.json": "old", "circuit.qasm": "old", "circuit.quil": "old"}
NEW = {"model.json": "new", "head.json": "new", "circuit.qasm": "new"}
KILLED_AT_A_RENAME = f"""
import itertools, os, signal, sys
from qnnc.report.folder import write_folder
rename, calls = os.rename, itertools.count()
os.rename = lambda *p: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == int(sys.argv[2]) else rename(*p)
write_folder(sys.argv[1], {NEW}, force=True)
"""


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def occupied(folder, extra):
    write_folder(folder, OLD)
    for name, text in extra.items():
        (folder / name).write_text(text)
    return folder


def test_a_new_or_empty_folder_is_written_and_nothing_else_is_left(tmp_path):
    (tmp_path / "empty").mkdir(mode=0o750)
    for name in ("empty", "deep/er"):
        assert contents(write_folder(tmp_path / name, NEW)) == NEW
    assert sorted(os.listdir(tmp_path)) == ["deep", "empty"]
    assert (tmp_path / "empty").stat().st_mode & 0o777 == 0o750


def test_an_occupied_folder_needs_force(tmp_path):
    with pytest.raises(InputError, match=r"not empty.*--force"):
        write_folder(occupied(tmp_path / "out", {}), NEW)
    assert contents(tmp_path / "out") == OLD


@pytest.mark.parametrize(
    "extra", [{}, {"notes.txt": "mine", "circuit.qpy": "mine"}, {"circuit.quil": "edited"}]
)
def test_force_removes_stale_files_and_keeps_the_users(tmp_path, extra):
    folder = write_folder(occupied(tmp_path / "out", extra), NEW, force=True)
    assert contents(folder) == NEW | extra
    assert not list(tmp_path.rglob(".qnnc-partial*"))


def test_the_current_folder_stays_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(".", OLD)
    write_folder(".", NEW, force=True)
    assert contents(Path(".")) == NEW


def test_a_link_is_followed_and_stays(tmp_path):
    (tmp_path / "link").symlink_to(occupied(tmp_path / "real", {}))
    write_folder(tmp_path / "link", NEW, force=True)
    assert (tmp_path / "link").is_symlink() and contents(tmp_path / "real") == NEW


@pytest.mark.parametrize(
    ("name", "cause"),
    [("file", "is a file"), ("file/in", "is a file"), ("link", "link to nothing"), ("", "head.json")],
)
def test_what_force_does_not_allow(tmp_path, name, cause):
    mine = {"file": "mine", "head.json": "mine"}
    for file, text in mine.items():
        (tmp_path / file).write_text(text)
    (tmp_path / "link").symlink_to("nowhere")
    with pytest.raises(InputError, match=cause):
        write_folder(tmp_path / name, NEW, force=True, sources=[tmp_path / "head.json"])
    assert contents(tmp_path) == mine


@pytest.mark.parametrize("extra", [{}, {"notes.txt": "mine"}])
@pytest.mark.parametrize(("call", "nth"), [("fsync", 0), ("fsync", 2), ("rename", 0), ("rename", 1)])
def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path, monkeypatch, extra, call, nth):
    folder, real, calls = occupied(tmp_path / "out", extra), getattr(os, call), iter(range(100))

    def failing(*arguments):
        if next(calls) == nth:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, call, failing)
    with pytest.raises(InputError, match="No space left"):
        write_folder(folder, NEW, force=True)
    assert contents(folder) == OLD | extra and os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize(
    ("extra", "nth"), [({}, 0), ({}, 1), *(({"notes.txt": "mine"}, n) for n in (1, 4, 7))]
)
def test_a_kill_loses_nothing_and_never_mixes_two_results(tmp_path, extra, nth):
    folder = occupied(tmp_path / "out", extra)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, folder, str(nth)], check=False)
    left = contents(folder)
    assert killed.returncode == -signal.SIGKILL
    assert not {"old", "new"} <= set(left.values())
    assert "model.json" not in left or left == OLD | extra
    assert {p.name for p in tmp_path.rglob("*.*") if p.is_file() and p.read_text() == "old"} == set(OLD)
    assert contents(write_folder(folder, NEW, force=True)).items() >= (NEW | extra).items()


@pytest.mark.parametrize("force", [False, True])
def test_runs_at_once_leave_one_whole_result(tmp_path, force):
    with ThreadPoolExecutor(6) as pool:
        runs = [
            pool.submit(write_folder, tmp_path / "out", dict.fromkeys(NEW, str(k)), force=force)
            for k in range(6)
        ]
    winners = [str(k) for k, run in enumerate(runs) if run.exception() is None]
    assert len(winners) == (6 if force else 1)
    assert contents(tmp_path / "out") in [dict.fromkeys(NEW, winner) for winner in winners]
    assert os.listdir(tmp_path) == ["out"]
