"""The students in a gradebook, and which of them a submission belongs to."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from priorlab.course.errors import CourseError
from priorlab.course.result import Result
from priorlab.course.upload_names import CANVAS, DEFAULT_GROUP, MOODLE, Uploader
from priorlab.exercises.question import plain_id


@dataclass(frozen=True)
class Person:
    """A student's row. ``logins`` are the ids that they might type, such as an email address."""

    row: int
    id: str
    name: str
    logins: frozenset[str]
    group: str = ""
    late: bool = False
    draft: bool = False
    #: Why no mark may be entered in this row, if none may.
    closed: str = ""


@dataclass(frozen=True)
class Claim:
    """Who gets a submission's mark, and why a person should check that, if one should."""

    people: tuple[Person, ...] = ()
    doubt: str = ""
    #: The group that handed it in, if one did.
    group: str = ""


class Roster:
    """Finds students by their system's id, by an id that they typed, or by their group.

    ``placeholder`` is what Moodle calls every student under blind marking.
    """

    def __init__(self, system: str, people: list[Person], placeholder: str = "") -> None:
        self._system, self._placeholder = system, _letters(placeholder)
        self._by_id = {person.id: person for person in people}
        self._by_alias: dict[str, list[Person]] = defaultdict(list)
        self._by_group: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            mailboxes = {login.partition("@")[0] for login in person.logins}
            for alias in set(
                map(_comparable, {person.id, person.name, *person.logins, *mailboxes})
            ):
                self._by_alias[alias].append(person)
            if person.group:
                self._by_group[_letters(person.group)].append(person)

    def claim(self, result: Result) -> Claim:
        """The uploader's rows or, where no uploader is named, those of the id in the notebook."""
        uploader = result.upload.uploader
        if uploader and uploader.system != self._system:
            raise CourseError(
                f"The submissions come from {uploader.system}, but the gradebook from "
                f"{self._system}."
            )
        named = self._named_in(result)
        if not uploader or uploader.anonymous:
            if len(named) == 1:
                # Canvas has groups only if the instructor gave them for this assignment.
                grouped = self._system == CANVAS and named[0].group
                return self._whole_group(named[0]) if grouped else Claim(tuple(named))
            doubt = f"the id matches {len(named)} students in the gradebook"
            return Claim(doubt=doubt if result.typed_id else "")
        claim = self._canvas(uploader) if self._system == CANVAS else self._moodle(uploader)
        may_sign = self._by_group[_letters(claim.group)] if claim.group else claim.people
        if claim.doubt or not result.typed_id or set(named) & set(may_sign):
            return claim
        if named or any(person.logins for person in may_sign):
            whose = "that of a member of the group" if claim.group else "the uploader's"
            return Claim(claim.people, f"the id is not {whose}", claim.group)
        return claim

    def id_is_own(self, result: Result) -> bool | None:
        """Whether the typed id is the uploader's; None unless the gradebook can place both."""
        uploader, named = result.upload.uploader, self._named_in(result)
        if not uploader or uploader.anonymous or not named:
            return None
        return not set(named).isdisjoint(self.claim(result).people)

    def _named_in(self, result: Result) -> list[Person]:
        return self._by_alias.get(_comparable(result.typed_id), []) if result.typed_id else []

    def _whole_group(self, member: Person) -> Claim:
        alike = self._by_group[_letters(member.group)]
        members = tuple(person for person in alike if person.group == member.group)
        return Claim(members, group=member.group)

    def _canvas(self, uploader: Uploader) -> Claim:
        """A group's files bear the group's name, and the id of one of its members."""
        person = self._by_id.get(uploader.id)
        if person is None:
            return Claim(doubt="the uploader is not in the gradebook")
        if person.group and _is_name_of(uploader.name, person.group):
            return self._whole_group(person)
        if _is_name_of(uploader.name, person.name):
            return Claim((person,))
        return Claim(
            (person,),
            f"the upload is named {uploader.name!r}, but Canvas user {person.id} is {person.name}. "
            "If it is a group's, list the group in --groups. A review marks that user only",
        )

    def _moodle(self, uploader: Uploader) -> Claim:
        """A group's folder bears the group's id, which may equal some participant's by chance."""
        if uploader.id == DEFAULT_GROUP:
            return Claim(doubt="the upload is shared by all the students who are in no group")
        name = _letters(uploader.name)
        if members := self._by_group.get(name):
            if len({person.group for person in members}) > 1:
                return Claim(doubt=f"several groups have a name like {uploader.name!r}")
            return self._whole_group(members[0])
        person = self._by_id.get(uploader.id)
        if person is None:
            return Claim(doubt="the uploader is not in the gradebook")
        if name == self._placeholder or _is_name_of(uploader.name, person.name):
            # Older versions give each member a copy, under the group's name and then their own.
            shared = person.group and name.startswith(_letters(person.group))
            return Claim((person,), group=person.group if shared else "")
        return Claim(
            doubt=f"the folder is named {uploader.name!r}, but {MOODLE} participant {person.id} is "
            f"{person.name}. If it is a group's, export a worksheet that has the Group column"
        )


def _comparable(text: str) -> str:
    """An id without the leading zeros that a spreadsheet may have dropped."""
    plain = plain_id(text)
    return plain.lstrip("0") if plain.isdigit() else plain


def _letters(name: str) -> str:
    """A name without the case, accents, spaces and punctuation that a file's name may lose."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _is_name_of(in_file_name: str, name: str) -> bool:
    """Whether one holds all of the other, in any order of words and with or without accents."""
    # Taking out one word at a time can go astray where one begins the other, as in Bo, Bob.
    if sorted(_letters(in_file_name)) == sorted(_letters(name)):
        return True
    for spelling in (name, name.encode("ascii", "ignore").decode()):
        rest, missing = _letters(in_file_name), False
        words = sorted(filter(None, map(_letters, spelling.split())), key=len, reverse=True)
        for word in words:
            missing |= word not in rest
            rest = rest.replace(word, "", 1)
        if not rest or (words and not missing and spelling is name):
            return True
    return False
