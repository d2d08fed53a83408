"""Make way for a run's reports, without losing anything that a person put in their folder."""

import hashlib
from itertools import count
from pathlib import Path
from typing import Self

RECORD = ".priorlab-reports"


class Outputs:
    """The reports of one run. Entering clears the last run's, and leaving records this one's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        #: What the instructor should be told about files that were set aside.
        self.messages: list[str] = []
        self._claimed: dict[Path, None] = {}

    def __enter__(self) -> Self:
        record = self.folder / RECORD
        for line in record.read_text(encoding="utf-8").splitlines() if record.exists() else []:
            checksum, _, name = line.partition(" ")
            path = self.folder / name
            if not path.is_file() or not path.resolve().is_relative_to(self.folder.resolve()):
                continue
            if _checksum(path) == checksum:
                path.unlink()
                continue
            self.messages.append(
                f"{path} had been edited, and your version is now {set_aside(path, 'edited')}. "
                "To change a mark, use adjustments.csv."
            )
        record.unlink(missing_ok=True)
        return self

    def claim(self, name: str) -> Path:
        """Where to write the report of this name. A file that is there already is renamed."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path not in self._claimed and (path.exists() or path.is_symlink()):
            self.messages.append(
                f"{path} was not written by priorlab, and is now {set_aside(path, 'kept')}."
            )
        self._claimed[path] = None
        return path

    def __exit__(self, *_error: object) -> None:
        lines = [
            f"{_checksum(path)} {path.relative_to(self.folder).as_posix()}\n"
            for path in self._claimed
            if path.is_file()
        ]
        (self.folder / RECORD).write_text("".join(lines), encoding="utf-8")


def set_aside(path: Path, why: str) -> str:
    """Rename a file, over no other, and return its new name."""
    names = (path.with_stem(f"{path.stem}.{why}-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists())).name


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
