"""Runs the program on a pseudo-terminal."""

import contextlib
import os
import pty
import re
import signal
import struct
import termios
import unicodedata
from fcntl import ioctl

from harness import PATIENCE, CommandTest

HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
OWN_SEQUENCES = re.compile(r"\x1b\[(\?25[lh]|2K|J|\d+A|[\d;]+m)|\r")


def frames(output):
    """Each frame's rows, as plain text."""
    texts = [part.split(SHOW_CURSOR)[0] for part in output.split(HIDE_CURSOR)[1:]]
    return [OWN_SEQUENCES.sub("", text).strip("\n").split("\n") for text in texts]


def width(row):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in row)


class TerminalTest(CommandTest):
    def watch(self, body, scenario, *arguments, size=(24, 80), status=0, until=None, **variables):
        """Returns all that reached the terminal. It interrupts the run on seeing `until`."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
        process = self.start(
            *self.run_arguments(body, scenario),
            *arguments,
            stdout=terminal,
            stderr=terminal,
            env={**os.environ, "TERM": "xterm", **variables},
        )
        os.close(terminal)
        output = b""
        with contextlib.suppress(OSError):  # how Linux says that the other side has closed
            while chunk := os.read(screen, 65536):
                output += chunk
                if until and until.encode() in output:
                    process.send_signal(signal.SIGINT)
                    until = None
        self.assertEqual(process.wait(PATIENCE), status, output)
        return output.decode()
