"""What the files here say of a test: what it does, why it fails, and what failing costs."""
import configparser
import functools
import os
import re
import textwrap
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from course.paths import DOCS
from course.testing.googletest import Outcome

FILES = ("stages.ini", "exercises.ini", "contract.ini")
NEEDED = {"does", "cause", "book"}
KEPT = {"grave": 0.5, "serious": 0.75}  # Of its group's points, when such a test fails.
# The failures after the first mostly follow from it.
LATER_FAILURES = re.compile(r"(: Failure\n(?:(?!---|.*: Failure\n).*\n)*)(?:(?!---).*\n)*")
LONG_STRING = re.compile(r"std::__cxx11::basic_string<char, [^>]*>, [^>]*> ?>")
CUTS = [re.compile(each, re.MULTILINE) for each in (
    r"^.*: Failure\nFailed\n",  # The fixtures' own words need no look at the test's source.
    r"(?<=^--- the last things that happened\n)(?:(?!---).*\n)+(?=(?:(?!---).*\n){4})",
    r"^--- the last things that happened\n(?=---)",
    r"^--- the last things that happened\n(?:(?!---).*\n)*(?=(?s:.*)Sanitizer)",
    r"^--- the server: still running\. Its standard error:\s*\Z| Its standard error:\s*\Z",
    r"(?<=Its standard error:\n)(?!(?s:.*)Sanitizer)(?:.*\n)+(?=(?:.+\n){6})",
    # Of a sanitizer's report, only what is about the learner's own lines.
    r"^ +#\d+ .*(/usr/include/|/sysdeps/|/nptl/|/csu/|libsanitizer|\.so[.+]).*\n",
    r"^ +#\d+ (0x\w+ in )?(\w+ )?(std|__gnu_cxx)::.*\n",
    r"^ +#\d+ .* in _start .*\n| \(\S+\+0x\w+\)$|^=+\n",
    r"(?<=#\d )0x\w+ in |(?<=#\d\d )0x\w+ in | at pc 0x.*|^previously allocated by(?s:.*)",
    r"^ *(Shadow bytes|Thread T\d+ .*created|Location is|Mutex M\d+ .*created)(?s:.*)")]


@functools.cache
def everything() -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string("".join(Path(__file__).with_name(name).read_text("utf-8") for name in FILES))
    return {test: {key: " ".join(text.split()) for key, text in parser.items(test)}
            for test in parser.sections()}


def matching(test: str, exercise: str = "") -> dict[str, str]:
    """Each key comes from the first section that has it, of the exercise's or else of the rest."""
    test, lesson = re.sub(r"^(epoll|io_uring)/", "", test), dict[str, str]()
    for section, keys in everything().items():
        owner, _, pattern = section.partition("/") if "/" in section else ("", "", section)
        if owner == exercise and fnmatchcase(test, pattern):
            lesson = keys | lesson
    return lesson


def of(test: str, exercise: str = "") -> dict[str, str]:
    return matching(test) | matching(test, exercise)


def tests_of_step(number: int) -> list[str]:
    return [test for test, each in everything().items() for span in each.get("steps", "").split()
            if int(span.partition("-")[0]) <= number <= int(span.rpartition("-")[2])]


def kept_after(outcome: Outcome) -> float:
    return KEPT.get(of(outcome.label).get("severity", ""), 1) if outcome.status == "failed" else 1


def taught(outcome: Outcome, exercise: str = "") -> Outcome:
    """Puts a failure's lesson around it, and leaves out what only a maintainer needs."""
    lesson = of(outcome.label, exercise)
    if outcome.status != "failed" or not NEEDED <= lesson.keys():
        return outcome
    for general in everything().values():
        if "when" in general and re.search(general["when"], outcome.reason):
            lesson |= general | (matching(outcome.label, exercise) if exercise else {})
    said = LATER_FAILURES.sub(r"\1", outcome.reason + "\n")
    for cut in CUTS:
        said = cut.sub("", said)
    said = LONG_STRING.sub("std::string", said)
    said = re.sub(r"(?m)^((?:client \d+|  last sent:) .{72}).{4,}", r"\1...", said)
    happened, mark, details = said.partition("\n---")
    parts = {"The test": textwrap.fill(lesson["does"], 84),
             "What happened": textwrap.dedent(happened).strip("\n"),
             "Likely cause": textwrap.fill(lesson["cause"], 84),
             "Explained in": os.path.relpath(DOCS / lesson["book"])}
    lines = [f"{label + ':':15}{textwrap.indent(text, ' ' * 15)[15:]}"
             for label, text in parts.items()]
    return replace(outcome, reason=("\n".join(lines) + mark + details).rstrip())


def untaught(reason: str) -> str:
    """What happened, without the lesson around it."""
    return re.sub(r"(?s)The test: .*?\nWhat happened: (.*?)\nLikely cause: .*", r"\1", reason)
