"""Marks one task of many hand-ins, by this checkout's tests. Several threads may use it."""
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from course.errors import CourseError
from course.exercises import builder, copies, tasks, trial
from course.exercises.catalog import Exercise
from course.exercises.tasks import Task
from course.grader import grading, hand_ins, tiers
from course.grader.reports import Grade
from course.machine import limits
from course.running import bounded
from course.steps import checking
from course.steps.ladder import Step
from course.testing import googletest
from course.testing.googletest import Outcome


def shape(files: copies.Files) -> dict[str, bytes | None]:
    """All that configuring a build depends on."""
    return {name: content if name.endswith(("CMakeLists.txt", ".cmake")) else None
            for name, content in files.items()}


def ready_made(files: copies.Files, folder: Path) -> Path:
    """A server in any language."""
    copies.write(files, folder)
    for name in files:  # A zip may have lost the right to execute.
        (folder / name).chmod(0o755)
    return folder / hand_ins.PROGRAM


def nothing_for(marker: "Marker | StepMarker", reason: str) -> list[Grade]:
    return [Grade(marker.task.name, [Outcome("tests", "failed", reason)], marker.worth)]


class Marker:
    builds = threading.Semaphore(limits.compilers())

    def __init__(self, task: Task, worth: float, tier: str, patience: float, scratch: Path) -> None:
        self.task, self.worth, self._tier, self._patience = task, worth, tier, patience
        self._scratch = scratch
        self._start = tasks.start_of(task)
        # Hand-ins take turns on the bench, so that each compiles only what differs from the last.
        self._bench, self._turn = scratch / task.name, threading.Lock()

    def prepare(self) -> None:
        """Builds all that the hand-ins share, so that none is charged for the time."""
        copies.write(self._start, self._bench)
        programs = self._compile(self._bench, bounded.never)
        if isinstance(self.task, Exercise):
            trial.own_tests(self.task, programs)
            trial.contract_tests(self.task, programs)
        else:
            tiers.groups(programs / self.task.chapter.target, self.task, self._tier)

    def mark(self, files: copies.Files, runner: googletest.Runner) -> list[Grade]:
        try:
            with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
                return self._test(self._server(files, Path(folder), runner), runner)
        except (CourseError, OSError) as error:
            return nothing_for(self, str(error))

    def _test(self, server: Path, runner: googletest.Runner) -> list[Grade]:
        if isinstance(self.task, Exercise):
            verdict = trial.verdict(trial.run(self.task, server.parent, runner))
            return [Grade(self.task.name, [verdict], self.worth)]
        groups = tiers.groups(server, self.task, self._tier)
        worth = self.worth / len(groups)
        return [replace(grade, name=f"{self.task.name}/{grade.name}", worth=worth)
                for grade in grading.run(groups, groups[0].tests[0], runner)]

    def _server(self, files: copies.Files, folder: Path, runner: googletest.Runner) -> Path:
        """Leaves the student's programs in `folder`."""
        if isinstance(self.task, Exercise):  # No test of a stage is built in its folder.
            files = {name: files[name] for name in files if hand_ins.is_students(name)}
        elif hand_ins.PROGRAM in files:
            return ready_made(files, folder)
        files = self._start | files
        with self._place_for(files, folder) as copy, self.builds:
            copies.write(files, copy)
            programs = self._compile(copy, bounded.after(self._patience, runner.leaving.is_set))
            shutil.copytree(programs, folder / "bin")
        return folder / "bin" / self.task.chapter.target

    @contextmanager
    def _place_for(self, files: copies.Files, folder: Path) -> Iterator[Path]:
        """A hand-in that is configured differently could spoil the bench for those after it."""
        if shape(files) != shape(self._start):
            yield folder / "copy"
        else:
            with self._turn:
                yield self._bench

    def _compile(self, copy: Path, give_up: bounded.GiveUp) -> Path:
        if isinstance(self.task, Exercise):
            return trial.compile_for(self.task, copy, give_up=give_up)
        return builder.compile_copy(copy, [self.task.chapter.target], "plain", give_up=give_up)


class StepMarker:
    def __init__(self, task: Step, worth: float, patience: float, scratch: Path) -> None:
        self.task, self.worth, self._patience, self._scratch = task, worth, patience, scratch

    def prepare(self) -> None:
        checking.prepare()

    def mark(self, files: copies.Files, runner: googletest.Runner) -> list[Grade]:
        try:
            with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
                verdict = self._judge(files, Path(folder), runner)
        except (CourseError, OSError) as error:
            return nothing_for(self, str(error))
        return [Grade(self.task.name, [verdict], self.worth)]

    def _judge(self, files: copies.Files, folder: Path, runner: googletest.Runner) -> Outcome:
        if hand_ins.PROGRAM in files:
            return checking.judge(self.task, {"": ready_made(files, folder)}, None, runner)
        with Marker.builds:
            give_up = bounded.after(self._patience, runner.leaving.is_set)
            builds = {kind: checking.compile_files(files, kind, scratch=folder, give_up=give_up)
                      for kind in checking.sanitizers_of(self.task)}
        return checking.judge(self.task, builds, files, runner)
