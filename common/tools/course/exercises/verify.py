"""Proves that each exercise's start compiles and fails its tests, and that its solution passes.
Each of its mistakes, made in the solution, must fail too, and so must each stage's.

The copies of one chapter take turns in one folder, so a build compiles only what differs from the
one before. Their programs are set aside and tested while the next copy builds.
"""
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from course import terminal
from course.code import build
from course.errors import CourseError
from course.exercises import builder, copies, mistakes, trial
from course.exercises.catalog import Exercise
from course.exercises.claims import Claims
from course.exercises.tasks import Stage, Task
from course.grader import confine, tiers
from course.machine import needs, packages, sanitizers
from course.paths import BUILD, ROOT
from course.running import processes
from course.testing.results import Results

BENCHES = BUILD / "exercises"


def check_folder(exercise: Exercise) -> None:
    for name in ("README.md", "hints.md", "explanation.md"):
        if not (exercise.folder / name).exists() or not exercise.text(name):
            raise CourseError(f"{name} is missing or empty")
    if not exercise.title or not exercise.hints():
        raise CourseError("it needs a title, and hints.md a `## ` heading above each hint")


def check_format(task: Task, files: copies.Files, bench: Path) -> None:
    changes = copies.changes(copies.of_chapter(task.chapter), files)
    names = [each.name for each in changes if each.new and each.name.endswith((".cpp", ".hpp"))]
    if names:
        processes.output_of(
            ["clang-format-19", f"--style=file:{ROOT / '.clang-format'}", "--dry-run", "--Werror",
             *names], "clang-format-19 would change it", cwd=bench)


def compile_files(task: Task, files: copies.Files, scratch: Path, tidy: bool = False) -> Path:
    """Returns a new folder that holds the programs."""
    bench = BENCHES / task.chapter.name
    with build.exclusive(bench / "build"):
        copies.write(files, bench)
        if tidy:
            check_format(task, files, bench)
        programs = (trial.compile_for(task, bench, strict=True) if isinstance(task, Exercise) else
                    builder.compile_copy(bench, [task.chapter.target], "plain", strict=True))
        return Path(shutil.copytree(programs, Path(tempfile.mkdtemp(dir=scratch), "bin")))


def examine_exercise(exercise: Exercise, claims: Claims, scratch: Path) -> None:
    name = exercise.name
    check_folder(exercise)
    programs = compile_files(exercise, copies.of_exercise(exercise, "start"), scratch, tidy=True)
    claims.fails(f"the start of {name} fails", trial.own_tests(exercise, programs), name)
    right = copies.of_exercise(exercise, "solution")
    programs = compile_files(exercise, right, scratch, tidy=True)
    claims.passes(f"the solution of {name} passes", trial.own_tests(exercise, programs)
                  + trial.contract_tests(exercise, programs), name)
    for mistake in mistakes.read(exercise.folder):
        file = f"{exercise.chapter.name}/{mistake.where}"
        programs = compile_files(exercise, right | mistake.made_in({file: right[file]}), scratch)
        claims.fails(f"{name} is caught when it {mistake.what}",
                     mistake.among(trial.own_tests(exercise, programs)), name)


def examine_stage(stage: Stage, claims: Claims, scratch: Path) -> None:
    """The chapter's own server is the right answer."""
    right = copies.of_chapter(stage.chapter)
    for mistake in mistakes.read(Path(tiers.__file__).parent):
        if (file := mistake.where).startswith(stage.chapter.name):
            programs = compile_files(stage, right | mistake.made_in({file: right[file]}), scratch)
            groups = tiers.groups(programs / stage.chapter.target, stage, "core")
            claims.fails(f"{stage.name} is caught when it {mistake.what}",
                         mistake.among([test for group in groups for test in group.tests]))


def verify(tasks: Sequence[Task], verbose: bool = False) -> Results:
    packages.require([needs.CLANG_FORMAT])
    BENCHES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BENCHES) as scratch, confine.runner() as runner:
        claims = Claims(runner)
        for task in tasks:
            terminal.step(f"Building {task.name}")
            try:
                if isinstance(task, Stage):
                    examine_stage(task, claims, Path(scratch))
                elif obstacle := sanitizers.obstacle(task.sanitizer):
                    claims.settle(task.name, "skipped", obstacle)
                else:
                    examine_exercise(task, claims, Path(scratch))
            except CourseError as error:
                claims.settle(f"{task.name} is in order", "failed", str(error))
        return claims.conclude(verbose)
