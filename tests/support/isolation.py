"""Each kind of isolation on demand, and a process as restricted as root is in Docker."""

import errno
import os
import platform
import struct
from functools import cache
from pathlib import Path

import pytest

from priorlab.course import CourseError
from priorlab.course.sandbox import launcher, linux, unprivileged
from priorlab.course.sandbox.bubblewrap import Bubblewrap
from priorlab.course.sandbox.chroot_tree import ChrootTree
from priorlab.course.sandbox.processes import Servers

FORKED, AFRESH, UNPRIVILEGED = ("forked", "started afresh", "unprivileged")
needs_root = pytest.mark.skipif(
    platform.system() != "Linux" or os.geteuid() != 0, reason="this isolation needs root on Linux"
)
EVERY_KIND = [FORKED, AFRESH, pytest.param(UNPRIVILEGED, marks=needs_root)]
# CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID and SYS_CHROOT; then Docker's other seven.
NEEDED_CAPABILITIES = {0, 1, 3, 5, 6, 7, 18}
DOCKER_CAPABILITIES = NEEDED_CAPABILITIES | {4, 8, 10, 13, 27, 29, 31}


@cache
class SharedTree(ChrootTree):
    """Made once for all the tests, and removed when they end."""

    def close(self):
        pass


class SharedServers:
    """Fork servers that outlast a run, since starting one takes longer than most tests.

    A server is reused only where it would have been started in just the same way.
    """

    def __init__(self):
        self._servers, self._started = Servers(), set()

    def connection(self, _launcher, command):
        words = command()
        variables = {**os.environ, "PYTEST_CURRENT_TEST": ""}
        key = (tuple(words), frozenset(variables.items()))
        self._started.add(key)
        return self._servers.connection(key, lambda: words)

    def close(self, _launcher):
        pass

    def close_all(self):
        for key in self._started:
            self._servers.close(key)


def choose(kind, monkeypatch):
    if kind == UNPRIVILEGED:
        monkeypatch.setattr(launcher, "find_bubblewrap", lambda: None)
        monkeypatch.setattr(unprivileged, "ChrootTree", SharedTree)
        return
    # Root would otherwise fall back on the other kind, and a test of this one pass by it.
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    monkeypatch.setattr(Bubblewrap, "_server" if kind == AFRESH else "_afresh", _refuse)
    if kind == AFRESH:
        monkeypatch.setattr(launcher, "_trial", _trial_once)
    if not os.environ.get("CI") and (reason := _why_not(kind)):
        pytest.skip(reason)


@cache
def _why_not(_kind):
    try:
        launcher.sandboxed(10**9, []).close()
    except CourseError as error:
        return str(error)
    return ""


# Started afresh, a trial costs as much as the run that follows it.
_trial_once = cache(launcher._trial)


def _refuse(*_):
    raise OSError("not on this system")


def like_docker(capabilities=DOCKER_CAPABILITIES):
    """A `preexec_fn` that leaves root these capabilities, and no way to make a user namespace."""
    clone, unshare = {"x86_64": (56, 272), "aarch64": (220, 97)}[platform.machine()]
    load, if_equal, if_any_bit, give, error = 0x20, 0x15, 0x45, 0x06, 0x50000
    program = [
        (load, 0, 0, 0),
        (if_equal, 0, 1, 435),  # clone3, whose flags a filter cannot read
        (give, 0, 0, error | errno.ENOSYS),
        (if_equal, 1, 0, clone),
        (if_equal, 0, 3, unshare),
        (load, 0, 0, 16),
        (if_any_bit, 0, 1, 0x10000000),  # CLONE_NEWUSER
        (give, 0, 0, error | errno.EPERM),
        (give, 0, 0, 0x7FFF0000),
    ]
    dropped = set(range(int(Path("/proc/sys/kernel/cap_last_cap").read_bytes()) + 1)) - capabilities

    def restrict():
        for capability in dropped:
            linux.call("prctl", 24, capability, 0, 0, 0)  # PR_CAPBSET_DROP
        linux.install_filter(b"".join(struct.pack("=HBBI", *line) for line in program))

    return restrict
