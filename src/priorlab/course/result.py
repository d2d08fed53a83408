"""What is known about one submission."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from priorlab.course.uploads import Upload
from priorlab.exercises.feedback import Feedback
from priorlab.exercises.question import plain_id

GRADED, AWAITING, NEEDS_REVIEW, REVIEWED = "graded", "awaiting marking", "needs review", "reviewed"


class Adjusted(NamedTuple):
    """A row of adjustments.csv as it fell on one student's exercise or total."""

    target: str
    reason: str
    before: float | None
    after: float


@dataclass
class Result:
    """A submission's marks. A mark of None is not known yet, which is not the same as 0."""

    upload: Upload
    typed_id: str = ""
    #: A hash of the cells, which ties an instructor's review to the work that was reviewed.
    fingerprint: str = ""
    #: A hash of the file, which does the same for one that has no cells.
    checksum: str = ""
    #: The numbers against which each exercise was judged.
    numbers: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The student's code for each answer that is not blank or written, and any numbers it gave.
    sources: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    feedback: dict[str, Feedback] = field(default_factory=dict)
    marks: dict[str, float | None] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    #: The row of each written answer in written.csv, and the text that format 1 keyed it on.
    keys: dict[str, str] = field(default_factory=dict)
    format_1_written: dict[str, str] = field(default_factory=dict)
    #: The exercises that have changed since they were issued, with the tag of the issued numbers.
    changed: dict[str, str] = field(default_factory=dict)
    #: The instructor's comments, by exercise; that on the whole submission is under "".
    comments: dict[str, str] = field(default_factory=dict)
    #: Why a person must look at it.
    reasons: list[str] = field(default_factory=list)
    #: Those of the reasons that question whose notebook it is, or for which assignment.
    doubts: list[str] = field(default_factory=list)
    #: Whether the typed id can stand for this student. None if nothing shows whose id it is.
    id_is_own: bool | None = None
    #: What is worth knowing but changes no mark.
    notes: list[str] = field(default_factory=list)
    #: The instructor's mark for everything but the answers in ``written``.
    reviewed_score: float | None = None
    adjustments: list[Adjusted] = field(default_factory=list)
    #: What adjustments to the total come to, and whether one has fixed it for this student.
    total_change: float = 0
    total_is_set: bool = False
    #: The feedback page, within the folder of marks.
    page: str = ""

    @property
    def name(self) -> str:
        """The uploader's name, if the files came from Canvas or Moodle."""
        return self.upload.uploader.name if self.upload.uploader else ""

    @property
    def student(self) -> str:
        """The id typed in the notebook or, failing that, something else to know it by."""
        return self.typed_id or self.name or self.upload.path

    @property
    def owner(self) -> tuple[str, str]:
        """Who this belongs to, in terms that survive a second download of the submissions."""
        if self.upload.uploader:
            return self.upload.uploader.system, self.upload.uploader.id
        return ("id", plain_id(self.typed_id)) if self.typed_id else ("file", self.upload.path)

    @property
    def unmarked(self) -> list[str]:
        """The written answers that have no mark yet."""
        return [exercise for exercise in self.written if self.marks[exercise] is None]

    @property
    def held(self) -> dict[str, str]:
        """The changed exercises that have not been given a mark since."""
        return {name: tag for name, tag in self.changed.items() if self.marks[name] is None}

    @property
    def waits(self) -> list[str]:
        """Why some exercises wait for a decision that concerns the class, not this student."""
        settled = self.total_is_set or self.reviewed_score is not None
        return [
            f"{exercise} was not issued" + (" with the numbers that it has now" if tag else "")
            for exercise, tag in ({} if settled else self.held).items()
        ]

    @property
    def status(self) -> str:
        """Whether the score is final and, if not, what it waits for."""
        if not self.total_is_set:
            if self.reasons and self.reviewed_score is None:
                return NEEDS_REVIEW
            if self.unmarked or self.waits:
                return AWAITING
        return REVIEWED if self.reasons or self.reviewed_score is not None else GRADED

    @property
    def is_final(self) -> bool:
        """Whether the score waits for nothing."""
        return self.status in (GRADED, REVIEWED)

    @property
    def found(self) -> float:
        """The marks for everything but the answers in ``written``, apart from any review."""
        return sum(mark or 0 for name, mark in self.marks.items() if name not in self.written)

    @property
    def review_change(self) -> float:
        """What the review added to the marks for the exercises."""
        return 0 if self.reviewed_score is None else round(self.reviewed_score - self.found, 2)

    @property
    def total(self) -> float:
        """The sum of all that is known so far."""
        marks = sum(mark or 0 for mark in self.marks.values())
        return max(0, round(marks + self.review_change + self.total_change, 2))

    @property
    def score(self) -> float | None:
        """The total, except that work under review never gets a bare 0."""
        return None if self.status == NEEDS_REVIEW and not self.total else self.total
