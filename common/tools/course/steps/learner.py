"""What a learner does with the steps, on one growing program in work/steps/."""
import os
import textwrap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course import terminal
from course.code import diffs
from course.errors import CourseError
from course.exercises import builder, copies, learner, workspace
from course.grader import confine, lessons
from course.machine import sanitizers
from course.paths import WORK
from course.steps import checking, ladder
from course.steps.ladder import SOURCE, Step
from course.terminal import course_line, paint
from course.testing import googletest
from course.testing.googletest import Outcome

FOLDER = WORK / "steps"
PASSED = WORK / "steps-passed"  # The program as it last passed each step, for a hand-in.
PLACE = workspace.PROGRESS / "step"
PATIENCE = 5  # Seconds. A learner waits for the verdict, on a machine that is their own.


def current() -> Step:
    return ladder.find(PLACE.read_text("utf-8")) if PLACE.exists() else ladder.everything()[0]


def move_to(step: Step) -> None:
    workspace.prepare()
    PLACE.parent.mkdir(exist_ok=True)
    PLACE.write_text(f"{step.number}\n")


def source() -> Path:
    """Makes an empty file if there is none."""
    workspace.prepare()
    copies.create(copies.for_editing({SOURCE: b"", "compile_flags.txt": b"-std=c++20\n"}), FOLDER)
    if not (FOLDER / SOURCE).exists():
        (FOLDER / SOURCE).touch()
    return Path(os.path.relpath(FOLDER / SOURCE))


def show_list() -> None:
    print(terminal.table([
        [str(step.number), step.file.parts[-3], "now" if step == current() else
         "passed" * workspace.has_happened(step, "passed"), step.title]
        for step in ladder.everything()], left=4))


def show_task(step: Step) -> None:
    print(paint(f"Step {step.number} of {len(ladder.everything())}: {step.title}", "bold"),
          step.task(), paint("What the check does", "bold"), sep="\n\n")
    new = checking.new_tests(step)
    points = [lessons.of(name)["does"] for name in new]
    if classes := step.setting("names"):
        points.append(f"It looks for these classes: {', '.join(classes)}.")
    if len(new) < len(lessons.tests_of_step(step.number)):
        points.append("It repeats the earlier tests that still apply.")
    for point in points:
        print(textwrap.fill(point, 100, initial_indent="- ", subsequent_indent="  "))
    print(f"\nWrite in: {source()}\nRun it:   {course_line('step', 'run')}\n"
          f"Check it: {course_line('step', 'check')}\nStuck?    {course_line('step', 'hint')}")


def go(step: Step) -> None:
    move_to(step)
    show_task(step)


def join(step: Step) -> None:
    if FOLDER.exists():
        print(f"Your program is now in {workspace.move_aside(FOLDER)}.\n")
    source()
    copies.write(copies.read(FOLDER) | step.start(), FOLDER)
    go(step)


def programs(kinds: Sequence[str]) -> dict[str, Path]:
    """Builds the learner's file under each of these sanitizers, side by side."""
    file, folder = source(), FOLDER / "build"
    if not file.read_bytes().strip():
        raise builder.BuildError(f"{file} is empty; {course_line('step')} shows the task")
    checking.prepare()
    folder.mkdir(exist_ok=True)
    built = {kind: folder / ("server" if kind == "address" else f"server-{kind}") for kind in kinds}
    with ThreadPoolExecutor() as pool:
        warnings, *_ = pool.map(lambda kind: checking.compile_source(file, built[kind], kind, "-g"),
                                kinds)
    print(warnings, end="")
    return built


def check(step: Step, server: Path | None) -> Outcome:
    """A pass moves the learner on to the next step."""
    terminal.step(f"Checking step {step.number}: {step.title}")
    source()
    files = None if server else copies.read(FOLDER)
    try:
        builds = {"": server} if server else programs(checking.sanitizers_of(step))
        with confine.runner() as runner:
            verdict = checking.judge(step, builds, files, runner,
                                     SIO_PATIENCE=str(googletest.patience(PATIENCE)))
    except builder.BuildError as error:
        verdict = Outcome("tests", "failed", str(error))
    if verdict.status == "skipped":
        raise CourseError(verdict.reason)
    if verdict.status == "failed":
        print(f"{paint('FAILED', 'red')} {verdict.reason}\n\n"
              f"Not yet. Stuck? {course_line('step', 'hint')}")
        return verdict
    if files and checking.has_threads(step) and (obstacle := sanitizers.obstacle("thread")):
        print(f"{paint('skipped', 'yellow')} the look for races: {obstacle}")
    workspace.note(step, "passed")
    if files:
        copies.write(files, PASSED / step.name)
    print(paint(f"Step {step.number} passes.", "green"),
          f"Compare with ours: {course_line('step', 'solution', step.number)}")
    if step.number >= current().number and (later := ladder.everything()[step.number:]):
        move_to(later[0])
        print(f"Next is step {later[0].number}, {later[0].title}: {course_line('step')}")
    return verdict


def hint(step: Step) -> None:
    learner.reveal(step, step.hints(), course_line("step", "solution", step.number))


def show_solution(step: Step) -> None:
    changes = copies.changes(step.start(), step.solution())
    terminal.page("\n".join(diffs.patch(changes, "before", step.name)).lstrip() + "\n")


def work() -> dict[str, copies.Files]:
    """By the step's name. The step in hand counts as it stands, unless it has passed."""
    now = copies.read(FOLDER) if FOLDER.is_dir() else {}
    return ({current().name: now} if now.get(SOURCE) else {}) | {
        step.name: copies.read(PASSED / step.name) for step in ladder.everything()
        if (PASSED / step.name).is_dir()}
