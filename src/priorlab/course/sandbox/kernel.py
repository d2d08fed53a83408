"""The grader's end of a runner: deadlines, and a fresh start after a hang or a crash."""

import math
import threading
import time
from typing import Any

from priorlab.course.sandbox import wire
from priorlab.course.sandbox.launcher import Launcher
from priorlab.course.sandbox.processes import Process
from priorlab.exercises.probing import Reply

# A whole submission may take this many times as long as one step.
_STEPS_OF_TIME = 12
_START_SECONDS = 20
_WATCH_SECONDS = 0.02  # between looks at the clock: a fifth of the shortest time limit


class Stopped(Exception):
    """A request passed a limit or ended the process. The next request starts afresh."""


class Kernel:
    """One submission's runner. After a stop it replays the steps that had finished."""

    def __init__(self, launcher: Launcher, seconds: float, **notebook: Any) -> None:
        self._launcher, self._seconds, self._notebook = launcher, seconds, notebook
        self._deadline = time.monotonic() + _START_SECONDS + _STEPS_OF_TIME * seconds
        self._process: Process | None = None
        self._finished: list[int] = []
        self._student = ""
        #: When the request in hand must have been answered.
        self._due = math.inf

    def start(self) -> Reply:
        """Start a runner, and return its description of the notebook."""
        self._process = self._launcher.start()
        threading.Thread(target=self._watch, args=[self._process], daemon=True).start()
        plan = self._exchange(_START_SECONDS, action="load", **self._notebook)
        if self._student:
            self._exchange(self._seconds, action="student", assumed=self._student)
        for index in self._finished:
            self._exchange(self._seconds, action="run", index=index)
        return plan

    def run(self, index: int) -> Reply:
        """Run one step of the notebook."""
        reply = self._ask(action="run", index=index)
        self._finished.append(index)
        return reply

    def probe(self, variable: str, probe: str, **request: Any) -> Reply:
        """Try the answer that has this name."""
        return self._ask(action="probe", variable=variable, probe=probe, **request)

    def student(self) -> Reply:
        """Ask for the present value of ``student_id``."""
        return self._ask(action="student")

    def assume_student(self, student: str) -> None:
        """Begin every run with this ``student_id``, wherever the notebook defines it."""
        self._student = student
        self._ask(action="student", assumed=student)

    def reset(self) -> None:
        """Forget the steps run so far."""
        if self._finished:
            self.close()
            self._finished = []

    def close(self) -> None:
        """End the runner."""
        if process := self._process:
            self._process = None
            process.close()

    def _ask(self, **request: Any) -> Reply:
        if time.monotonic() > self._deadline:
            raise Stopped("was not reached in the time allowed for the whole notebook")
        if self._process is None:
            self.start()
        return self._exchange(self._seconds, **request)

    def _watch(self, process: Process) -> None:
        """One thread for a runner's life, since a timer costs more than most requests."""
        while self._process is process:
            if time.monotonic() > self._due:
                process.kill()
            time.sleep(_WATCH_SECONDS)

    def _exchange(self, seconds: float, **request: Any) -> Reply:
        process = self._process
        assert process
        self._due = min(time.monotonic() + seconds, self._deadline)
        try:
            process.requests.write(wire.encode(request))
            process.requests.flush()
            return wire.decode(process.replies.readline(wire.MAX_MESSAGE_BYTES))
        except (OSError, ValueError):
            is_late = time.monotonic() > self._due
            self.close()
            if is_late:
                raise Stopped(f"did not finish within the time limit ({seconds:g} s)") from None
            raise Stopped("ran out of memory or disk space, or ended Python") from None
        finally:
            self._due = math.inf
