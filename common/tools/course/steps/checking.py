"""Builds a step's program, and judges it by the grader's tests."""
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from course.errors import CourseError
from course.exercises import builder, copies, trial
from course.grader import lessons
from course.machine import needs, packages, sanitizers, uring
from course.paths import ROOT
from course.running import bounded
from course.steps.ladder import SOURCE, Step
from course.testing import googletest
from course.testing.googletest import Outcome, Test

FLAGS = ["-std=c++20", "-pthread", "-Wall", "-Wextra", "-D_GLIBCXX_ASSERTIONS",
         "-fno-sanitize-recover=all"]
WRAPPED = {"address": "close", "thread": "epoll_ctl"}  # Each has its reason in wrappers/.
RACES = "Races."  # These tests also run on a second build, under ThreadSanitizer.
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


def prepare() -> Path:
    """Returns the program that holds the tests."""
    packages.require(needs.BUILD)
    if obstacle := sanitizers.obstacle("address"):
        raise CourseError(obstacle)
    return builder.black_box_tests("sio-stages", ROOT)


def obstacle(step: Step) -> str | None:
    problem = "io_uring" in step.setting("needs") and uring.problem()
    return f"io_uring cannot be used here: {problem}" if problem else None


def has_threads(step: Step) -> bool:
    return any(name.startswith(RACES) for name in lessons.tests_of_step(step.number))


def sanitizers_of(step: Step) -> list[str]:
    return ["address"] + ["thread"] * (has_threads(step) and not sanitizers.obstacle("thread"))


def compile_source(source: Path, program: Path, sanitizer: str, *flags: str,
                   give_up: bounded.GiveUp = bounded.never) -> str:
    """Returns the compiler's warnings."""
    call = WRAPPED[sanitizer]
    status, output = bounded.capture(
        [*needs.compiler(), *FLAGS, sanitizers.FLAGS[sanitizer], *flags, source, "-o", program,
         Path(__file__).parent / f"wrappers/{call}.cpp", f"-Wl,--wrap={call}"],
        give_up, memory=builder.MOST_MEMORY)
    if status != 0:
        raise builder.BuildError("the build took too long, and was ended" if status is None else
                                 f"the build failed:\n{googletest.shortened(output)}")
    return output


def compile_files(files: copies.Files, sanitizer: str, *flags: str, scratch: Path,
                  give_up: bounded.GiveUp = bounded.never) -> Path:
    """Returns the program, which is in a new folder within `scratch`."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    copies.write(files, folder)
    try:
        compile_source(folder / SOURCE, folder / "server", sanitizer, *flags, give_up=give_up)
    except builder.BuildError as error:
        raise builder.BuildError(str(error).replace(f"{folder}/", "")) from error
    return folder / "server"


def tests_of(step: Step, builds: Mapping[str, Path], **variables: str) -> list[Test]:
    """`builds` are by sanitizer. A program in another language has none."""
    variables |= {"SIO_CORE": "1", "ASAN_OPTIONS": "detect_stack_use_after_return=1",
                  "TSAN_OPTIONS": "halt_on_error=1"}
    return [Test(builder.black_box_tests("sio-stages", ROOT), name,
                 googletest.environment_for(server, int(step.file.parts[-3][:2])) | variables)
            for kind, server in builds.items() for name in lessons.tests_of_step(step.number)
            if kind != "thread" or name.startswith(RACES)]


def new_tests(step: Step) -> list[str]:
    old = lessons.tests_of_step(before.number) if (before := step.before()) else []
    return [name for name in lessons.tests_of_step(step.number) if name not in old]


def missing_classes(step: Step, files: copies.Files) -> list[str]:
    """A step that only reshapes the program changes nothing that a client could see."""
    code = COMMENT.sub("", b"\n".join(files.values()).decode("utf-8", "replace"))
    return [name for name in step.setting("names")
            if not re.search(rf"\b(class|struct)\s+{name}\b[^;]*\{{", code)]


def judge(step: Step, builds: Mapping[str, Path], files: copies.Files | None,
          runner: googletest.Runner, **variables: str) -> Outcome:
    """`files` are the server's sources, if it is in C++."""
    if reason := obstacle(step):
        return Outcome("tests", "skipped", reason)
    if files and (missing := missing_classes(step, files)):
        return Outcome("tests", "failed", f"this step asks for a class named {missing[0]}")
    outcomes = runner.until_failure(tests_of(step, builds, **variables))
    return trial.verdict([lessons.taught(outcome) for outcome in outcomes])
