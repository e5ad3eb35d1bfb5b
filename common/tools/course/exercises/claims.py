"""What `verify` sets out to prove: that a program passes some tests, or that it fails one."""
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from course.grader import lessons
from course.terminal import paint
from course.testing.googletest import Outcome, Runner, Test
from course.testing.results import Results

IMPATIENT = {"SIO_PATIENCE": "3"}  # A test that must fail would spend all its patience first.


class Claims:
    """Their tests start at once, and run while the next program is being built."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._made: list[tuple[str, str, bool, list["Future[Outcome]"]]] = []
        self._results = Results()

    def passes(self, claim: str, tests: Sequence[Test], exercise: str = "") -> None:
        self._made.append((claim, exercise, False, [self._runner.start(test) for test in tests]))
        if untaught := [test.name for test in tests
                        if not lessons.NEEDED <= lessons.of(test.name, exercise).keys()]:
            self.settle(claim, "failed", f"{untaught[0]} has no whole lesson in grader/lessons/")

    def fails(self, claim: str, tests: Sequence[Test], exercise: str = "") -> None:
        self._made.append((claim, exercise, True, [
            self._runner.start(replace(test, environment={**test.environment, **IMPATIENT}))
            for test in tests]))

    def settle(self, claim: str, status: str, reason: str = "", verbose: bool = False) -> None:
        self._results.add_outcome(claim, status, reason)
        print(f"{paint(status, 'green' if status == 'passed' else 'red')}: {claim}")
        if reason and (verbose or status == "failed"):
            print(reason, end="\n\n")

    def conclude(self, verbose: bool) -> Results:
        for claim, exercise, must_fail, runs in self._made:
            outcomes = [lessons.taught(run.result(), exercise) for run in runs]
            failed = [each for each in outcomes if each.status == "failed"]
            skipped = [each for each in outcomes if each.status == "skipped"]
            if failed:
                self.settle(claim, "passed" if must_fail else "failed", f"{failed[0].label}, after "
                            f"{failed[0].seconds:.0f} s\n{failed[0].reason}", verbose)
            elif skipped:
                self.settle(claim, "skipped", f"{skipped[0].label}: {skipped[0].reason}")
            elif must_fail or not runs:
                self.settle(claim, "failed", f"{len(runs)} tests ran, and none failed")
            else:
                self.settle(claim, "passed")
        return self._results
