"""Runs the tests of GoogleTest programs side by side, each in a process of its own."""
import os
import re
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from course.errors import CourseError
from course.running import bounded
from course.testing.results import GOOGLETEST_SKIP

JOBS = 6  # Tests mostly wait, so there are more of them at once than there are cores.
TIME_LIMIT = 120
MOST_PRINTED = 4 << 20  # By a server, on each of its two streams.
FIRST_LINES, LAST_LINES = 120, 30  # Of a failure. A sanitizer's report fits.
OLD_STEPS = re.compile(r"(--- the last things .*\n)(?:(?!---).*\n)+(?=(?:(?!---).*\n){8})")


@dataclass(frozen=True)
class Test:
    program: Path
    name: str
    environment: Mapping[str, str]
    time_limit: float = TIME_LIMIT

    @property
    def label(self) -> str:
        provider = self.environment.get("SIO_PROVIDER")
        return f"{provider}/{self.name}" if provider else self.name


@dataclass(frozen=True)
class Outcome:
    label: str
    status: Literal["passed", "failed", "skipped"]
    reason: str = ""
    seconds: float = 0


def patience(default: int = 15) -> int:
    """How many seconds the fixtures wait for what should happen at once."""
    text = os.environ.get("SIO_PATIENCE", str(default))
    if not text.isdecimal() or int(text) == 0:
        raise CourseError(f"SIO_PATIENCE must be a whole number of seconds, not {text!r}")
    return int(text)


def environment_for(server: Path, chapter: int, provider: str = "") -> dict[str, str]:
    """Tells the fixtures of common/testing what to test."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GTEST_")}
    return {**inherited, "SIO_SERVER": str(server), "SIO_CHAPTER": str(chapter),
            "SIO_PROVIDER": provider, "SIO_FAULTS": "", "SIO_CORE": ""}


def find(program: Path, pattern: str, environment: Mapping[str, str]) -> list[Test]:
    """The tests that match a --gtest_filter pattern."""
    status, listing = bounded.capture([program, "--gtest_list_tests", f"--gtest_filter={pattern}"],
                                      bounded.after(TIME_LIMIT), env=environment)
    if status != 0:
        raise CourseError(f"{program.name} could not list its tests:\n{shortened(listing)}")
    tests, suite = [], ""
    for line in filter(str.strip, listing.splitlines()):
        if line.startswith(" "):
            tests.append(Test(program, suite + line.split()[0], environment))
        else:
            suite = line.split()[0]
    return tests


def shortened(text: str) -> str:
    lines = [line if len(line) < 300 else f"{line[:300]} ..." for line in text.splitlines()]
    if len(lines) > FIRST_LINES + LAST_LINES:
        lines[FIRST_LINES:-LAST_LINES] = ["..."]
    return "\n".join(lines)


def what_the_test_said(output: str) -> str:
    """Leaves out GoogleTest's banners, and all but the end of the fixture's transcript."""
    after_start = output.partition("[ RUN      ]")[2] or f"\n{output}"
    said = after_start.partition("\n")[2].partition("[  FAILED  ]")[0].strip()
    said = re.sub(r"(?m)^\.\./\.\./", "", said)  # As ccache spells paths.
    return shortened(OLD_STEPS.sub(r"\1", said))


def trim_captured_output(pid: int) -> None:
    """The fixtures keep what a server prints in files in memory, among their first descriptors.

    Cutting those from outside serves the fixtures of every version, and changes no verdict.
    """
    for file in (f"/proc/{pid}/fd/{number}" for number in range(3, 12)):
        with suppress(OSError):  # It is not open.
            if os.stat(file).st_size > MOST_PRINTED:
                with open(os.open(file, os.O_WRONLY), "wb") as held:
                    if os.readlink(f"/proc/self/fd/{held.fileno()}").startswith("/memfd:captured"):
                        held.truncate(MOST_PRINTED)


class Runner(ThreadPoolExecutor):
    """Leaving its `with` block ends the tests that still run, as after Ctrl-C."""

    def __init__(self, jobs: int = JOBS, **variables: str) -> None:
        super().__init__(jobs)
        self.leaving = threading.Event()
        self._variables = variables

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self.leaving.set()
        super().shutdown(wait, cancel_futures=cancel_futures)

    def start(self, test: Test, is_moot: bounded.GiveUp = bounded.never) -> "Future[Outcome]":
        return self.submit(self._run, test, lambda: self.leaving.is_set() or is_moot())

    def until_failure(self, tests: Sequence[Test]) -> list[Outcome]:
        """The outcomes in order, as far as the first failure. The tests after that are ended."""
        failed, outcomes = threading.Event(), []
        runs = [self.start(test, failed.is_set) for test in tests]
        for run in runs:
            outcomes.append(run.result())
            if outcomes[-1].status == "failed":
                failed.set()
                wait([each for each in runs if not each.cancel()])
                break
        return outcomes

    def _run(self, test: Test, is_moot: bounded.GiveUp) -> Outcome:
        began = time.monotonic()
        status, output = bounded.capture(
            [test.program, f"--gtest_filter={test.name}"], bounded.after(test.time_limit, is_moot),
            trim_captured_output, env={**test.environment, **self._variables})
        seconds = time.monotonic() - began
        if status == 0 and (skip := GOOGLETEST_SKIP.search(output)):
            return Outcome(test.label, "skipped", skip[1].strip(), seconds)
        if status == 0 and f"[       OK ] {test.name}" in output:
            return Outcome(test.label, "passed", "", seconds)
        said = what_the_test_said(output)
        if status is None and ": Failure\n" not in output:
            said = (f"the test was ended after {test.time_limit:g} s: a call never returned. "
                    "It loops, or waits for ever")
        elif status is not None and status < 0:
            said = (f"the code under test crashed, and the test was killed by "
                    f"{signal.Signals(-status).name}\n{said}")
        return Outcome(test.label, "failed", said, seconds)
