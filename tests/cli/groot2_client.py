"""A client of Groot2's monitoring protocol. It knows nothing of Tickwood."""

import json
import os
import struct
import xml.etree.ElementTree as ElementTree

try:
    import msgpack
    import zmq
except ImportError:
    msgpack = zmq = None

IDLE, RUNNING, SUCCEEDED, FAILED, IDLE_FROM = 0, 1, 2, 3, 10
BREAKPOINT, REPLACE = 0, 1
PATIENCE_MS = 120_000


class RefusalError(Exception):
    pass


def hook(uid, mode=BREAKPOINT, status="SKIPPED", **others):
    usual = {"enabled": True, "once": False, "position": 0}
    return {"uid": uid, "mode": mode, "desired_status": status, **usual, **others}


def unlocking(uid, status="SKIPPED", remove=False):
    return {"uid": uid, "position": 0, "desired_status": status, "remove_when_done": remove}


class Client:
    def __init__(self, port):
        self.context = zmq.Context()
        self.context.setsockopt(zmq.RCVTIMEO, PATIENCE_MS)
        self.port = port
        self.requests = self.connect(zmq.REQ, port)
        self.notices = self.connect(zmq.SUB, port + 1)
        self.notices.subscribe(b"")
        self.tree_id = None

    def connect(self, kind, port):
        socket = self.context.socket(kind)
        socket.connect(f"tcp://127.0.0.1:{port}")
        return socket

    def close(self):
        self.context.destroy(linger=0)

    def send(self, letter, argument=None):
        """By itself, it is for a request that may end the run before the reply."""
        head = b"\2" + letter.encode() + os.urandom(4)
        text = argument if isinstance(argument, str) else json.dumps(argument)
        self.requests.send_multipart([head, *([] if argument is None else [text.encode()])])
        return head

    def exchange(self, *parts):
        self.requests.send_multipart(parts)
        return self.receive()

    def receive(self):
        reply = self.requests.recv_multipart()
        if reply[0] == b"error":
            raise RefusalError(reply[1].decode(errors="replace"))
        return reply

    def ask(self, letter, argument=None):
        """The reply's body, or None where it has none."""
        head = self.send(letter, argument)
        reply = self.receive()
        if reply[0][:6] != head or len(reply[0]) != 22 or len(reply) > 2:
            raise ValueError(f"{reply} is no reply to {head}")
        self.tree_id = reply[0][6:]
        return reply[1] if reply[1:] else None

    def tree(self):
        return ElementTree.fromstring(self.ask("T"))

    def statuses(self):
        return dict(struct.iter_unpack("<HB", self.ask("S")))

    def boards(self, *names):
        return msgpack.unpackb(self.ask("B", ";".join(names)))

    def hooks(self):
        return sorted(json.loads(self.ask("D")), key=lambda one: one["uid"])

    def remove(self, uid):
        return self.ask("R", {"uid": uid, "position": 0})

    def unlock(self, uid, status="SKIPPED", remove=False):
        return self.ask("U", unlocking(uid, status, remove))

    def transitions(self):
        """Each is microseconds, a uid and a status."""
        return [
            (int.from_bytes(time, "little"), uid, status)
            for time, uid, status in struct.iter_unpack("<6sHB", self.ask("t"))
        ]

    def notice(self):
        """Waits for a hook to be reached, and gives its uid. Its requests are the heartbeat."""
        for _ in range(PATIENCE_MS // 100):
            if self.notices.poll(100):
                head, uid = self.notices.recv_multipart()
                if head[:2] != b"\2N" or len(head) != 6:
                    raise ValueError(f"{head} is no notice")
                return int(uid)
            self.ask("S")
        raise TimeoutError("no hook was reached")
