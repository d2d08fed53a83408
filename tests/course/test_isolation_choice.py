"""Which isolation a machine gets, what it is told if it gets none, and what is left afterwards."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from support.course import code, priorlab, read_rows
from support.isolation import FORKED, NEEDED_CAPABILITIES, choose, like_docker, needs_root

from priorlab.course import CourseError
from priorlab.course.sandbox import launcher, view
from priorlab.course.sandbox.chroot_tree import HOMES, ChrootTree
from priorlab.course.sandbox.launcher import sandboxed
from priorlab.course.sandbox.processes import servers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


@pytest.fixture
def shared_servers():
    """These tests start and end their own."""


@pytest.fixture
def ordinary_user(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)


@pytest.fixture
def bwrap(tmp_path, monkeypatch, ordinary_user):
    """Put a shell script in bubblewrap's place."""

    def install(script):
        path = tmp_path / "bwrap"
        path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        path.chmod(0o755)
        monkeypatch.setattr(launcher, "find_bubblewrap", lambda: str(path))
        return path

    return install


def test_without_bubblewrap_grading_refuses_unless_told(course, monkeypatch, ordinary_user):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    course.hand_in("a.ipynb", course.solved("a"))
    refusal = priorlab("grade", course.path, course.inbox, "--out", course.out)
    assert refusal.exit_code == 1
    assert "apt install bubblewrap" in refusal.output
    assert not course.out.exists()
    assert course.grade("--no-sandbox")["a"]["score"] == "7"


def test_neither_a_new_bubblewrap_nor_proc_is_needed(course, bwrap, monkeypatch):
    choose(FORKED, monkeypatch)
    bwrap(
        'for word; do case "$word" in --size|--proc|--disable-userns)\n'
        'echo "bwrap: Unknown option $word"; exit 1; esac; done\n'
        f'exec {shutil.which("bwrap")} "$@"'
    )
    notebook = course.solved("a")
    notebook["cells"].append(code(f"open('a', 'wb').write(bytes({view.DISK_BYTES + 10**6}))"))
    row = course.grade_one(notebook)
    assert row["score"] == "7"
    assert "No space left" in row["notes"]


@pytest.mark.parametrize("restricted", [True, False])
def test_apparmor_is_blamed_only_where_it_restricts(tmp_path, monkeypatch, bwrap, restricted):
    said = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"
    program = bwrap(f"echo '{said}' >&2; exit 1")
    (tmp_path / "switch").write_text(f"{restricted:d}\n", encoding="utf-8")
    monkeypatch.setattr(launcher, "_APPARMOR_SWITCH", tmp_path / "switch")
    with pytest.raises(CourseError, match=said) as refusal:
        sandboxed(10**9, [])
    profile = f"profile bwrap {program} flags=(unconfined) {{ userns, }}"
    assert (profile in str(refusal.value)) == restricted
    assert ("container" in str(refusal.value)) != restricted


def test_closing_a_launcher_ends_its_server(monkeypatch):
    choose(FORKED, monkeypatch)
    with closing(sandboxed(10**9, [])) as jail:
        server, _ = servers._running[jail]
        assert server.popen.poll() is None
    assert server.popen.poll() is not None


def test_a_mac_is_pointed_to_the_container(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CourseError, match="priorlab container"):
        sandboxed(10**9, [])


@pytest.fixture
def grade_as_in_docker(course, tmp_path):
    """Start the command as root without namespaces. Its temporary files go in `scratch`."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()

    def start(capabilities, *options):
        command = [sys.executable, "-c", "from priorlab.cli import main; main()", "grade"]
        return subprocess.Popen(
            [*command, course.path, course.inbox, "--out", course.out, *options],
            env=os.environ | {"TMPDIR": str(scratch)},
            preexec_fn=like_docker(capabilities),
            umask=0o077,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    start.scratch = scratch
    return start


def processes_naming(folder):
    """The servers, supervisors, runners and remover all have the tree in their command."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process] * (bytes(folder) in (process / "cmdline").read_bytes())
        except OSError:
            continue
    return found


@needs_root
def test_root_without_namespaces_isolates_and_leaves_nothing(course, grade_as_in_docker):
    litter = "import os\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')\nos.chmod('.', 0)"
    for student, extra in (("a", f"open({str(course.folder / 'own.py')!r})"), ("b", litter)):
        notebook = course.solved(student)
        notebook["cells"].append(code(extra))
        course.hand_in(f"{student}.ipynb", notebook)
    with grade_as_in_docker(NEEDED_CAPABILITIES, "--jobs", "2") as grader:
        output, _ = grader.communicate()
    assert grader.returncode == 0, output
    first, second = read_rows(course.out / "grades.csv")
    assert (first["score"], second["score"]) == ("7", "7")
    assert "FileNotFoundError" in first["notes"]
    assert list(grade_as_in_docker.scratch.iterdir()) == []
    wait_until(lambda: not processes_naming(grade_as_in_docker.scratch))


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@needs_root
def test_a_grader_that_is_killed_leaves_nothing(course, grade_as_in_docker):
    notebook = course.solved("a")
    notebook["cells"].append(code("open('looping', 'w').close()\nwhile True: pass"))
    course.hand_in("a.ipynb", notebook)
    scratch = grade_as_in_docker.scratch
    with grade_as_in_docker(NEEDED_CAPABILITIES, "--time-limit", "300") as grader:
        try:
            wait_until(lambda: grader.poll() or any(scratch.glob(f"*/root/{HOMES}/*/looping")))
            assert processes_naming(scratch)
        finally:
            grader.kill()
    wait_until(lambda: not processes_naming(scratch))
    assert list(scratch.iterdir()) == []


@needs_root
def test_root_that_cannot_chroot_is_refused_with_the_cause(course, grade_as_in_docker):
    course.hand_in("a.ipynb", course.solved("a"))
    with grade_as_in_docker(NEEDED_CAPABILITIES - {18}) as grader:
        output, _ = grader.communicate()
    assert grader.returncode == 1
    assert "Operation not permitted" in output
    assert "SYS_CHROOT" in output
    assert not course.out.exists()
    assert list(grade_as_in_docker.scratch.iterdir()) == []


def test_a_private_library_is_shown_without_changing_it(tmp_path, monkeypatch):
    library = tmp_path / "my packages"
    (library / "priorlab/exercises/banks").mkdir(parents=True)
    library.chmod(0o700)
    modes = {"private.py": 0o600, "open.py": 0o666, "usual.py": 0o644}
    for name, mode in modes.items():
        (library / name).touch()
        (library / name).chmod(mode)
    (tmp_path / "solutions.py").touch()
    (library / "link.py").symlink_to(tmp_path / "solutions.py")
    monkeypatch.setattr(view, "libraries", lambda: [library])
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with closing(ChrootTree(())) as tree:
        shown = Path(f"{tree.root}{library}")
        assert {(shown / name).stat().st_mode & 0o006 for name in modes} == {0o004}
        assert shown.stat().st_mode & 0o007 == 0o005
        assert (shown / "link.py").is_symlink()
        assert not Path(f"{tree.root}{tmp_path}", "solutions.py").exists()
        assert not (shown / "priorlab/exercises/banks").exists()
    assert {name: (library / name).stat().st_mode & 0o777 for name in modes} == modes
    assert library.stat().st_mode & 0o777 == 0o700
