"""One run of a program under the recorder, and the events that it has logged so far."""
import dataclasses
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from course.code import build
from course.errors import CourseError
from course.running import processes, procfs, waiting
from course.watch.places import Places

RECORDER = "sio-recorder"
QUIET = 0.06  # Seconds without an event, after which a sleeping server has done all it will.


class Take:
    def __init__(self, title: str, program: Path, process: "subprocess.Popen[str]",
                 log: Path) -> None:
        self.title, self._program, self._process, self._log = title, program, process, log
        self._places = Places(program)
        self._events: list[dict[str, Any]] = []
        self._read = 0
        self._began = time.monotonic_ns()
        self._lock = threading.Lock()

    def cue(self, text: str, **facts: object) -> None:
        """Logs what a scene's client does, in order with what the server does."""
        with self._log.open("a") as log:
            event = {"what": "cue", "ns": time.monotonic_ns(), "text": text, "stack": [], **facts}
            log.write(json.dumps(event) + "\n")

    def events(self) -> list[dict[str, Any]]:
        with self._lock:
            status = self._process.poll()  # First, so that no event can follow the end.
            with self._log.open("rb") as log:
                log.seek(self._read)
                # Line by line, the rest of a line that is being written would pass for a new one.
                *lines, _ = log.read().split(b"\n")
            self._read += sum(len(line) + 1 for line in lines)
            new = [json.loads(line) for line in lines]
            self._places.learn(address for event in new for address in event["stack"])
            for event in new:
                event["ms"] = round((event.pop("ns") - self._began) / 1e6, 1)
                event["at"] = self._places.of(event.pop("stack"))[:5]
                if "thread" in event:
                    event["thread"] -= self._process.pid - 1  # The main thread is 1.
            self._events += new
            return self._events + ([] if status is None else [{"what": "end", "how": how(status)}])

    def recording(self) -> dict[str, Any]:
        return {"title": self.title, "program": self._program.name, "events": self.events(),
                "places": [dataclasses.asdict(place) for place in self._places.all]}

    @property
    def port(self) -> int:
        """0 until the program listens."""
        return next((int(each["port"]) for each in self.events() if each["what"] == "listen"), 0)

    def await_start(self) -> None:
        waiting.comes_true(lambda: self.port or self._process.poll() is not None, 10)
        if not self.port:
            status = self._process.poll()
            raise CourseError(f"{self.title} {how(status)} before it listened" if status is not None
                              else f"{self.title} was not seen to call listen(); a program that is "
                              "linked statically, or written in Go, cannot be recorded")
        self.settle()
        self.cue("The server has started, and no client has come yet.")

    def settle(self) -> None:
        """Waits until the server has reacted, or for two seconds if it never comes to rest."""
        def is_at_rest() -> bool:
            if any(event["what"] == "full" for event in self.events()):
                return True
            size = self._log.stat().st_size
            time.sleep(QUIET)
            with suppress(OSError):  # A thread has just ended, or all have.
                if procfs.is_on_a_cpu(self._process.pid):
                    return False
            return size == self._log.stat().st_size

        waiting.comes_true(is_at_rest, 2)


def how(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    names = {int(number): number.name for number in signal.Signals}
    return f"died of {names.get(-status, 'a signal')} ({signal.strsignal(-status)})"


@contextmanager
def rolling(title: str, program: Path, flags: Sequence[str]) -> Iterator[Take]:
    with tempfile.TemporaryDirectory() as folder:
        log, recorder = Path(folder, "log"), Path(folder, "recorder.so")
        log.touch()
        recorder.symlink_to(build.binary(f"lib{RECORDER}.so"))  # LD_PRELOAD splits at a space.
        # AddressSanitizer would refuse to be loaded second.
        asan = f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        environment = {**os.environ, "LD_PRELOAD": str(recorder), "SIO_WATCH_LOG": str(log),
                       "ASAN_OPTIONS": asan}
        with processes.started([program, *flags], env=environment, grace=0.5,
                               stdout=subprocess.DEVNULL) as process:
            take = Take(title, program, process, log)
            take.await_start()
            yield take
