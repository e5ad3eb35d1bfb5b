"""Write all six designs yourself, from an empty file, in small checked steps.

    ./course step
    ./course step check --watch
    ./course step join 5

docs/steps.md has more.
"""
import argparse
from pathlib import Path

from course import chapters
from course.commands import run
from course.errors import CourseError
from course.exercises.learner import at_each_save
from course.grader import grading, reports
from course.steps import ladder, learner, verify

ACTIONS = {
    "task": "show the task (the default)",
    "run": "build your program and start it",
    "check": "build and test your program, and move on if it passes",
    "hint": "show one more hint",
    "solution": "show our version, as a diff from the step before",
    "list": "show the steps and your progress",
    "go": "move to a step, with your program as it is",
    "join": "move to a step, with our program of the step before; yours is moved aside",
    "verify": "maintainers: prove that the checks pass each step and catch each mistake",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action="task", step=None)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    for name, summary in ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary)
        action.set_defaults(action=name)
        if name == "run":
            action.add_argument("--port", help="(default: 8080, or a free one if that is taken)")
        elif name == "verify":
            action.add_argument("steps", nargs="*", metavar="step", help="(default: all)")
            action.add_argument("--verbose", action="store_true", help="show each failure")
        elif name in ("go", "join"):
            action.add_argument("step", help="its number")
        elif name != "list":
            action.add_argument("step", nargs="?", help="its number (default: the one you are at)")
        if name == "check":
            action.add_argument("--watch", action="store_true", help="check again at each save")
            action.add_argument("--server", type=Path, metavar="PATH",
                                help="check this program, in any language")
            reports.add_arguments(action)


def chosen(options: argparse.Namespace) -> ladder.Step:
    return ladder.find(options.step) if options.step else learner.current()


def check(options: argparse.Namespace) -> int:
    step, server = chosen(options), options.server
    if server and server.is_dir():
        raise CourseError(f"{server} is a folder; name the program in it")
    reports.make_room_for(options)
    verdict = learner.check(step, server and grading.program_at(server, chapters.find(1), None))
    reports.write(options, [reports.Grade(step.name, [verdict], reports.FULL_MARKS)])
    return 0 if verdict.status == "passed" else 1


def main(options: argparse.Namespace) -> int:
    match options.action:
        case "list":
            learner.show_list()
        case "run":
            flags = ["--port", options.port] if options.port else []
            return run.serve(learner.programs(["address"])["address"], [], flags)
        case "check" if options.watch:
            if options.server:
                raise CourseError("--watch follows work/steps/, so it cannot go with --server")
            at_each_save(learner.source().parent, lambda: check(options))
        case "check":
            return check(options)
        case "verify":
            steps = [ladder.find(word) for word in options.steps] or ladder.everything()
            results = verify.verify(steps, options.verbose)
            print(f"\n{results.summary()}")
            return 1 if results.failed else 0
        case action:
            {"task": learner.show_task, "hint": learner.hint, "solution": learner.show_solution,
             "go": learner.go, "join": learner.join}[action](chosen(options))
    return 0
