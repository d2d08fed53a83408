"""The ``priorlab`` command. Each subcommand imports what it needs, so that it starts quickly."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@contextmanager
def _reporting(expected: type[Exception]) -> Iterator[None]:
    """Show this kind of error, and those of the file system, without a traceback."""
    try:
        yield
    except (expected, OSError) as error:
        raise click.ClickException(str(error)) from error


def _warn(message: str) -> None:
    click.secho(message, fg="red", err=True)


@click.group()
@click.version_option(package_name="priorlab")
def main() -> None:
    """Build, run, assign and grade the book Priors from Symmetry."""


@main.command()
@click.option("--out", type=_FOLDER, help="The folder to build into.")
@click.option("--pdf", is_flag=True, help="Make one PDF of the book.")
@click.option("--course", type=_FILE, help="A course file, from which to make a course's own site.")
def build(out: Path | None, pdf: bool, course: Path | None) -> None:
    """Build the website, and print the address of its first page."""
    from priorlab.course import CourseError
    from priorlab.site.build import build as build_book

    with _reporting(RuntimeError), _reporting(CourseError):
        click.echo(build_book(out, pdf, course, _warn).resolve().as_uri())


@main.command()
@click.argument("folder", type=_FOLDER, default=".")
def plans(folder: Path) -> None:
    """Copy the ready assignment files and course.toml into FOLDER, never over your own."""
    from priorlab.site.plan import copy_plans

    with _reporting(OSError):
        copied, kept = copy_plans(folder)
    if copied:
        click.echo(f"Wrote {', '.join(copied)} in {folder.resolve()}.")
    if kept:
        click.echo(f"Left as they were: {', '.join(kept)}.")


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def lab(arguments: tuple[str, ...]) -> None:
    """Copy the notebooks to DIR, never over your own work, and open them in JupyterLab."""
    from priorlab.site.lab import open_lab

    options = list(arguments)
    directory = Path(options.pop(0)) if options and not options[0].startswith("-") else None
    with _reporting(RuntimeError):
        open_lab(directory, options)


@main.command()
@click.argument("chapters", nargs=-1)
def exercises(chapters: tuple[str, ...]) -> None:
    """List the exercises of the named CHAPTERS, or of the whole book."""
    from priorlab.exercises import catalogue

    banks = catalogue.chapters()
    wanted = [name.replace("-", "_") for name in chapters] or list(banks)
    if unknown := [name for name in wanted if name not in banks]:
        raise click.UsageError(f"There is no chapter {unknown[0]!r}. Try: {', '.join(banks)}.")
    width = max(len(item.id) for name in wanted for item in banks[name])
    for name in wanted:
        click.secho(f"{name} (chapter {catalogue.bank(name).CHAPTER})", bold=True)
        for item in banks[name]:
            kind = type(item).__name__.lower()
            click.echo(
                f"  {item.id:{width}}  {kind:12}  {item.level:7}  {item.points:g} pt  {item.title}"
            )


@main.command()
@click.argument("assignment", type=_FILE)
@click.option("--out", type=_FOLDER, default=".", help="The folder to write into.")
@click.option("--solutions", is_flag=True, help="Write it solved.")
@click.option("--nbgrader", is_flag=True, help="Write a source notebook for nbgrader.")
@click.option("--gradescope", is_flag=True, help="Write an autograder for Gradescope.")
@click.option("--force", is_flag=True, help="Replace a different file of the same name.")
def assign(
    assignment: Path, out: Path, solutions: bool, nbgrader: bool, gradescope: bool, force: bool
) -> None:
    """Write a web page and a notebook for the whole class from an ASSIGNMENT file."""
    from priorlab.course import CourseError
    from priorlab.course.assignment import read_assignment
    from priorlab.course.issue import Edition, write_notebook
    from priorlab.course.set_page import PageUnavailable, page_path, refuse_other_file, write_page

    if solutions + nbgrader + gradescope > 1:
        raise click.UsageError("Choose only one of --solutions, --nbgrader and --gradescope.")
    if gradescope:
        return _assign_for_gradescope(assignment, out, force)
    edition: Edition = "solutions" if solutions else "nbgrader" if nbgrader else "student"
    with _reporting(CourseError):
        chosen = read_assignment(assignment)
        if edition == "student" and not force:
            refuse_other_file(page_path(chosen, out))
        path = write_notebook(chosen, out, edition, force)
    click.echo(f"Wrote {path} (exercises: {len(chosen.exercises)}, points: {chosen.max_score:g}).")
    if chosen.files:
        click.echo(f"Hand these out with it: {', '.join(chosen.files)}.")
    if edition != "student":
        click.echo("It holds the solutions: do not hand it out.")
        return
    with _reporting(CourseError):
        try:
            page = write_page(chosen, out)
        except PageUnavailable as error:
            _warn(f"The notebook is ready, but the web page was NOT written. {error}")
        else:
            click.echo(f"Wrote {page}: the same set as one web page, with nothing to install.")


def _assign_for_gradescope(assignment: Path, out: Path, force: bool) -> None:
    from priorlab.course import CourseError
    from priorlab.course.assignment import read_assignment
    from priorlab.course.gradescope.bundle import settings, write_autograder

    with _reporting(CourseError):
        chosen = read_assignment(assignment)
        path = write_autograder(chosen, out, force)
    click.echo(f"Wrote {path}. It holds the solutions: upload it to Gradescope only.")
    click.echo("\n".join(settings(chosen)))


@main.command()
@click.argument("assignments", type=_FILE, nargs=-1)
@click.option("--out", type=_FOLDER, default="priorlab-image", help="The folder to write into.")
def container(assignments: tuple[Path, ...], out: Path) -> None:
    """Write the recipe for a Docker image that grades on a Mac or Windows.

    It gets the packages that the private exercises of any ASSIGNMENTS import.
    """
    from priorlab.course import CourseError
    from priorlab.course.assignment import read_assignment
    from priorlab.course.container import RUN, write_recipe

    with _reporting(CourseError):
        write_recipe(out, map(read_assignment, assignments))
    click.echo(f'Wrote {out / "Dockerfile"}. Build it once:\n  docker build -t priorlab "{out}"')
    click.echo(f"Then, in your course's folder:\n  {RUN} grade ps1.toml inbox --out marks")


@main.command()
@click.argument("assignment", type=_FILE)
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=_FOLDER, required=True, help="The folder for marks and feedback.")
@click.option("--gradebook", type=_FILE, help="A Canvas or Moodle export, to make an import from.")
@click.option("--column", help="The gradebook's column, if not found from the title.")
@click.option("--groups", type=_FILE, help="Canvas's roster of groups, for a group assignment.")
@click.option("--fresh", is_flag=True, help="Leave out files graded into this folder before.")
@click.option("--jobs", type=click.IntRange(1), help="Submissions at a time [default: all cores].")
@click.option(
    "--time-limit",
    "seconds",
    type=click.FloatRange(0.1, 3600),
    default=10,
    show_default=True,
    help="Seconds for each statement or answer.",
)
@click.option(
    "--memory-limit",
    "megabytes",
    type=click.IntRange(500, 1_000_000),
    default=2000,
    show_default=True,
    help="Megabytes for each submission.",
)
@click.option("--no-sandbox", is_flag=True, help="Run student code with all your own rights.")
def grade(assignment: Path, submissions: Path, out: Path, no_sandbox: bool, **options: Any) -> None:
    """Grade SUBMISSIONS, a folder or a zip from Canvas or Moodle, against an ASSIGNMENT file."""
    from priorlab.course import CourseError, grading
    from priorlab.course.assignment import read_assignment

    for name in ("column", "groups"):
        if options[name] and not options["gradebook"]:
            raise click.UsageError(f"--{name} needs --gradebook.")
    with _reporting(CourseError):
        outcome = grading.grade(
            read_assignment(assignment),
            submissions,
            out,
            sandbox=not no_sandbox,
            progress=_progress,
            **options,
        )
    for result in outcome.results:
        if remarks := result.reasons + result.notes:
            _echo_plain(f"{result.student} ({result.status}): {'; '.join(remarks)}")
    counts = Counter(result.status for result in outcome.results)
    click.echo(", ".join(f"{status}: {count}" for status, count in counts.items()).capitalize())
    click.echo(f"Wrote grades.csv, summary.html and feedback/ in {out}.")
    for message in outcome.messages:
        _echo_plain(message)


def _progress(results: Iterable[Any], count: int) -> Iterator[Any]:
    with click.progressbar(results, count, "Grading", show_pos=True, file=sys.stderr) as bar:
        for done, result in enumerate(bar, start=1):
            # A log file gets no bar, so it gets a line for each tenth.
            if not sys.stderr.isatty() and 10 * done // count > 10 * (done - 1) // count:
                click.echo(f"  {done}/{count}", err=True)
            yield result


def _echo_plain(text: str) -> None:
    """Print text that came from students, without letting it control the terminal."""
    click.echo("".join(letter if letter.isprintable() else " " for letter in text))
