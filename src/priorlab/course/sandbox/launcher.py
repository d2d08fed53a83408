"""Choose the isolation that this machine allows, or say why there is none and what to do."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from priorlab.course.errors import CourseError
from priorlab.course.sandbox import seccomp, view, wire
from priorlab.course.sandbox.bubblewrap import Bubblewrap, find_bubblewrap
from priorlab.course.sandbox.processes import Process, Spawned
from priorlab.course.sandbox.unprivileged import Unprivileged

_LAST_RESORT = "If you trust every submission, add --no-sandbox."
_CONTAINER = "`priorlab container` writes the recipe for a Docker image that grades."
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_CURE = """\
AppArmor keeps user namespaces from programs without a profile, as it does by default from \
Ubuntu 24.04. Give bubblewrap one, once:

  echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' \
| sudo tee /etc/apparmor.d/priorlab-bwrap
  sudo apparmor_parser -r /etc/apparmor.d/priorlab-bwrap
"""


class Launcher(Protocol):
    """How to start a runner. It can be hashed, and sent to the grader's other processes."""

    def __hash__(self) -> int: ...

    def start(self) -> Process:
        """A new runner."""

    def close(self) -> None:
        """Release whatever this process holds for its runners."""


@dataclass(frozen=True)
class Unconfined:
    """Runners with all the grader's rights, each in a scratch folder."""

    memory: int
    tables: view.Tables = ()

    def start(self) -> Process:
        """A new runner."""
        scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        for name, path in self.tables:
            copy = Path(scratch.name, name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        command = view.python("runner", self.memory)
        process = Spawned(command, os.environ | view.SETTINGS, cwd=scratch.name)
        process.afterwards.enter_context(scratch)
        return process

    def close(self) -> None:
        """Nothing is held."""


def sandboxed(memory: int, secrets: Sequence[Path], tables: view.Tables = ()) -> Launcher:
    """A launcher whose sandbox is known to work, and to show none of the ``secrets``."""
    if sys.platform != "linux":
        raise _refusal("it needs Linux", _CONTAINER)
    try:
        seccomp.program()
    except CourseError as error:
        raise _refusal(str(error), "Grade on another machine.") from error
    _refuse_if_visible(secrets)
    given = tables + view.font_lists()
    failure = "bubblewrap is not installed"
    if program := find_bubblewrap():
        # Some systems give no capabilities to what bubblewrap starts, and a fork server needs one.
        for forks in (True, False):
            jail = Bubblewrap(program, memory, given, forks)
            if not (failure := _trial(jail)):
                return jail
    if os.geteuid() != 0:
        raise _refusal(failure, _cure_for_bubblewrap(program, failure))
    try:
        unprivileged = Unprivileged.prepare(memory, given)
    except OSError as error:
        second_failure = str(error)
    else:
        if not (second_failure := _trial(unprivileged)):
            return unprivileged
    raise _refusal(
        f"{failure}; and running it as an ordinary user failed with {second_failure}",
        "That needs the capabilities CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID and "
        "SYS_CHROOT, which Docker gives unless told not to. It also needs room for a copy of "
        "Python's libraries in /var/tmp, or in the folder that TMPDIR names, which must not be "
        "mounted noexec.",
    )


def _refuse_if_visible(secrets: Sequence[Path]) -> None:
    real_paths = {secret: secret.resolve() for secret in secrets}
    for path in map(Path.resolve, view.visible()):
        for secret, real in real_paths.items():
            if real.is_relative_to(path):
                raise CourseError(f"Move {secret} out of {path}, which student code can read.")


def _refusal(cause: str, cure: str) -> CourseError:
    return CourseError(f"There is no sandbox for student code: {cause}.\n{cure}\n{_LAST_RESORT}")


def _cure_for_bubblewrap(program: str | None, failure: str) -> str:
    if program is None:
        return "On Debian or Ubuntu: `sudo apt install bubblewrap`."
    if "--size" in failure:
        return "This system needs bubblewrap 0.7 or later, not setuid. Or else grade as root."
    with suppress(OSError):
        if _APPARMOR_SWITCH.read_bytes().strip() == b"1":
            return _APPARMOR_CURE.format(program=Path(program).resolve())
    return (
        "bubblewrap needs user namespaces, which containers and some systems forbid. Root does "
        "not need them: grade as root, as with `docker run --user root` or sudo."
    )


def _trial(launcher: Launcher) -> str:
    """Why a launcher's runners do not work, if they do not. It is then closed."""
    try:
        with closing(launcher.start()) as process:
            with suppress(BrokenPipeError), process.requests:
                process.requests.write(wire.encode({"action": "trial"}))
            output = process.replies.read()
    except OSError as error:
        output = str(error).encode()
    if output.endswith(wire.encode({"failure": ""})):
        return ""
    launcher.close()
    with suppress(ValueError, KeyError):
        return str(wire.decode(output)["failure"])
    return output.decode(errors="replace").strip().rstrip(".") or "its trial run failed"
