"""Each guard is tried on files and a server made here; without the sandbox, the try works."""

import json
import os
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.course import Course, code, read_rows
from support.isolation import EVERY_KIND, UNPRIVILEGED, choose

from priorlab.course import CourseError
from priorlab.course.sandbox import wire
from priorlab.course.sandbox.kernel import Kernel, Stopped
from priorlab.course.sandbox.launcher import Unconfined, sandboxed
from priorlab.course.sandbox.view import DISK_BYTES
from priorlab.course.worksheet import NOTEBOOK_FORMAT


@pytest.fixture(params=EVERY_KIND)
def kind(request, monkeypatch):
    """Each guard must hold in every kind of isolation."""
    choose(request.param, monkeypatch)
    return request.param


@pytest.fixture
def attempt(tmp_path, kind):
    """Run statements in a submission, and say whether they all succeeded."""
    course = Course(tmp_path, ["scale-bounds"])

    def run(statements, *options):
        notebook = course.blank("student-07")
        notebook["cells"].append(
            code(
                f"import os, socket\ntry:\n    {statements}\n    scale_bounds = 'allowed'\n"
                "except Exception:\n    scale_bounds = 'refused'"
            )
        )
        course.grade_one(notebook, *options)
        [row] = read_rows(course.out / "written.csv")
        return row["answer"]

    run.course = course
    return run


@pytest.fixture(scope="module")
def unconfined():
    """What each statement does without a sandbox, which is the control for every kind."""
    return {}


def test_no_network(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        statement = f"socket.create_connection({server.getsockname()}, 2)"
        assert attempt(statement, "--no-sandbox") == "allowed"
        assert attempt(statement) == "refused"


@pytest.mark.parametrize(
    "name", ["own.py", "ps1.toml", "inbox/renamed (2).ipynb", "marks/grades.csv"]
)
def test_no_sight_of_the_course(attempt, name):
    if name.startswith("marks/"):
        attempt("pass", "--no-sandbox")
    statement = f"open({str(attempt.course.folder / name)!r}).close()"
    assert attempt(statement, "--no-sandbox") == "allowed"
    assert attempt(statement) == "refused"


@pytest.mark.parametrize(
    "statement",
    [
        "os.environ['COURSE_SECRET']",
        "from priorlab.exercises.banks.scale import EXERCISES",
        f"open({__file__!r}).close()",
        "import subprocess, sys; subprocess.run([sys.executable, '-V'])",
        "import threading; threading.Thread().start()",
        "import ctypes; assert ctypes.CDLL(None).prctl(21) != 2",  # no seccomp filter
        "os.kill(GRADER, 0)",
        "os.listdir('/proc/GRADER')",
        "assert os.access(np.__file__, os.W_OK)",
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_what_only_the_sandbox_refuses(attempt, unconfined, monkeypatch, statement):
    monkeypatch.setenv("COURSE_SECRET", "made up")
    statement = statement.replace("GRADER", str(os.getpid()))
    if statement not in unconfined:
        unconfined[statement] = attempt(statement, "--no-sandbox")
    assert unconfined[statement] == "allowed"
    assert attempt(statement) == "refused"


def test_disk_is_capped(attempt):
    write = "import pathlib; pathlib.Path('a').write_bytes(bytes({}))"
    assert attempt(write.format(DISK_BYTES // 2)) == "allowed"
    assert attempt(write.format(DISK_BYTES * 2)) == "refused"
    places = ("/", "/dev", "/dev/shm", "/proc", "/var/tmp", "..")
    assert attempt(f"assert any(os.access(p, os.W_OK) for p in {places})") == "refused"


def test_mounts_are_read_only_or_the_user_owns_nothing(attempt, kind):
    if kind == UNPRIVILEGED:
        check = "0 not in (*os.getresuid(), *os.getresgid()) and not os.getgroups()"
        check += " and os.stat(np.__file__).st_uid != os.getuid()"
    else:
        check = "all(os.statvfs(p).f_flag & os.ST_RDONLY for p in ('/', '/dev/shm', np.__file__))"
        check += " and os.getpid() <= 2"
    assert attempt(f"assert {check}") == "allowed"


def runner(launcher, *cells):
    contents = {"format": NOTEBOOK_FORMAT, "assignment": "", "questions": [], "checked": []}
    sources = [(True, f"exec({cell!r})") for cell in cells]
    return closing(Kernel(launcher, 60, cells=sources, answers=[], contents=json.dumps(contents)))


def test_many_files_are_capped_as_one_is(kind):
    fill = f"for i in range(5): open(str(i), 'wb').write(bytes({DISK_BYTES // 2}))"
    with (
        closing(sandboxed(10**9, [])) as launcher,
        runner(launcher, f"{fill}\nimport time; time.sleep(50)") as kernel,
    ):
        try:
            outcome = kernel.run(0)["fault"]["message"]
        except Stopped as stop:
            outcome = str(stop)
    assert "space" in outcome


def test_submissions_graded_at_once_cannot_reach_each_other(kind):
    hide = (
        "import os; open('answer', 'w').close(); os.chmod('answer', 0o666)\n"
        "student_id = repr((os.path.abspath('answer'), os.getpid()))"
    )
    tries = ["open(path).close()", "assert pid != os.getpid(); os.kill(pid, 0)"]

    def successes(launcher):
        with closing(launcher), runner(launcher, hide) as first:
            first.run(0)
            told = f"import os; path, pid = {first.student()['student']}\n"
            with runner(launcher, *(told + line for line in tries)) as second:
                return ["fault" not in second.run(index) for index in range(len(tries))]

    assert successes(Unconfined(10**9)) == [True, True]
    assert successes(sandboxed(10**9, [])) == [False, False]


def test_a_pair_of_sockets_reaches_no_other(attempt):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server:
        server.bind("")  # a free abstract name, which no chroot hides
        pair = "socket.socketpair(type=socket.SOCK_DGRAM)"
        statement = f"{pair}[0].sendto(b'x', {server.getsockname()!r})"
        assert attempt(statement, "--no-sandbox") == "allowed"
        assert attempt(statement) == "refused"


def test_marks_cannot_be_written_even_where_everyone_may(attempt):
    attempt("pass")
    for path in (attempt.course.out, attempt.course.out / "grades.csv"):
        path.chmod(0o777)
    statement = f"open({str(attempt.course.out / 'grades.csv')!r}, 'a').close()"
    assert attempt(statement, "--no-sandbox") == "allowed"
    assert attempt(statement) == "refused"


def test_tables_libraries_and_plots_work_and_a_table_cannot_be_changed(kind, tmp_path):
    table = tmp_path / "stars.csv"
    table.write_text("7", encoding="utf-8")
    table.chmod(0o666)
    cells = [
        "assert np.loadtxt('data/stars.csv') == 7; open('data/new', 'w').close()",
        "import scipy.integrate, sqlite3, tempfile; tempfile.TemporaryFile().close()",
        "import matplotlib.pyplot as plt; plt.title('$x$'); plt.savefig('plot.png')",
        "open('data/stars.csv', 'w')",
    ]
    with (
        closing(sandboxed(10**9, [], (("data/stars.csv", table),))) as launcher,
        runner(launcher, *cells) as kernel,
    ):
        assert [kernel.run(index) for index in range(3)] == [{}, {}, {}]
        assert "fault" in kernel.run(3)
    assert (table.read_text(encoding="utf-8"), table.stat().st_mode & 0o777) == ("7", 0o666)


def test_memory_is_capped(attempt):
    assert attempt("np.empty(10**8)") == "allowed"
    assert attempt("np.empty(10**8)", "--memory-limit", 600) == "refused"


def test_hoarded_memory_is_given_back(course, kind):
    notebook = course.solved("student-07")
    notebook["cells"].insert(3, code("kept = []\nwhile True: kept.append(np.empty(10**5))"))
    row = course.grade_one(notebook, "--memory-limit", 600)
    assert row["score"] == "7"
    assert "memory" in row["notes"]


def test_endless_output_is_discarded(course, kind):
    notebook = course.solved("student-07")
    notebook["cells"].insert(3, code("while True: print('x' * 10**6)"))
    assert course.grade_one(notebook, "--time-limit", 1.5)["score"] == "7"
    assert sum(path.stat().st_size for path in course.out.rglob("*")) < 100_000


def test_submissions_share_no_files(tmp_path, kind):
    course = Course(tmp_path, ["scale-bounds"])
    for student in "ab":
        notebook = course.blank(student)
        source = "import os\nscale_bounds = str(os.path.exists('left'))\nopen('left', 'w').close()"
        notebook["cells"].append(code(source))
        course.hand_in(f"{student}.ipynb", notebook)
    course.grade()
    assert [row["answer"] for row in read_rows(course.out / "written.csv")] == ["False", "False"]


def test_a_runner_has_no_capabilities_and_no_spare_descriptors(attempt):
    capabilities = (
        "import ctypes; sets = (ctypes.c_uint32 * 6)(); "
        "assert ctypes.CDLL(None).capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets) == 0; "
        "assert not any(sets)"
    )
    assert attempt(capabilities) == "allowed"
    # The three standard streams, and its own pair of pipes.
    assert attempt("assert sum(os.path.exists(fd) for fd in range(256)) == 5") == "allowed"


def test_a_runner_that_ends_its_process_group_costs_the_next_nothing(course, kind):
    first = course.solved("a")
    first["cells"].insert(3, code("import os\nos.killpg(0, 9)"))
    course.hand_in("a.ipynb", first)
    course.hand_in("b.ipynb", course.solved("b"))
    assert course.grade()["b"]["score"] == "7"


def test_course_files_among_the_libraries_are_refused(kind):
    with pytest.raises(CourseError, match="which student code can read"):
        sandboxed(10**9, [Path(pytest.__file__).with_name("ps1.toml")])


@pytest.mark.parametrize(
    "line", [b"", b"3", b"[" * 10**5, b'{"array": 1}', b'{"array": "", "integer": 0, "shape": [9]}']
)
def test_a_garbled_reply_is_only_an_error(line):
    with pytest.raises(ValueError):
        wire.decode(line)
