"""The checks of .ci/run."""
import re

from course.ci import carried, tidy
from course.paths import ROOT
from support import ToolTest


def source(*serve, read="receive"):
    body = "".join(f"    {call}();\n" for call in serve)
    return f"void read() {{\n    {read}();\n}}\n\nvoid serve() {{\n{body}}}\n"


class CarriedTest(ToolTest):
    def faults(self, old, new, touched):
        return "\n".join(carried.faults(
            carried.Version("old", {"a.cpp": old}),
            carried.Version("new", {"a.cpp": new, "added.cpp": "new in this chapter"}), touched))

    def reason_for(self, old, new):
        mark = re.search(r"the mark, (\w+),", self.faults(old, new, {"a.cpp serve": ""}))[1]
        return {"a.cpp serve": f"{mark} the chapter's idea"}

    def test_an_identical_file_passes_and_one_byte_of_difference_fails(self):
        self.assertEqual(self.faults(source("a"), source("a"), {}), "")
        self.assertIn("new/a.cpp differs from old's",
                      self.faults(source("a"), source("a") + "\n", {}))

    def test_a_reason_for_one_function_excuses_no_other_in_its_file(self):
        touched = self.reason_for(source("a"), source("b"))
        self.assertEqual(self.faults(source("a"), source("b"), touched), "")
        self.assertIn("new/a.cpp read differs",
                      self.faults(source("a", read="fix"), source("b"), touched))

    def test_a_fix_to_a_function_that_differs_must_reach_both_sides(self):
        touched = self.reason_for(source("a"), source("b"))
        self.assertEqual(self.faults(source("fix", "a"), source("fix", "b"), touched), "")
        self.assertIn("serve differs from old's in a new way",
                      self.faults(source("fix", "a"), source("b"), touched))

    def test_a_function_that_is_dropped_needs_a_reason(self):
        self.assertIn("new/a.cpp serve differs", self.faults(source("a"), "", {}))

    def test_a_reason_for_what_does_not_differ_fails(self):
        for entry in ("a.cpp serve", "a.cpp", "added.cpp main"):
            self.assertIn("not all of these differ",
                          self.faults(source("a"), source("a"), {entry: "000000 why"}))


class LayersTest(ToolTest):
    def test_a_folder_of_common_includes_only_those_below_it(self):
        layers = ["net", "runtime", "http", "service", "app"]
        for height, layer in enumerate(layers):
            files = list((ROOT / "common" / layer).glob("*.?pp"))
            self.assertTrue(files, layer)
            for file in files:
                included = set(re.findall(r'#include "common/(\w+)/', file.read_text("utf-8")))
                self.assertLessEqual(included, set(layers[:height + 1]), file)


class TidyTest(ToolTest):
    def test_a_carried_file_is_checked_again_only_if_it_or_its_header_changed(self):
        files = [self.write(f"{chapter}/a.cpp", text) for chapter, text in enumerate("xxxy")]
        self.write("2/a.hpp", "changed")
        self.assertEqual(tidy.distinct(files), [files[0], files[2], files[3]])
