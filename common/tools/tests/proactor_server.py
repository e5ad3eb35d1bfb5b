"""A plain right answer to step 15 in Python or, with URING set, to step 16.

A connection is a generator. It yields an operation, and is resumed with the result.
"""
import ctypes
import mmap
import os
import re
import select
import socket
import struct
import sys
import threading
import time

ACCEPT, SEND, RECV = 13, 26, 27  # As io_uring numbers them.
pending = {}  # By descriptor.


class Epoll:
    def __init__(self):
        self.epoll = select.epoll()

    def start(self, kind, fd, _):
        os.set_blocking(fd, False)
        interest = select.EPOLLOUT if kind == SEND else select.EPOLLIN
        self.epoll.register(fd, interest | select.EPOLLONESHOT)

    def wait(self):
        [(fd, _)] = self.epoll.poll(maxevents=1)
        self.epoll.unregister(fd)
        _, kind, buffer = pending[fd]
        try:
            if kind == ACCEPT:
                return fd, listener.accept()[0].detach()
            return fd, os.write(fd, buffer) if kind == SEND else os.readv(fd, [buffer])
        except OSError:
            return fd, -1


class Uring:
    SETUP, ENTER, SQES = 425, 426, 0x10000000

    def __init__(self):
        self.call, layout = ctypes.CDLL(None).syscall, (ctypes.c_uint32 * 30)()
        self.fd = self.call(self.SETUP, 4096, layout)
        self.words = memoryview(mmap.mmap(self.fd, layout[16] + 4 * layout[0])).cast("i")
        self.entries = mmap.mmap(self.fd, 64 * layout[0], offset=self.SQES)
        self.sq_tail, self.head, self.tail, self.cqes = (layout[at] // 4 for at in (11, 20, 21, 25))
        self.size, self.submitting, self.waiting = layout[1], threading.Lock(), threading.Lock()

    def start(self, kind, fd, buffer):
        address = ctypes.addressof(ctypes.c_char.from_buffer(buffer)) if buffer else 0
        with self.submitting:
            self.entries[:40] = struct.pack("B3xi8xQI4xQ", kind, fd, address, len(buffer), fd)
            self.words[self.sq_tail] += 1
            self.call(self.ENTER, self.fd, 1, 0, 0, None, None)

    def wait(self):
        with self.waiting:
            while self.words[self.head] == self.words[self.tail]:
                self.call(self.ENTER, self.fd, 0, 1, 1, None, None)
            at = self.cqes + 4 * (self.words[self.head] % self.size)
            completion = self.words[at], self.words[at + 2]
            self.words[self.head] += 1
            return completion


def process(target, body):
    if target.startswith(b"/sleep?ms="):
        time.sleep(int(target[10:]) / 1000)
        return b"200 OK", b"slept %s ms\n" % target[10:]
    pages = {b"/hello": b"Hello, World!", b"/echo": body,
             b"/thread": b"%d\n" % threading.get_ident()}
    return (b"200 OK", pages[target]) if target in pages else (b"404 Not Found", b"no\n")


def answer(received):
    output = bytearray()
    while (end := received.find(b"\r\n\r\n") + 4) >= 4:
        length = re.search(rb"(?i)\ncontent-length: *(\d+)", received[:end])
        if len(received) < (whole := end + int(length[1] if length else 0)):
            break
        status, body = process(bytes(received[:end].split()[1]), received[end:whole])
        output += (b"HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s"
                   % (status, len(body), body))
        del received[:whole]
    return output


def serve(fd):
    received, buffer = bytearray(), bytearray(65536)
    while (count := (yield RECV, fd, buffer)) > 0 and len(received) < 16 << 20:
        received += buffer[:count]
        output = memoryview(answer(received))
        while output and (count := (yield SEND, fd, output)) > 0:
            output = output[count:]
    os.close(fd)


def accept():
    while True:
        if (fd := (yield ACCEPT, listener.fileno(), b"")) >= 0:
            resume(serve(fd), None)


def resume(connection, result):
    try:
        kind, fd, buffer = connection.send(result)
    except StopIteration:
        return
    pending[fd] = connection, kind, buffer
    group.start(kind, fd, buffer)


def run():
    while True:
        fd, result = group.wait()
        resume(pending[fd][0], result)


group = Uring() if os.environ.get("URING") else Epoll()
listener = socket.create_server(("127.0.0.1", int(sys.argv[2])), backlog=1024)
print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
resume(accept(), None)
for _ in range(7):
    threading.Thread(target=run).start()
run()
