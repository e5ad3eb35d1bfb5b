"""Work the exercises, each in a copy of its chapter under work/.

    ./course exercise list [CHAPTER]
    ./course exercise start one-thread
    ./course exercise run one-thread --verbose
    ./course exercise check one-thread --watch

docs/exercises.md has more, for maintainers too.
"""
import argparse
import sys
from collections.abc import Callable, Sequence

from course import chapters, terminal
from course.code import diffs
from course.commands import run
from course.errors import CourseError
from course.exercises import (authoring, catalog, copies, learner, tasks, updating, verify,
                              workspace)
from course.exercises.catalog import Exercise
from course.exercises.workspace import SomeTask
from course.grader import reports

ON_ONE = {
    "start": "make your copy and show the task",
    "run": "build your copy and start it",
    "check": "build and test your copy",
    "hint": "show one more hint",
    "solution": "show the answer as a diff, and why it is right",
    "update": "carry your edits over to a newer version, and keep the original",
    "reset": "move your copy aside, and forget its pass and its hints",
    "edit": "maintainers: make copies of the start and the solution in work/edit/",
    "save": "maintainers: turn those copies into the exercise's patches",
}
ON_MANY = {
    "list": "show the exercises and your progress",
    "verify": "maintainers: prove that starts and mistakes fail, and that solutions pass",
    "refresh": "maintainers: merge the chapters' changes into the patches",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action="list", names=[])
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    for name, summary in {"list": "", **ON_ONE, **ON_MANY}.items():
        action = actions.add_parser(name, help=summary, description=summary)
        action.set_defaults(action=name)
        if name in ON_ONE:
            action.add_argument("name", help="the exercise")
        else:
            action.add_argument("names", nargs="*", metavar="name",
                                help="exercises or chapters (default: all)")
        if name == "run":
            run.add_flags_argument(action)
        if name == "check":
            action.add_argument("--watch", action="store_true", help="check again at each save")
            reports.add_arguments(action)
        if name == "verify":
            action.add_argument("--verbose", action="store_true", help="show each failure")


def choose(words: list[str], everything: Sequence[SomeTask],
           find: Callable[[str], SomeTask]) -> list[SomeTask]:
    chosen = [] if words else list(everything)
    for word in words:
        if chapter := chapters.lookup(word):
            chosen += [each for each in everything if each.chapter == chapter]
        else:
            chosen.append(find(word))
    return list({each.name: each for each in chosen}.values())


def show_solution(exercise: Exercise) -> None:
    exercise = workspace.announced_version_of(exercise)
    changes = copies.changes(*(copies.patched(exercise, side) for side in catalog.SIDES))
    lines = [exercise.text("explanation.md"), *diffs.patch(changes, *catalog.SIDES)]
    terminal.page("\n".join(lines) + "\n")


def check(exercise: Exercise, options: argparse.Namespace) -> int:
    reports.make_room_for(options)
    verdict = learner.check(exercise)
    reports.write(options, [reports.Grade(exercise.name, [verdict], reports.FULL_MARKS)])
    return 0 if verdict.status == "passed" else 1


def refresh(exercises: list[Exercise]) -> int:
    """One conflict does not hold up the other exercises."""
    status = 0
    for exercise in exercises:
        try:
            for patch in authoring.refresh(exercise):
                print(f"refreshed {patch}")
        except CourseError as error:
            print(f"course: {error}", file=sys.stderr)
            status = 1
    return status


def main(options: argparse.Namespace) -> int:
    match options.action:
        case "list":
            learner.show_list(choose(options.names, catalog.everything(), catalog.find))
        case "run":
            program = learner.program_of(tasks.find(options.name), sanitized=True)
            return run.serve(program, [], options.flags)
        case "check" if options.watch:
            exercise = catalog.find(options.name)
            copy = workspace.existing_copy(exercise)
            learner.at_each_save(copy, lambda: check(exercise, options))
        case "check":
            return check(catalog.find(options.name), options)
        case "update":
            updating.update(tasks.find(options.name))
        case "reset":
            learner.reset(tasks.find(options.name))
        case "refresh":
            return refresh(choose(options.names, catalog.everything(), catalog.find))
        case "verify":
            results = verify.verify(choose(options.names, tasks.everything(), tasks.find),
                                    options.verbose)
            print(f"\n{results.summary()}")
            return 1 if results.failed else 0
        case action:
            {"start": learner.start, "hint": learner.hint, "solution": show_solution,
             "edit": authoring.edit, "save": authoring.save}[action](catalog.find(options.name))
    return 0
