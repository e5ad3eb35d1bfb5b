"""Mistakes that a student might make, as small edits of a right answer, from a mistakes.txt:

    ## WHERE Suite.TestThatMustFail: what the mistaken program does
    - text to find, exactly once, however it is spaced
    + what to put there, if anything
"""
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from course.errors import CourseError
from course.exercises.copies import Files
from course.testing.googletest import Test


@dataclass(frozen=True)
class Mistake:
    where: str  # A step's number, or the file to edit.
    test: str
    what: str
    edits: list[tuple[str, str]]

    def made_in(self, files: Files) -> Files:
        files = dict(files)
        for old, new in self.edits:
            pattern = re.compile(r"\s+".join(map(re.escape, old.split())).encode())
            found = [(name, match) for name in files for match in pattern.finditer(files[name])]
            if len(found) != 1:
                raise CourseError(f"the mistake {self.what!r} finds {old!r} {len(found)} times")
            name, match = found[0]
            files[name] = files[name][:match.start()] + new.encode() + files[name][match.end():]
        return files

    def among(self, tests: Sequence[Test]) -> list[Test]:
        """Those of which one must catch it."""
        return [test for test in tests if fnmatchcase(test.name, self.test)]


def read(folder: Path) -> list[Mistake]:
    file = folder / "mistakes.txt"
    entries = re.findall(r"(?m)^## (\S+) (\S+): (.*)\n((?:[-+] .*\n)+)",
                         file.read_text("utf-8") if file.exists() else "")
    return [Mistake(where, test, what, re.findall(r"(?m)^- (.*)\n(?:\+ (.*)\n)?", edits))
            for where, test, what, edits in entries]
