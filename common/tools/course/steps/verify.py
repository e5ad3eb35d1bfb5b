"""Proves that each step passes its own check and fails the next, and that mistakes are caught."""
import functools
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.exercises import mistakes
from course.exercises.claims import Claims
from course.grader import confine
from course.machine import limits, sanitizers
from course.steps import checking
from course.steps.ladder import Step
from course.testing.results import Results


def examine(step: Step, claims: Claims, scratch: Path) -> None:
    if reason := checking.obstacle(step):
        return claims.settle(step.name, "skipped", reason)
    build = functools.partial(checking.compile_files, scratch=scratch)
    for kind in checking.sanitizers_of(step):
        claims.passes(f"{step.name} passes its check under the {kind} sanitizer",
                      checking.tests_of(step, {kind: build(step.solution(), kind, "-Werror")}))
    if step.setting("names"):
        told_apart = (checking.missing_classes(step, step.start())
                      and not checking.missing_classes(step, step.solution()))
        claims.settle(f"{step.name} alone has its classes", "passed" if told_apart else "failed")
    elif step.before():
        tests = checking.tests_of(step, {"address": build(step.start(), "address")})
        claims.fails(f"the step before {step.name} fails its check",
                     [test for test in tests if test.name in checking.new_tests(step)])
    for mistake in mistakes.read(step.file.parent):
        if mistake.where == str(step.number):
            claim = f"{step.name} is caught when it {mistake.what}"
            kind = "thread" if mistake.test.startswith(checking.RACES) else "address"
            if reason := sanitizers.obstacle(kind):
                claims.settle(claim, "skipped", reason)
                continue
            program = build(mistake.made_in(step.solution()), kind, "-w")
            claims.fails(claim, mistake.among(checking.tests_of(step, {kind: program})))


def verify(steps: Sequence[Step], verbose: bool) -> Results:
    checking.prepare()
    with (tempfile.TemporaryDirectory() as scratch, confine.runner() as runner,
          ThreadPoolExecutor(limits.compilers()) as compilers):
        claims = Claims(runner)
        list(compilers.map(lambda step: examine(step, claims, Path(scratch)), steps))
        return claims.conclude(verbose)
