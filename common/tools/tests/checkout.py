"""A checkout whose only chapter is one small function, with one exercise and one contract test."""
import subprocess
import sys

from support import ToolTest

SOURCE = "01-blocking/main.cpp"
CONTRACT = "common/testing/contract.cpp"
EXERCISE = "01-blocking/exercises/answer"
RIGHT = "// First.\n// Second.\n// Third.\nint answer() {\n    return 42;\n}\n"
WRONG = RIGHT.replace("42", "0")
FILES = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.22)
project(tiny CXX)
include(common/cmake/chapter.cmake)
add_subdirectory(01-blocking)
""",
    "common/cmake/chapter.cmake": """
set(BUILD_TESTING ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
find_package(GTest REQUIRED)
add_library(sio-common common/greeting.cpp)
add_library(sio-test-support INTERFACE)
add_custom_target(sio-faults)
add_executable(sio-contract common/testing/contract.cpp)
target_link_libraries(sio-contract PRIVATE GTest::gtest_main)
""",
    "common/greeting.cpp": 'const char* greeting() {\n    return "hello";\n}\n',
    CONTRACT: """#include <gtest/gtest.h>
TEST(Server, Greets) {
    EXPECT_EQ(system("\\"$SIO_SERVER\\" | grep -q hello"), 0);
}
""",
    "01-blocking/CMakeLists.txt": """
add_library(sio-01-blocking-lib main.cpp)
target_compile_options(sio-01-blocking-lib PRIVATE -Wall)
add_executable(sio-01-blocking server.cpp)
target_link_libraries(sio-01-blocking PRIVATE sio-01-blocking-lib sio-common)
""",
    "01-blocking/server.cpp": r"""#include <cstdio>
int answer();
const char* greeting();
int main(int argc, char** argv) {
    std::puts("listening on http://127.0.0.1:4321");
    std::printf("%s %d %s\n", greeting(), answer(), argv[argc - 1]);
}
""",
    SOURCE: RIGHT,
    f"{EXERCISE}/exercise.ini": "[exercise]\nkind = bug\ntitle = 100% wrong\n",
    f"{EXERCISE}/README.md": "The task.",
    f"{EXERCISE}/explanation.md": "The reason.",
    f"{EXERCISE}/hints.md": "# Hints\n## A\nGentle.\n## B\nBlunt.\n",
    f"{EXERCISE}/test.cpp": """#include <gtest/gtest.h>
int answer();
TEST(Answer, IsRight) {
    EXPECT_EQ(answer(), 42);
}
""",
}


class ScriptTest(ToolTest):
    """Runs the ./course that its folder holds."""

    def git(self, *words):
        subprocess.run(["git", *words], cwd=self.folder, check=True, capture_output=True)

    def commit(self):
        self.git("add", "--all")
        self.git("-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Change")

    def run_script(self, *words, status=0):
        done = subprocess.run([sys.executable, "course", *words], cwd=self.folder, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, status, done.stdout)
        self.assertNotIn("Traceback", done.stdout)
        return done.stdout

    def course(self, *words, status=0):
        return self.run_script("exercise", *words, status=status)

    def read(self, name):
        return (self.folder / name).read_text()


class CheckoutTest(ScriptTest):
    def setUp(self):
        super().setUp()
        self.copy_script()
        for name, text in FILES.items():
            self.write(name, text)
        self.git("init")
        self.git("add", "--all")
        self.course("edit", "answer")
        self.save(start=WRONG)

    def save(self, **sides):
        for side, text in sides.items():
            self.write(f"work/edit/answer/{side}/{SOURCE}", text)
        self.course("save", "answer")

    def teach(self):
        with open(self.folder / "common/tools/course/grader/lessons/exercises.ini", "a") as file:
            file.write("[answer/*]\ndoes = Asks.\ncause = Sums.\nbook = README.md\n")

    def solve(self, text=RIGHT):
        self.course("start", "answer")
        self.write(f"work/answer/{SOURCE}", text)
