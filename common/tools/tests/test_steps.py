"""`./course step`, in a copy of the checkout."""
import shutil
import unittest

from checkout import ScriptTest
from course.errors import CourseError
from course.exercises import mistakes
from course.machine import sanitizers
from course.paths import ROOT
from course.steps import checking, ladder
from support import ToolTest

SERVER = "work/steps/server.cpp"
# The copy uses this checkout's tests, which would take a minute to build again.
SHARED_TESTS = "\nblack_box_tests = lambda *_: Path({!r})\n"


class LadderTest(ToolTest):
    def test_each_step_has_a_failure_to_see_and_hints(self):
        steps = ladder.everything()
        self.assertEqual([step.number for step in steps], list(range(1, 17)))
        for step in steps:
            self.assertIn("**See it fail.**", step.task())
            self.assertTrue(step.hints(), step.name)

    def test_a_step_is_found_as_people_type_it(self):
        for text in ("5", "05", "step-5", "Step 5", "epoll", "02-single-reactor/steps/05-epoll.md"):
            self.assertEqual(ladder.find(text).number, 5)
        self.assertRaisesRegex(CourseError, "no step '17'", ladder.find, "17")

    def test_a_mistake_that_no_longer_fits_is_refused(self):
        mistake = mistakes.Mistake("1", "A.B", "errs", [("a b", "c")])
        self.assertEqual(mistake.made_in({"file": b"a\n  b;"}), {"file": b"c;"})
        self.assertRaisesRegex(CourseError, "2 times", mistake.made_in, {"file": b"a b a b"})


@unittest.skipIf(sanitizers.obstacle("address"), sanitizers.obstacle("address"))
class LearnerTest(ScriptTest):
    def setUp(self):
        super().setUp()
        self.copy_script()
        for folder in ROOT.glob("0*/steps"):
            shutil.copytree(folder, self.folder / folder.relative_to(ROOT))
        with open(self.folder / "common/tools/course/exercises/builder.py", "a") as file:
            file.write(SHARED_TESTS.format(str(checking.prepare())))
        self.set_environment(SIO_PATIENCE="15")

    def step(self, *words, status=0):
        return self.run_script("step", *words, status=status)

    def test_from_an_empty_file_to_a_graded_hand_in(self):
        self.assertRegex(self.step(), "(?s)Step 1 of 16.*What the check does.*70 KB")
        self.assertIn("is empty", self.step("check", status=1))
        self.assertNotIn("Hint 2", self.step("hint"))
        self.assertIn("Hint 2", self.step("hint"))
        self.write(SERVER, ladder.find("1").file.read_text())
        self.assertIn("Next is step 2", self.step("check"))
        failure = self.step("check", status=1)
        self.assertRegex(failure, "(?s)The test:.*What happened:.*Likely cause:.*docs/primer.md")
        self.assertLess(failure.count("\n"), 25)
        self.assertIn("+bool decode", self.step("solution"))

        self.run_script("hand-in", "--out", "class/lin.zip")
        marks = self.run_script("grade", "class", "--set", "step-1=30", "step-2=20", "step-3")
        self.assertRegex(marks, r"step-2: .*expected: a well-formed head")
        self.assertRegex(marks, r"30 +30 +0 +0 +lin.zip")

    @unittest.skipIf(sanitizers.obstacle("thread"), sanitizers.obstacle("thread"))
    def test_a_race_fails_the_check_with_the_two_lines_that_meet(self):
        self.step("join", "5")
        self.write(SERVER, self.read(SERVER).replace(
            "input.append(", "static int reads = 0; ++reads; input.append("))
        failure = self.step("check", "4", status=1)
        self.assertRegex(failure, r"(?s)Races.*data race.*read_some\(int, std::string&\) \S+:\d+")
        self.assertLess(failure.count("\n"), 40)

    @unittest.skipIf(sanitizers.obstacle("thread"), sanitizers.obstacle("thread"))
    def test_a_proactor_that_arms_its_sockets_again_is_not_taken_for_a_race(self):
        self.step("join", "16")
        kept = self.read(SERVER).replace("check(epoll_ctl(epoll_, EPOLL_CTL_DEL", "// ")
        add = "check(epoll_ctl("
        self.write(SERVER, kept.replace(
            add, f"if (epoll_ctl(epoll_, EPOLL_CTL_MOD, fd, &event) < 0) {add}"))
        self.assertIn("Step 15 passes", self.step("check", "15"))

    def test_joining_keeps_the_learners_program(self):
        self.write(SERVER, "// mine\n")
        self.step("go", "5")
        self.assertEqual(self.read(SERVER), "// mine\n")
        self.assertIn("Step 10 of", self.step("join", "10"))
        self.assertEqual(self.read("work/old/steps-1/server.cpp"), "// mine\n")
        self.assertEqual(self.read(SERVER), ladder.find("8").file.read_text())
        self.assertEqual(self.read("work/steps/basics.hpp"), ladder.HEADER.read_text())
