"""What a learner does with an exercise."""
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from course import terminal
from course.errors import CourseError
from course.exercises import builder, catalog, copies, trial, workspace
from course.exercises.catalog import Exercise
from course.exercises.tasks import Task
from course.exercises.workspace import how_to
from course.machine import packages
from course.terminal import paint
from course.testing import googletest
from course.testing.googletest import Outcome
from course.testing.results import Results

BETWEEN_LOOKS = 0.3  # Seconds, while watching a copy.


def state(exercise: Exercise) -> str:
    if workspace.has_happened(exercise, "passed"):
        return "passed"
    return "started" if workspace.copy_of(exercise).exists() else ""


def show_progress(exercises: list[Exercise]) -> None:
    passed = sum(state(each) == "passed" for each in exercises)
    following = next((each for each in exercises if state(each) != "passed"), None)
    advice = f" Next: {how_to('start', following)}" if following else ""
    print(f"\n{passed} of {len(exercises)} passed.{advice}")


def show_list(exercises: list[Exercise]) -> None:
    older = [each for each in exercises if workspace.version_of(each) != each]
    print(terminal.table([[each.chapter.name[:2], each.name, each.kind,
                           state(each) + "*" * (each in older), each.title]
                          for each in exercises], left=5))
    if older:
        print(f"\n* A newer version exists. To move on: {how_to('update', older[0])}")
    show_progress(exercises)


def start(exercise: Exercise) -> None:
    fresh = workspace.create(exercise)
    where = os.path.relpath(workspace.copy_of(exercise) / exercise.chapter.name)
    print(workspace.announced_version_of(exercise).text("README.md"), end="\n\n")
    print(paint(f"Your copy is in {where}", "bold") if fresh else
          f"Your copy in {where} is as you left it. To begin again: {how_to('reset', exercise)}")
    print(f"Run it:   {how_to('run', exercise)}\n"
          f"Test it:  {how_to('check', exercise)}\n"
          f"Stuck?    {how_to('hint', exercise)}")


def reset(task: Task) -> None:
    if workspace.copy_of(task).exists():
        print(f"Your copy is now in {workspace.move_aside(workspace.copy_of(task))}.")
    workspace.forget(task)
    print(f"To begin again: {how_to('start', task)}")


def announce_build(copy: Path) -> None:
    terminal.step(f"Building {os.path.relpath(copy)} (the first build takes longest)")


def program_of(task: Task, sanitized: bool) -> Path:
    """Builds the program that the task is about: an example if it names one, or else the server."""
    copy, task = workspace.existing_copy(task), workspace.announced_version_of(task)
    target, flavour = task.chapter.target, "plain"
    if isinstance(task, Exercise):
        packages.require(task.needs)
        target = [*task.targets, target][0]
        if sanitized and task.sanitizer:
            trial.require(task)
            flavour = task.sanitizer
    announce_build(copy)
    return builder.compile_copy(copy, [target], flavour) / target


def judge(exercise: Exercise, copy: Path) -> Outcome:
    """Also shows what it found."""
    announce_build(copy)
    try:
        programs = trial.compile_for(exercise, copy)
    except builder.BuildError as error:
        print(f"{paint('FAILED', 'red')} {error}")
        return Outcome("tests", "failed", str(error))
    terminal.step("Running the tests")
    with googletest.Runner() as runner:
        outcomes = trial.run(exercise, programs, runner, googletest.patience() + 4)
    verdict, results = trial.verdict(outcomes), Results()
    if verdict.status == "skipped":
        raise CourseError(verdict.reason)
    for outcome in outcomes:
        results.add_outcome(outcome.label, outcome.status, outcome.reason)
    print(f"{paint('FAILED', 'red')} {verdict.reason}\n\nYour programs are in "
          f"{os.path.relpath(programs)}" if results.failed else results.summary())
    return verdict


def check(exercise: Exercise) -> Outcome:
    copy, exercise = workspace.existing_copy(exercise), workspace.announced_version_of(exercise)
    verdict = judge(exercise, copy)
    if verdict.status == "passed":
        workspace.note(exercise, "passed")
        print(f"\n{exercise.text('explanation.md')}")
        show_progress(catalog.everything())
    else:
        workspace.forget(exercise, "passed")
        print(f"\nNot yet.\nRun it:   {how_to('run', exercise)}\n"
              f"Stuck?    {how_to('hint', exercise)}")
    return verdict


def at_each_save(copy: Path, action: Callable[[], object]) -> None:
    """Acts at once, and then whenever the copy's sources have changed, until Ctrl-C."""
    seen = None
    while True:
        files = seen
        with suppress(FileNotFoundError):  # An editor is replacing the file.
            files = copies.read(copy)
        if files != seen:
            seen = files
            action()
            terminal.step("Waiting for you to save a change. Ctrl-C ends this.")
        time.sleep(BETWEEN_LOOKS)


def reveal(task: workspace.Named, hints: list[str], how_to_see_the_answer: str) -> None:
    """Shows the hints that have been seen, and one more."""
    for number, text in enumerate(hints, 1):
        print(paint(f"Hint {number} of {len(hints)}", "bold"), text, "", sep="\n")
        if not workspace.has_happened(task, f"hint-{number}"):
            workspace.note(task, f"hint-{number}")
            if number < len(hints):
                print("Ask again for the next one.")
                return
    print(f"That is all. To see the answer: {how_to_see_the_answer}")


def hint(exercise: Exercise) -> None:
    reveal(exercise, workspace.announced_version_of(exercise).hints(), how_to("solution", exercise))
