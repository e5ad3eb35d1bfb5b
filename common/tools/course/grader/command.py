"""The part of `./course test` that grades a server: its options, and the order of its steps."""
import argparse
import itertools
import os
from pathlib import Path

from course import chapters, terminal
from course.errors import CourseError
from course.exercises import builder, workspace
from course.exercises.tasks import Stage
from course.grader import confine, grading, reports, tiers
from course.testing.googletest import Outcome
from course.testing.results import Results

SHOWN_IN_FULL = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("grading a server of your own")
    group.add_argument("--server", type=Path, metavar="PATH",
                       help="a program in any language, or a folder from ./course start")
    group.add_argument("--tier", choices=tiers.TIERS,
                       help="core (the default), or the full contract as well")
    reports.add_arguments(group)


def is_wanted(options: argparse.Namespace) -> bool:
    return any((options.server, options.tier, options.junit, options.gradescope))


def grade(options: argparse.Namespace, chapter: chapters.Chapter) -> reports.Grades:
    """A folder that does not compile fails every test, so that the learner still gets a report."""
    broken = None
    try:
        server = grading.program_at(options.server, chapter, options.sanitize)
    except builder.BuildError as error:
        server, broken = options.server, str(error)
    stage = Stage(chapter)
    # A folder from anywhere else may be someone else's, and must not bring its own tests.
    if grading.copy_at(options.server, chapter) == workspace.copy_of(stage).resolve():
        stage = workspace.announced_version_of(stage)
    groups = tiers.groups(server, stage, options.tier or "core", options.all)
    opening = groups[0].tests[0]
    if options.only:
        groups = grading.narrow(groups, options.only)
    if broken:
        print(f"{terminal.paint('FAILED', 'red')} {broken}")
        return grading.all_failed(groups, broken)
    terminal.step(f"Grading {os.path.relpath(server)} as {chapter.name}: "
                  f"{sum(len(group.tests) for group in groups)} tests")
    shown = itertools.count()

    def show(failure: Outcome) -> None:
        if next(shown) < SHOWN_IN_FULL:
            print(f"\n{terminal.paint(failure.label, 'red')}\n{failure.reason}", flush=True)

    with confine.runner() as runner:
        grades = grading.run(groups, opening, runner, show)
    if next(shown) > SHOWN_IN_FULL:
        print("\nTo see why another test failed, add --only and its name.")
    return grades


def main(options: argparse.Namespace) -> int:
    if options.server is None or len(options.parts) != 1:
        raise CourseError("grading takes one chapter and a server: ./course test 3 --server PATH")
    chapter = chapters.find(options.parts[0])
    reports.make_room_for(options)
    grades = grade(options, chapter)
    reports.write(options, grades)
    results = Results()
    for each in grades:
        for outcome in each.outcomes:
            results.add_outcome(f"{each.name}/{outcome.label}", outcome.status, outcome.reason)
    print(f"\n{results.summary()}\n{reports.summary(grades)}")
    return 0 if results.passed and not results.failed else 1
