"""How the course tools tell an instructor what went wrong."""

from pathlib import Path

_MOST_NAMES = 10  # in one message, which a whole class would flood


class CourseError(Exception):
    """Something that the user can put right. The message says what."""


def in_the_way(path: Path) -> CourseError:
    """The refusal to write over a file that holds something else."""
    return CourseError(f"{path} exists and differs. Choose another --out, or add --force.")


def some_of(names: list[str], separator: str = "; ") -> str:
    """Names for a message, with a count in place of the end of a long list."""
    more = len(names) - _MOST_NAMES
    return separator.join(names[:_MOST_NAMES] + ([f"and {more} more"] if more > 0 else []))
