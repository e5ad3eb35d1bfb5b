"""Runs a stage's tests on one server, and shows how it did."""
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from pathlib import Path

from course import terminal
from course.chapters import Chapter
from course.errors import CourseError
from course.exercises import builder
from course.grader import lessons, reports
from course.grader.tiers import Group
from course.testing import googletest
from course.testing.googletest import Outcome, Test

NOT_RUN = "Not run; the first test says why."


def copy_at(path: Path, chapter: Chapter) -> Path:
    """A copy may be named by its chapter's folder too."""
    path = path.expanduser().absolute()
    return (path.parent if path.name == chapter.name else path).resolve()


def program_at(path: Path, chapter: Chapter, sanitizer: str | None) -> Path:
    """The server itself or, for a folder from `./course start`, what that builds."""
    path = path.expanduser().absolute()
    if "=" in str(path):  # The fixtures start it through env(1).
        raise CourseError(f"{path} has a = in it, which would be taken for a variable; move it")
    if path.is_dir():
        copy = copy_at(path, chapter)
        if not (copy / "CMakeLists.txt").exists() or not (copy / chapter.name).is_dir():
            raise CourseError(f"{path} is a folder, but not one from ./course start "
                              f"{chapter.number}; name the program in it")
        terminal.step(f"Building {os.path.relpath(copy)} (the first build takes longest)")
        return builder.compile_copy(copy, [chapter.target], sanitizer or "plain") / chapter.target
    if sanitizer:
        raise CourseError("--sanitize needs a folder to build; this program is built already")
    if not path.exists():
        raise CourseError(f"there is no {path}; for a command with arguments, write a script")
    if not os.access(path, os.X_OK):
        raise CourseError(f"{path} is not executable; a script needs a #! line and chmod +x")
    return path


def narrow(groups: Sequence[Group], regex: str) -> list[Group]:
    try:
        kept = [Group(group.name, [test for test in group.tests
                                   if re.search(regex, f"{group.name}/{test.label}")])
                for group in groups]
    except re.error as error:
        raise CourseError(f"--only {regex!r} is no regular expression: {error}") from error
    if not any(group.tests for group in kept):
        raise CourseError(f"no test's name matches {regex!r}")
    return [group for group in kept if group.tests]


def all_failed(groups: Sequence[Group], reason: str) -> reports.Grades:
    """Every test fails, and the first says why."""
    failures = [[Outcome(test.label, "failed", NOT_RUN) for test in group.tests]
                for group in groups]
    failures[0][0] = replace(failures[0][0], reason=reason)
    return [reports.Grade(group.name, outcomes) for group, outcomes in zip(groups, failures)]


def run(groups: Sequence[Group], opening: Test, runner: googletest.Runner,
        on_failure: Callable[[Outcome], None] = lambda _: None) -> reports.Grades:
    """Runs `opening` alone first, as all would wait in vain for a server that fails it."""
    opened = runner.start(opening)
    if (first := lessons.taught(opened.result())).status == "failed":
        on_failure(first)
        return all_failed(groups, first.reason)
    runs = {group.name: [opened if test == opening else runner.start(test) for test in group.tests]
            for group in groups}
    for done in as_completed([each for name in runs for each in runs[name]]):
        if done.result().status == "failed":
            on_failure(lessons.taught(done.result()))
    return [reports.Grade(name, [lessons.taught(each.result()) for each in runs[name]])
            for name in runs]
