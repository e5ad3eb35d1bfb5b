"""Checks that each chapter and step carries the code before it unchanged, or says why not.

.ci/touched.ini gives a reason for each declaration that it changes or drops, and a mark: a
hash of the lines that differ. A fix made on both sides keeps the mark, and a fix on one does not.
"""
import configparser
import difflib
import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from course.book.outline import declarations
from course.chapters import CHAPTERS, Chapter
from course.code.sources import server_files
from course.paths import ROOT
from course.steps import ladder

LIST = ".ci/touched.ini"


class Version(NamedTuple):
    name: str
    files: dict[str, str]


def of_chapter(chapter: Chapter) -> Version:
    return Version(chapter.name, {name: file.read_text("utf-8")
                                  for name, file in server_files(chapter.folder).items()})


def of_step(step: ladder.Step) -> Version:
    """What moves into the header is still carried. The opening comment is each step's own."""
    text = b"".join(step.solution().values()).decode().replace("\ninline ", "\n")
    return Version(step.name, {ladder.SOURCE: text[text.index("#include"):]})


def by_name(text: str) -> dict[str, list[str]]:
    lines = text.splitlines()
    found: dict[str, list[str]] = defaultdict(list)
    for declaration in declarations(lines):
        found[declaration.name] += [lines[number] for number in declaration.lines]
    return found


def differences(old: str, new: str) -> dict[str, str]:
    """For each declaration of `old` that `new` changes or drops, the lines that differ."""
    after = by_name(new)
    return {name: "\n".join(line for line in difflib.ndiff(lines, after[name]) if line[0] in "+-")
            for name, lines in by_name(old).items() if lines != after[name]}


def faults(before: Version, after: Version, touched: Mapping[str, str]) -> Iterator[str]:
    """`touched` maps "FILE NAME..." to "MARK REASON"."""
    old, new = before.files, after.files
    unexplained = {file: differences(old[file], new[file]) for file in old if file in new}
    for file, found in unexplained.items():
        only_adds = by_name(new[file]).keys() - by_name(old[file]).keys()
        if not found and not only_adds and old[file] != new[file]:
            yield f"{after.name}/{file} differs from {before.name}'s: carry the change"
    for entry, value in touched.items():
        file, *names = entry.split()
        found = unexplained.get(file, {})
        lines = [found.pop(name, "") for name in names]
        mark = hashlib.sha256("\n".join(lines).encode()).hexdigest()[:6]
        where = f"{after.name}/{entry}"
        if not names or not all(lines):
            yield f"{where}: not all of these differ from {before.name}'s, so mend {LIST}"
        elif len(value.split()) < 2:
            yield f"{where}: give the mark, {mark}, and a reason in {LIST}"
        elif value.split()[0] != mark:
            yield (f"{where} differs from {before.name}'s in a new way: carry the change to "
                   f"both, and if a difference is meant, set its mark to {mark} in {LIST}")
    for file, found in unexplained.items():
        for name in found:
            yield (f"{after.name}/{file} {name} differs from {before.name}'s: carry the "
                   f"change to both, or give a reason in {LIST}")


def main() -> int:
    touched = configparser.ConfigParser(delimiters=["="], interpolation=None)
    setattr(touched, "optionxform", str)  # Names keep their case.
    touched.read_string((ROOT / LIST).read_text("utf-8"))
    pairs = [*pairwise(map(of_chapter, CHAPTERS)),
             *((of_step(before), of_step(step)) for step in ladder.everything()
               if (before := step.before()))]
    found = [fault for old, new in pairs for fault in faults(old, new, touched[new.name])]
    print("\n".join(found) or "All carried code is identical, or differs for a stated reason.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
