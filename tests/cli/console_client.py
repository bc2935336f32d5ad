"""What a browser is to the console: HTTP requests, and a WebSocket that keeps the page's state."""

import http.client
import json
import re
import socket
import struct
import time

from harness import PATIENCE

TEXT, CLOSE, PING, PONG, FINAL = 0x1, 0x8, 0x9, 0xA, 0x80
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


class Closed(Exception):
    """The server has ended the connection."""


class Console:
    """From the line that gives its address."""

    def __init__(self, line):
        found = re.search(r"http://127\.0\.0\.1:(\d+)/\S*\?token=([0-9a-f]{32})$", line.strip())
        assert found, f"no address in: {line}"
        self.port, self.token = int(found[1]), found[2]

    def request(self, path, headers=None, method="GET"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response


class Page:
    def __init__(self, console):
        self.socket = socket.socket()
        self.socket.settimeout(PATIENCE)
        # Left to itself, the buffer grows to megabytes.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        self.socket.connect(("127.0.0.1", console.port))
        self.stream = self.socket.makefile("rb")
        headers = {**UPGRADE, "Host": f"127.0.0.1:{console.port}"}
        lines = [f"GET /socket?token={console.token} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.status = int(self.stream.readline().split()[1])
        http.client.parse_headers(self.stream)
        self.last = {}  # message, by type
        self.values = {}  # by the entry's name
        self.log = []
        self.types = []  # of all messages so far

    def close(self):
        self.stream.close()
        self.socket.close()

    def send_bytes(self, payload, head=FINAL | TEXT):
        """With a mask of zeros."""
        size = len(payload)
        if size < 126:
            length = bytes([0x80 | size])
        elif size < 1 << 16:
            length = struct.pack("!BH", 0x80 | 126, size)
        else:
            length = struct.pack("!BQ", 0x80 | 127, size)
        self.socket.sendall(bytes([head]) + length + bytes(4) + payload)

    def send(self, kind, **members):
        self.send_bytes(json.dumps({"type": kind, **members}).encode())

    def take(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise Closed
        return data

    def receive_text(self):
        while True:
            head, size = self.take(2)
            if size >= 126:
                size = int.from_bytes(self.take(2 if size == 126 else 8), "big")
            payload = self.take(size)
            if head == FINAL | TEXT:
                return payload.decode()
            if head == FINAL | CLOSE:
                raise Closed(int.from_bytes(payload[:2], "big"))
            assert head == FINAL | PING, head
            self.send_bytes(payload, FINAL | PONG)

    def receive(self):
        message = json.loads(self.receive_text())
        self.last[message["type"]] = message
        self.types.append(message["type"])
        self.log += message.get("lines", [])
        if message["type"] == "tree":
            self.values = {}
        for value in message.get("values", []):
            self.values[self.last["tree"]["entries"][value["entry"]]["name"]] = value
        return message

    def next(self, kind, condition=lambda _: True):
        deadline = time.monotonic() + PATIENCE
        while (message := self.receive())["type"] != kind or not condition(message):
            assert message["type"] != "error", message
            assert time.monotonic() < deadline, f"the last was {self.last.get(kind)}"
        return message

    def until(self, kind, condition=lambda _: True):
        """The last message will do."""
        if kind in self.last and condition(self.last[kind]):
            return self.last[kind]
        return self.next(kind, condition)

    def seek(self, tick, run=1):
        self.send("seek", run=run, tick=tick)
        return self.next("frame", lambda frame: not frame["following"] and frame["tick"] == tick)

    def number(self, kind, name):
        """Of one of the `nodes` or `entries`."""
        return [item["name"] for item in self.until("tree")[kind]].index(name)
