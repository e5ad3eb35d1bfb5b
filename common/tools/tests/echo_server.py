"""A plain right answer to step 1, in Python."""
import socket
import sys
from contextlib import suppress

listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
while True:
    with listener.accept()[0] as client, suppress(ConnectionError):
        while data := client.recv(65536):
            client.sendall(data)
