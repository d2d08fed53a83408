"""From a folder or zip of submissions to grades, feedback and a gradebook."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from priorlab.course import reports
from priorlab.course.adjustments import Adjustments
from priorlab.course.archive import Archive, current
from priorlab.course.assignment import Assignment
from priorlab.course.batch import mark_all
from priorlab.course.errors import CourseError, some_of
from priorlab.course.gradebook import read_gradebook
from priorlab.course.hand_marks import HandMarks, decisions_needed
from priorlab.course.marking import Marker
from priorlab.course.marking_page import write_marking_page
from priorlab.course.outputs import Outputs
from priorlab.course.result import Result
from priorlab.course.returning import FINAL, PROVISIONAL, retire_gradebooks, write_returns
from priorlab.course.roll import reconcile
from priorlab.course.sandbox.launcher import Unconfined, sandboxed
from priorlab.course.saved_marks import merge_saved_marks, read_saved_marks
from priorlab.course.submission import Submission, read_submission
from priorlab.course.uploads import open_uploads
from priorlab.exercises.question import plain_id

Progress = Callable[[Iterable[Result], int], Iterable[Result]]


@dataclass(frozen=True)
class Outcome:
    """Each student's result, and what the instructor should be told about the batch."""

    results: list[Result]
    messages: list[str]


def grade(
    assignment: Assignment,
    source: Path,
    out: Path,
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    groups: Path | None = None,
    sandbox: bool = True,
    fresh: bool = False,
    jobs: int | None = None,
    seconds: float = 10,
    megabytes: int = 2000,
    progress: Progress = lambda results, _: results,
) -> Outcome:
    """Mark the submissions and write every report into ``out``.

    They join those already graded there, unless ``fresh``. ``progress`` is given a stream of
    results and their number, and passes the results on.
    """
    # Whatever can be refused is refused before the slow part.
    _refuse_clashes(source, out, gradebook)
    book = read_gradebook(gradebook, assignment.title, column, groups) if gradebook else None
    archive = Archive(out, assignment)
    _open_sheets(out, assignment, archive)
    read_saved_marks(out)
    given = (assignment.path, assignment.private_file, gradebook, groups, out)
    own = [path.resolve() for path in given if path]
    with ExitStack() as stack:
        ignored = [*own, *assignment.files.values()]
        uploads = stack.enter_context(open_uploads(source, assignment.path.stem, ignored))
        memory, tables = megabytes * 10**6, tuple(assignment.files.items())
        launcher = (
            sandboxed(memory, [source, *own], tables) if sandbox else Unconfined(memory, tables)
        )
        stack.callback(launcher.close)
        marker = Marker(assignment, launcher, seconds)

        def mark(submissions: Iterable[Submission], count: int) -> list[Result]:
            return list(
                progress(mark_all(marker, submissions, min(jobs or _cores(), count)), count)
            )

        batch = mark((archive.keep(read_submission(*upload)) for upload in uploads), len(uploads))
        files, messages = _join_class(archive, source, batch, fresh, mark)
    results = reconcile(sorted(files, key=lambda result: result.upload.path), book)

    # Read again, in case marks were saved while the batch ran.
    hand_marks, adjustments = _open_sheets(out, assignment, archive)
    hand_marks.apply(results)
    messages += merge_saved_marks(assignment, results, out)
    messages += adjustments.apply(results)
    archive.save()
    adjustments.offer()
    messages += decisions_needed(assignment, results) + hand_marks.save(results)
    if book is None:
        messages += retire_gradebooks(out)
    with Outputs(out) as outputs:
        copying = reports.write_reports(assignment, results, outputs)
        messages += write_marking_page(assignment, results, outputs)
        messages += write_returns(assignment, results, book, outputs)
    return Outcome(results, outputs.messages + messages + copying)


def _refuse_clashes(source: Path, out: Path, gradebook: Path | None) -> None:
    if out.resolve() == source.resolve():
        raise CourseError("--out must not be the folder of submissions itself.")
    written = [out.resolve() / name for name in (FINAL, PROVISIONAL, "grades.csv")]
    if gradebook and gradebook.resolve() in written:
        raise CourseError(f"{gradebook} would be overwritten. Rename it, or choose another --out.")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _open_sheets(
    out: Path, assignment: Assignment, archive: Archive
) -> tuple[HandMarks, Adjustments]:
    return HandMarks(out, assignment, archive), Adjustments(out / "adjustments.csv", assignment)


def _join_class(
    archive: Archive,
    source: Path,
    batch: list[Result],
    fresh: bool,
    mark: Callable[[Iterable[Submission], int], list[Result]],
) -> tuple[list[Result], list[str]]:
    """The results for the whole class, of which this batch may be only a part."""
    before = current(archive.files)
    marked = dict(zip(archive.add(source, batch, fresh), batch, strict=True))
    members = current(archive.files)
    results = [marked[file] for file in members if file in marked]
    messages = []
    if earlier := [file for file in members if file not in marked]:
        results += mark(archive.submissions(earlier), len(earlier))
        messages.append(f"Files kept from earlier runs: {len(earlier)}. --fresh leaves them out.")
    kept = {file.checksum for file in members}
    # Work that gave way to a file with another id may have been another student's.
    renewed = {(file.slot, name) for file in members for name in ("", plain_id(file.typed_id))}
    gone = [
        file
        for file in before
        if file.checksum not in kept and (file.slot, plain_id(file.typed_id)) not in renewed
    ]
    for news, files in (
        (
            "Passed over for work graded here since (unless you add --fresh)",
            [file for file in marked if file.checksum not in kept],
        ),
        ("No longer in the class", gone),
    ):
        if files:
            messages.append(f"{news}: {some_of([file.upload.path for file in files])}.")
    return results, messages
