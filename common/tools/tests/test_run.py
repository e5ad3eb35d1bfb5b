"""Starting servers, and never leaving one behind."""
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

from course.commands import run
from course.paths import TOOLS
from course.running import bounded, processes, samples, server
from support import FAKE_SERVER, ToolTest, is_alive

RUN_WITHOUT_BUILDING = """
import pathlib, signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may be run under nohup.
from course import cli
from course.code import build
from course.commands import run
binary = pathlib.Path(sys.argv.pop())
run.BUILD = binary.parent
build.servers = lambda chapters: [binary]
sys.exit(cli.main())
"""
SERVER_THAT_NAMES_SIGNALS = f"""#!{sys.executable}
import signal, sys
stops = [signal.SIGINT, signal.SIGTERM]
signal.pthread_sigmask(signal.SIG_BLOCK, stops)
print("listening on http://127.0.0.1:4321", flush=True)
number = None
while number != signal.SIGTERM:
    number = signal.sigwait(stops)
    print(number.name, file=sys.stderr, flush=True)
"""


class ServerTest(ToolTest):
    def test_the_ready_line_gives_the_port_and_the_provider(self):
        fake = self.write("server", FAKE_SERVER, executable=True)
        with server.serving([fake], stderr=subprocess.DEVNULL) as running:
            self.assertEqual((running.port, running.provider), (4321, "epoll"))
            self.assertEqual(running.threads(), 1)
        self.assertEqual(running.process.returncode, 0)

    def test_a_program_without_the_ready_line_is_reported(self):
        for command, message in [(["true"], "did not start"), (["echo", "hi"], "printed 'hi")]:
            with self.subTest(command), self.assertRaisesRegex(server.NotReady, message):
                with server.serving(command):
                    pass

    def test_a_child_that_ignores_sigterm_is_killed_with_its_own_children(self):
        script = "trap '' TERM; sleep 600 & echo $!; wait"
        with processes.started(["sh", "-c", script], grace=0, stdout=subprocess.PIPE) as shell:
            grandchild = int(shell.stdout.readline())
        self.assertEqual(shell.returncode, -signal.SIGKILL)
        self.wait_until(lambda: not is_alive(grandchild), "the grandchild has gone")

    def test_no_server_outlives_the_command_however_it_ends(self):
        fake = self.write("server", FAKE_SERVER, executable=True)
        command = [sys.executable, "-c", RUN_WITHOUT_BUILDING, "run", "1", "--root=.", "--port=0",
                   fake]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            with self.subTest(number.name), processes.started(
                    command, cwd=TOOLS, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as course:
                pid = int(course.stderr.readline().split()[1])
                self.assertIn("Ctrl-C stops the server.\n", iter(course.stdout.readline, ""))
                self.assertEqual((self.folder / "server.pid").read_text(), f"{pid}\n")
                course.send_signal(number)
                self.wait_until(lambda: not is_alive(pid), "the server has gone")
                course.wait()
                self.assertEqual((self.folder / "server.pid").exists(), number == signal.SIGKILL)

    def test_a_server_that_ends_leaves_a_later_ones_id_on_file(self):
        self.use(mock.patch.object(run, "BUILD", self.folder))
        with run.pid_on_file(1):
            later = self.write("server.pid", "2\n")
        self.assertEqual(later.read_text(), "2\n")


class BoundedTest(ToolTest):
    def test_only_the_two_ends_of_long_output_are_kept(self):
        status, output = bounded.capture(["seq", 1_000_000], bounded.never)
        self.assertEqual((status, output[:4], output[-8:]), (0, "1\n2\n", "1000000\n"))
        self.assertLess(len(output), 3 * bounded.KEPT)

    def test_a_program_that_never_ends_is_given_up(self):
        for script in ("yes", "sleep 600", "exec sleep 600 >&- 2>&-"):
            with self.subTest(script):
                self.assertIsNone(bounded.capture(["sh", "-c", script], bounded.after(0.1))[0])

    def test_a_child_that_holds_the_pipe_is_not_waited_for(self):
        self.assertEqual(bounded.capture(["sh", "-c", "sleep 600 & echo a"], bounded.after(30)),
                         (0, "a\n"))


class SignalsTest(ToolTest):
    @contextmanager
    def running(self, *before):
        fake = self.write("server", SERVER_THAT_NAMES_SIGNALS, executable=True)
        with processes.started(
                [*before, sys.executable, "-c", RUN_WITHOUT_BUILDING, "run", "1", "--root=.",
                 "--port=0", fake], cwd=TOOLS, stdout=subprocess.PIPE,
                stderr=subprocess.PIPE) as course:
            self.assertIn("Ctrl-C stops the server.\n", iter(course.stdout.readline, ""))
            yield course

    def test_each_ctrl_c_reaches_the_server_once_and_the_third_kills_it(self):
        with self.running() as course:
            for _ in range(2):
                os.killpg(course.pid, signal.SIGINT)  # As a terminal does.
                self.assertEqual(course.stderr.readline(), "SIGINT\n")
            os.killpg(course.pid, signal.SIGINT)
            self.assertEqual(course.stderr.read(), "course: the server died of SIGKILL\n")

    def test_under_nohup_a_hangup_changes_nothing(self):
        with self.running("nohup") as course:
            for number in (signal.SIGHUP, signal.SIGINT):
                course.send_signal(number)
            self.assertEqual(course.stderr.readline(), "SIGINT\n")
            course.kill()


class GreetingTest(ToolTest):
    def test_it_is_one_write_so_no_line_of_the_servers_log_can_land_inside(self):
        fake = self.write("server", "#!/bin/sh\necho listening on http://127.0.0.1:4321\n",
                          executable=True)
        self.use(mock.patch.object(run, "BUILD", self.folder))
        with mock.patch.object(sys, "stdout") as screen:
            run.serve(fake, [], ["--root=.", "--port=0"])
        (call,) = screen.write.call_args_list
        self.assertRegex(call.args[0], r"(?s)\Alistening on \S+\n.*stops the server.\n\Z")


class DefaultsTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.use(mock.patch.object(run, "BUILD", self.folder))

    def test_a_taken_port_is_avoided(self):
        with socket.create_server(("127.0.0.1", 0)) as other:
            self.use(mock.patch.object(run, "USUAL_PORT", other.getsockname()[1]))
            self.assertEqual(run.with_defaults(["--root=x"]), ["--port", "0", "--root=x"])
            self.assertEqual(run.with_defaults(["--root=x", "--port=1"]), ["--root=x", "--port=1"])

    def test_samples_are_served_unless_the_learner_names_a_folder(self):
        self.assertEqual(run.with_defaults(["--port=0"]),
                         ["--root", str(self.folder / "samples"), "--port=0"])
        self.assertEqual(run.with_defaults(["--port=0", "--root", "x"]),
                         ["--port=0", "--root", "x"])

    def test_samples_never_replace_a_learners_file(self):
        mine = self.write("hello.txt", "mine")
        samples.provide(self.folder)
        self.assertEqual(mine.read_text(), "mine")
        self.assertEqual((self.folder / "big.bin").stat().st_size, 32 * 2**20)
