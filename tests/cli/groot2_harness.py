"""Runs the program with `--groot2`, and connects to it."""

import re
import signal
import time

from groot2_client import Client, RefusalError, zmq
from harness import PATIENCE, SIGNALLED, SUCCESS, CommandTest, needs, needs_module

ROOT = 1


@needs_module("zeromq")
@needs(zmq, "python3-zmq and python3-msgpack")
class Groot2Test(CommandTest):
    def launch(self, *arguments):
        self.process = self.start(*arguments, "--groot2", "--groot2-port", "0")
        for line in self.process.stderr:
            if found := re.search(r"Groot2 .*127\.0\.0\.1:(\d+)", line):
                self.port = int(found[1])
                return self.connect()
        return self.fail("it did not listen")

    def connect(self):
        self.client = Client(self.port)
        self.addCleanup(self.client.close)
        return self.client

    def paused(self, body, *arguments, scenario=None):
        client = self.launch(*self.run_arguments(body, scenario), "--paused", *arguments)
        self.await_tree()
        self.await_notice(ROOT)
        return client

    def await_tree(self):
        def has_tree():
            try:
                return self.client.ask("S")
            except RefusalError as refusal:
                self.assertEqual(str(refusal), "no tree has run yet")
                return False

        self.wait_until(has_tree)

    def wait_until(self, condition):
        limit = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), limit)
            time.sleep(0.005)

    def await_notice(self, *uids):
        """A pause may be announced twice to a client that has just connected."""
        missing = set(uids)
        while missing:
            missing.discard(self.client.notice())

    def await_status(self, uid, status):
        self.wait_until(lambda: self.client.statuses()[uid] == status)

    def finish(self, status=SUCCESS):
        """Gives standard output, and the plugin's words."""
        self.process.wait(PATIENCE)
        errors = self.process.stderr.read()
        self.assertEqual(self.process.returncode, status, errors)
        return self.process.stdout.read(), re.findall(r"^(?:started|halted|stopped)$", errors, re.M)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.finish(SIGNALLED + signal.SIGINT)

    def refusal(self, request, *arguments):
        with self.assertRaises(RefusalError) as caught:
            request(*arguments)
        return str(caught.exception)
