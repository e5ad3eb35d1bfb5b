"""A plain right answer to steps 2 to 14 and stages 1 to 5, in Python. The checks must accept it.

LOOPS says how many event loops share the connections.
"""
import asyncio
import itertools
import os
import socket
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

loops = [asyncio.new_event_loop() for _ in range(int(os.environ.get("LOOPS", 1)))]
rooms = defaultdict(set)  # By loop and name.
workers = ThreadPoolExecutor(8)
places = threading.Semaphore(208)


def reply(status, body):
    return (f"HTTP/1.1 {status}\r\nContent-Type: text/plain\r\n"
            f"Content-Length: {len(body)}\r\n\r\n").encode() + body


async def process(target, body):
    if target.startswith("/sleep?ms="):
        if not places.acquire(blocking=False):
            return reply("503 Service Unavailable", b"the pool is full\n")
        milliseconds = int(target.partition("=")[2])
        await asyncio.wrap_future(workers.submit(time.sleep, milliseconds / 1000))
        places.release()
        return reply("200 OK", b"slept %d ms\n" % milliseconds)
    pages = {"/hello": b"Hello, World!", "/echo": body, "/thread": b"%d\n" % threading.get_ident()}
    return reply("200 OK", pages[target]) if target in pages else reply("404 Not Found", b"no\n")


def deliver(room, message):
    for subscriber in rooms[room]:
        subscriber.write(b"data: " + message.replace(b"\n", b"\ndata: ") + b"\n\n")
        if subscriber.transport.get_write_buffer_size() > 1 << 20:
            subscriber.transport.abort()


def publish(name, message):
    for loop in loops:
        loop.call_soon_threadsafe(deliver, (loop, name), message)
    return b"HTTP/1.1 204 No Content\r\n\r\n"


async def subscribe(room, reader, writer):
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n: joined\n\n")
    rooms[room].add(writer)
    try:
        while await reader.read(4096):
            pass
    finally:
        rooms[room].remove(writer)


async def serve(connection):
    reader, writer = await asyncio.open_connection(sock=connection)
    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            method, target = head.split()[:2]
            length = head.lower().partition("\r\ncontent-length:")[2].partition("\r")[0]
            body = await reader.readexactly(int(length or 0))
            if not target.startswith("/chat/"):
                writer.write(await process(target, body))
            elif method == "POST":
                writer.write(publish(target, body))
            else:
                return await subscribe((asyncio.get_running_loop(), target), reader, writer)
            await writer.drain()
    except (OSError, EOFError, asyncio.LimitOverrunError):
        pass
    finally:
        writer.close()


def main():
    listener = socket.create_server(("127.0.0.1", int(sys.argv[2])), backlog=1024)
    for loop in loops:
        threading.Thread(target=loop.run_forever).start()
    print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    served = set()  # A loop holds its tasks only weakly.
    for loop in itertools.cycle(loops):
        served.add(task := asyncio.run_coroutine_threadsafe(serve(listener.accept()[0]), loop))
        task.add_done_callback(served.discard)


if __name__ == "__main__":
    main()
