"""The lessons around a failed test, and whether the checks accept answers in another language."""
import re
import sys
import unittest

from course.chapters import CHAPTERS
from course.exercises.tasks import Stage
from course.grader import confine, lessons, reports, tiers
from course.machine import limits, uring
from course.paths import DOCS, ROOT, TOOLS
from course.steps import checking, ladder
from course.testing.googletest import Outcome
from support import ToolTest

SAID = """test.cpp:9: Failure
Failed
it got nothing
test.cpp:10: Failure
so this failed too
--- the last things that happened
{}
--- the server: still running. Its standard error:"""


class LessonsTest(ToolTest):
    def test_each_points_to_a_heading_of_the_book(self):
        for book in {each["book"] for each in lessons.everything().values() if "book" in each}:
            page, _, anchor = book.partition("#")
            headings = re.findall(r"(?m)^#+ (.*)", (DOCS / page).read_text().lower())
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            self.assertIn(anchor, ["", *anchors], book)

    def test_each_test_of_both_tiers_has_one(self):
        names = {test.name for chapter in CHAPTERS
                 for group in tiers.groups(ROOT / "course", Stage(chapter), "contract", True)
                 for test in group.tests}
        self.assertEqual([each for each in names if lessons.NEEDED - lessons.of(each).keys()], [])

    def taught(self, events, exercise=""):
        failure = Outcome("epoll/Routes.HelloGreets", "failed", SAID.format("\n".join(events)))
        return lessons.taught(failure, exercise).reason

    def test_only_the_first_failure_and_the_last_events_are_shown(self):
        self.assertRegex(self.taught("abcdef"),
                         r"\AThe test: +GET /hello .*\nWhat happened: it got nothing\n"
                         r"Likely cause: .*\nExplained in: .*primer.md.*\n--- .*\nc\nd\ne\nf\Z")

    def test_a_server_that_is_unwell_afterwards_is_not_blamed_for_the_test_itself(self):
        self.assertIn("and have left", self.taught(["the test checks the server's health"]))

    def test_a_bug_hunt_gives_its_own_cause_in_place_of_one_that_would_give_it_away(self):
        told = self.taught(["the test checks the server's health"], "wears-out")
        self.assertIn(lessons.everything()["wears-out/*"]["cause"], " ".join(told.split()))

    def test_points_follow_severity(self):
        def points(failed):
            return reports.Grade("basics", [Outcome(failed, "failed"),
                                            *[Outcome("Any.Other", "passed")] * 9], 100).points

        self.assertEqual(points("Routes.UnknownPathGets404"), 90)
        self.assertEqual(points("Workers.ReplyLeavesAsSoonAsItIsReady"), 67.5)
        self.assertEqual(points("Departures.LeaveNoSocketAndNoSpin"), 45)


class PlainAnswersTest(ToolTest):
    """Between them, they pass every test of the steps and of the stages' core tier."""

    def check(self, name, steps, stages=(), only="", **variables):
        self.set_environment(**variables)
        source = (TOOLS / "tests" / name).read_text()
        server = self.write("server", f"#!{sys.executable}\n{source}", executable=True)
        tests = [test for number in steps
                 for test in checking.tests_of(ladder.find(str(number)), {"": server})]
        tests += [test for number in stages
                  for group in tiers.groups(server, Stage(CHAPTERS[number - 1]), "core")
                  for test in group.tests if test.name.startswith(only)]
        with confine.runner() as runner:
            outcomes = runner.until_failure(list({test.name: test for test in tests}.values()))
        self.assertEqual([each for each in outcomes if each.status != "passed"], [])

    def test_echo(self):
        self.check("echo_server.py", [1])

    def test_one_event_loop(self):
        self.check("asyncio_server.py", range(2, 14), range(1, 5))

    @unittest.skipIf(len(limits.cores()) < 2, "several loops cannot be seen on one core")
    def test_several_event_loops(self):
        self.check("asyncio_server.py", [14], [5], LOOPS="2")

    @unittest.skipIf(len(limits.cores()) < 2, "a group cannot be told from a reactor on one core")
    def test_completions_on_epoll(self):
        self.check("proactor_server.py", [15], [6], only="Stage6.")

    @unittest.skipIf(uring.problem(), f"io_uring cannot be used here: {uring.problem()}")
    def test_completions_on_io_uring(self):
        self.check("proactor_server.py", [16], URING="1")
