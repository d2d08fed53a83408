"""Turn the results for files into results for students, and question any doubtful identity."""

from collections import defaultdict
from collections.abc import Callable, Hashable

from priorlab.course.errors import some_of
from priorlab.course.gradebook_import import Gradebook
from priorlab.course.result import Result
from priorlab.course.roster import Claim
from priorlab.exercises.question import plain_id


def reconcile(files: list[Result], gradebook: Gradebook | None) -> list[Result]:
    """One result for each uploader, or for each notebook where the uploaders are not known."""
    results = [chosen for group in _group(files, _bundle) for chosen in _choose(group)]

    claims = {
        id(result): gradebook.roster.claim(result) if gradebook else Claim() for result in results
    }
    if gradebook:
        for result in results:
            result.id_is_own = gradebook.roster.id_is_own(result)
    _question_shared_ids(results, claims)
    for result in results:
        claim = claims[id(result)]
        result.notes[:0] = result.upload.notes
        if claim.doubt:
            result.reasons.append(claim.doubt)
        if any(person.draft for person in claim.people):
            result.reasons.append("it is a draft, which was never submitted")
        if any(person.late for person in claim.people):
            result.notes.insert(0, "late")
        if len(claim.people) > 1:
            result.notes.append(f"for {' / '.join(person.name for person in claim.people)}")
    return sorted(results, key=lambda result: (plain_id(result.student), result.upload.path))


def _question_shared_ids(results: list[Result], claims: dict[int, Claim]) -> None:
    """Ids are shared if they are spelt alike, or if the gradebook has them in one row."""
    named = [result for result in results if result.typed_id]
    placed = [item for item in named if claims[id(item)].people and not claims[id(item)].doubt]
    reasons: dict[int, str] = {}
    for group in (
        *_group(named, lambda result: plain_id(result.typed_id)),
        *_group(placed, lambda result: claims[id(result)].people),
    ):
        # Moodle may give each member of a group a copy of the one upload.
        copies = {(claims[id(result)].group, result.fingerprint) for result in group}
        if len(group) == 1 or (len(copies) == 1 and claims[id(group[0])].group):
            continue
        for result in group:
            other = group[1] if result is group[0] else group[0]
            reasons[id(result)] = f"the id is used {len(group)} times, also in {other.upload.path}"
    for result in named:
        if id(result) in reasons:
            result.reasons.append(reasons[id(result)])
            result.id_is_own = False


def _group(results: list[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())


def _bundle(result: Result) -> Hashable:
    uploader = result.upload.uploader
    return (uploader.system, uploader.id) if uploader else result.upload.path


def _choose(files: list[Result]) -> list[Result]:
    """The file that counts among one uploader's, or several if they name different students."""
    if len(files) == 1:
        return files
    notebooks = [file for file in files if file.fingerprint] or files[:1]
    others = [file.upload.path for file in files if not file.fingerprint]
    named = [file for file in notebooks if file.typed_id] or notebooks
    unnamed = [file for file in notebooks if not file.typed_id and named is not notebooks]
    by_id = _group(named, lambda file: plain_id(file.typed_id))
    chosen = []
    for versions in by_id:
        latest = max(versions, key=lambda file: file.upload.order)
        best = max(versions, key=lambda file: (file.score or 0, file is latest))
        if not best.fingerprint:
            # A review covers all of these files, and so lapses when any of them changes.
            best.checksum = "".join(sorted(file.checksum for file in files))
        if len(notebooks) > 1:
            best.notes.append(f"repeated upload: {len(notebooks)} notebooks")
        ordered = [file.upload.order for file in versions].count(latest.upload.order) == 1
        differ = any((file.marks, file.written) != (best.marks, best.written) for file in versions)
        if best is not latest or (differ and not ordered):
            best.reasons.append("the uploader's notebooks differ; the best was counted")
        if later := [file for file in unnamed if file.upload.order >= best.upload.order]:
            best.reasons.append(f"{later[0].upload.path} may be newer, but has no student id")
        if len(by_id) > 1:
            best.reasons.append("the uploader handed in notebooks with different ids")
        if best.fingerprint and others:
            # A PDF beside the notebook is no fault, unless it may hold missing or newer answers.
            blank = any(feedback.status == "unanswered" for feedback in best.feedback.values())
            doubtful = blank or any(path.endswith(".ipynb") for path in others)
            remarks = best.reasons if doubtful else best.notes
            remarks.append(f"also handed in, but not marked: {some_of(others, ', ')}")
        chosen.append(best)
    return chosen
