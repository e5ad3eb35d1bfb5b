"""`./course exercise`, in a checkout whose only chapter is one small function."""
import shutil
import unittest

from checkout import EXERCISE, RIGHT, SOURCE, WRONG, CheckoutTest


class LearnerTest(CheckoutTest):
    def test_the_copy_holds_the_start_and_nothing_that_gives_it_away(self):
        self.assertIn("The task.", self.course("start", f"{EXERCISE}/"))
        self.assertEqual(self.read(f"work/answer/{SOURCE}"), WRONG)
        names = {path.name for path in (self.folder / "work/answer").rglob("*")}
        self.assertFalse(names & {".git", "exercises", "start.patch", "explanation.md"})

    def test_a_checkout_with_windows_line_ends_gives_the_same_copy(self):
        for file in (self.folder / SOURCE, self.folder / EXERCISE / "start.patch"):
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.course("refresh"), "")
        self.course("start", "answer")
        self.assertEqual((self.folder / "work/answer" / SOURCE).read_bytes(), WRONG.encode())

    def test_no_command_overwrites_an_edit(self):
        self.course("start", "answer")
        self.write(f"work/answer/{SOURCE}", "mine")
        for action in ("start", "hint", "solution", "refresh", "edit", "update"):
            self.course(action, "answer")
        self.assertEqual(self.read(f"work/answer/{SOURCE}"), "mine")

    def test_hints_come_one_at_a_time(self):
        self.assertNotIn("Blunt.", self.course("hint", "answer"))
        self.assertRegex(self.course("hint", "answer"), "(?s)Gentle.*Blunt.*exercise solution")

    def test_the_solution_is_a_diff_from_the_start(self):
        self.assertIn("-    return 0;\n+    return 42;\n", self.course("solution", "answer"))

    def test_check_explains_only_after_a_pass_and_records_it(self):
        self.assertIn("no copy yet", self.course("check", "answer", status=1))
        self.course("start", "answer")
        self.assertNotIn("The reason.", self.course("check", "answer", status=1))
        self.assertRegex(self.course("list"), r"started +100% wrong\n\n0 of 1 passed")
        self.write(f"work/answer/{SOURCE}", "nonsense")
        self.assertIn(f"work/answer/{SOURCE}:1:", self.course("check", "answer", status=1))
        self.write(f"work/answer/{SOURCE}", RIGHT)
        self.assertIn("The reason.", self.course("check", "answer"))
        self.assertIn("1 of 1 passed", self.course("list", "1"))

    def test_code_that_never_returns_is_ended_and_gets_its_lesson(self):
        self.teach()
        self.set_environment(SIO_PATIENCE="1")
        self.solve(f"#include <unistd.h>\n{RIGHT.replace('42', 'pause()')}")
        self.assertRegex(self.course("check", "answer", status=1),
                         r"(?s)The test: +Asks.*ended after 5 s: a call never.*cause: +Sums")

    def test_a_mistake_names_its_cause(self):
        self.assertIn("did you mean answer?", self.course("start", "answr", status=1))
        self.assertIn("no extension", self.run_script("run", "1", "--with", "answer", status=1))
        self.write(f"{EXERCISE}/exercise.ini", "[exercise]\nkind = bug\ntset = x\n")
        self.assertIn("unknown key 'tset'", self.course("list", status=1))

    def test_diff_shows_an_extension_of_that_chapter_only(self):
        self.write(f"{EXERCISE}/exercise.ini", "[exercise]\nkind = extension\ntitle = More\n")
        self.write("work/edit/answer/solution/common/new.hpp", "int more;\n")
        self.save()
        self.assertIn("+++ b/common/new.hpp", self.run_script("diff", "1", "--with", "answer"))
        self.assertIn("extends 01-", self.run_script("diff", "2", "--with", "answer", status=1))


class MaintainerTest(CheckoutTest):
    def test_an_unchanged_side_has_no_patch(self):
        self.assertEqual([path.name for path in (self.folder / EXERCISE).glob("*.patch")],
                         ["start.patch"])

    def test_a_name_may_stand_in_one_chapter_only(self):
        shutil.copytree(self.folder / EXERCISE, self.folder / "02-single-reactor/exercises/answer")
        self.assertIn("the same name", self.course("verify", status=1))

    def test_refresh_merges_a_change_beside_the_patch(self):
        self.write(SOURCE, RIGHT.replace("Second", "Changed"))
        self.assertIn("exercise refresh", self.course("start", "answer", status=1))
        self.assertIn("refreshed", self.course("refresh"))
        self.course("start", "answer")
        self.assertEqual(self.read(f"work/answer/{SOURCE}"), WRONG.replace("Second", "Changed"))

    def test_a_patch_that_does_not_fit_blames_only_edits_that_were_made(self):
        self.commit()
        self.write(SOURCE, RIGHT.replace("Second", "Changed"))
        self.assertIn(f"edited {SOURCE}. Undo", self.course("start", "answer", status=1))
        self.commit()
        self.write("01-blocking/CMakeLists.txt", "# No patch touches this.")
        self.assertNotIn("Undo", self.course("start", "answer", status=1))

    def test_refresh_leaves_a_patch_that_fits_and_can_still_merge_it_later(self):
        before = self.read(f"{EXERCISE}/start.patch")
        self.write(SOURCE, f"// New.\n{RIGHT}")
        self.assertEqual(self.course("refresh"), "")
        self.assertEqual(self.read(f"{EXERCISE}/start.patch"), before)
        self.write(SOURCE, f"// New.\n{RIGHT}".replace("Second", "Changed"))
        self.assertIn("refreshed", self.course("refresh"))
        self.course("start", "answer")
        self.assertRegex(self.read(f"work/answer/{SOURCE}"), "(?s)New.*Changed.*return 0")

    def test_a_patch_made_from_a_file_that_was_never_committed_can_be_merged(self):
        self.write(SOURCE, RIGHT.replace("Second", "Draft"))
        self.course("refresh")
        self.write(SOURCE, "// New.\n" + RIGHT.replace("Second", "Draft"))
        self.commit()
        self.write(SOURCE, RIGHT.replace("Second", "Changed"))
        self.assertIn("refreshed", self.course("refresh"))

    def test_saving_an_old_draft_does_not_undo_the_chapters_change(self):
        self.write(SOURCE, RIGHT.replace("Second", "Changed"))
        self.save(start=RIGHT.replace("42", "7"))
        self.course("start", "answer")
        self.assertRegex(self.read(f"work/answer/{SOURCE}"), "(?s)Changed.*return 7")

    def test_a_conflict_keeps_the_patch_until_it_is_resolved(self):
        before = self.read(f"{EXERCISE}/start.patch")
        self.write(SOURCE, RIGHT.replace("42", "6 * 7"))
        self.assertIn("conflicts", self.course("refresh", status=1))
        shutil.rmtree(self.folder / "work/edit")
        self.assertIn("has conflicts", self.course("edit", "answer"))
        self.assertIn("conflict markers", self.course("save", "answer", status=1))
        self.assertEqual(self.read(f"{EXERCISE}/start.patch"), before)
        self.save(start=WRONG)
        self.assertIn("-    return 6 * 7;", self.read(f"{EXERCISE}/start.patch"))

    @unittest.skipUnless(shutil.which("clang-format-19"), "verify needs clang-format-19")
    def test_verify_accepts_a_sound_exercise_and_names_each_flaw(self):
        self.assertIn("has no whole lesson", self.course("verify", "answer", status=1))
        self.teach()
        self.assertIn("2 passed, 0 failed", self.course("verify", "answer"))
        unused = RIGHT.replace("    return", "    int unused;\n    return")
        for start, solution, flaw in [(RIGHT, RIGHT, "1 tests ran, and none failed"),
                                      (WRONG, WRONG, "failed: the solution of answer passes"),
                                      ("nonsense;\n", RIGHT, "the build failed"),
                                      (WRONG, unused, "unused variable"),
                                      (WRONG, RIGHT.replace("42", " 42"), "clang-format")]:
            with self.subTest(flaw):
                self.save(start=start, solution=solution)
                self.assertIn(flaw, self.course("verify", "answer", status=1))
