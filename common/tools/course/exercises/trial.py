"""Which tests decide an exercise, and what must be built for them."""
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from course.errors import CourseError
from course.exercises import builder
from course.exercises.catalog import Exercise
from course.grader import lessons
from course.machine import packages, sanitizers
from course.running import bounded
from course.testing import googletest
from course.testing.googletest import Outcome, Test


def require(exercise: Exercise) -> None:
    packages.require([*builder.NEEDS, *exercise.needs])
    if obstacle := sanitizers.obstacle(exercise.sanitizer):
        raise CourseError(obstacle)


def compile_for(exercise: Exercise, copy: Path, strict: bool = False,
                give_up: bounded.GiveUp = bounded.never) -> Path:
    """Builds the copy's server and tests, and returns the folder that holds them."""
    require(exercise)
    server = exercise.chapter.target
    suites = [f"{server}-{suite}" for suite, _ in exercise.tests if suite != "contract"]
    return builder.compile_copy(copy, [server, *suites, *exercise.targets],
                                exercise.sanitizer or "plain", strict, give_up)


def select(exercise: Exercise, programs: Path, patterns: Sequence[tuple[str, str]]) -> list[Test]:
    server = programs / exercise.chapter.target
    tests = []
    for suite, pattern in patterns:
        program = (builder.black_box_tests("sio-contract", exercise.root) if suite == "contract"
                   else Path(f"{server}-{suite}"))
        found = [test for provider in exercise.providers for test in googletest.find(
            program, pattern,
            googletest.environment_for(server, exercise.chapter.number, provider))]
        if not found:
            raise CourseError(f"{exercise.name} names {suite}:{pattern}, which matches no test")
        tests += found
    return tests


def own_tests(exercise: Exercise, programs: Path) -> list[Test]:
    return select(exercise, programs, exercise.tests)


def contract_tests(exercise: Exercise, programs: Path) -> list[Test]:
    """What an extension must not break: the default contract, less its declared exceptions."""
    if exercise.kind != "extension":
        return []
    named = [pattern for suite, pattern in exercise.tests if suite == "contract"]
    left_out = ":".join(["*Long.*", *exercise.exceptions, *named])
    return select(exercise, programs, [("contract", f"*-{left_out}")])


def run(exercise: Exercise, programs: Path, runner: googletest.Runner,
        time_limit: float = googletest.TIME_LIMIT) -> list[Outcome]:
    """Stops at the first failure, as one is enough to think about.

    The limit is for the tests that may call the learner's code themselves, and hang in it.
    """
    outcomes = runner.until_failure([
        replace(test, time_limit=time_limit) if test.program.parent == programs else test
        for test in own_tests(exercise, programs)])
    if outcomes[-1].status != "failed" and any(each.status == "passed" for each in outcomes):
        outcomes += runner.until_failure(contract_tests(exercise, programs))
    return [lessons.taught(outcome, exercise.name) for outcome in outcomes]


def verdict(outcomes: Sequence[Outcome]) -> Outcome:
    """An exercise counts whole, as its start already passes some of the tests."""
    last, seconds = outcomes[-1], sum(each.seconds for each in outcomes)
    if last.status == "failed":
        return Outcome("tests", "failed", f"{last.label}\n{last.reason}", seconds)
    if not any(each.status == "passed" for each in outcomes):
        return Outcome("tests", "skipped", f"no test could run here: {last.reason}", seconds)
    return Outcome("tests", "passed", "", seconds)
