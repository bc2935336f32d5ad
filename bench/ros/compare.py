"""Measures ROS clients, in turns, against one action server. Run it through tests/dds/isolated."""

import argparse
import contextlib
import ctypes
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
MEMORY = {"Rss": "RSS", "Pss": "PSS", "Anonymous": "anonymous"}


@contextlib.contextmanager
def started(command, **streams):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def cpu_seconds(pid):
    """Of all the process's threads. /proc/PID/stat counts only in hundredths."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ChildProcessError("the client has ended")
    return time.clock_gettime(clock.value)


def memory(pid):
    text = Path(f"/proc/{pid}/smaps_rollup").read_text()
    sizes = dict(re.findall(r"(\w+): +(\d+) kB", text))
    return {name: int(sizes[key]) / 1024 for key, name in MEMORY.items()}


def expect(server, word):
    if server.stdout.readline().strip() != word:
        raise ChildProcessError("the server has ended")


def watch(server, client, samples):
    expect(server, "steady")
    start, used = time.monotonic(), cpu_seconds(client.pid)
    expect(server, "measured")
    samples["CPU"].append(1e3 * (cpu_seconds(client.pid) - used) / (time.monotonic() - start))
    for name, size in memory(client.pid).items():
        samples[name].append(size)
    for line in server.stdout:
        name, nanoseconds = line.split()
        samples[name].append(int(nanoseconds) / 1e3)
    if server.wait():
        raise ChildProcessError("the server has failed")


def take_turn(server_command, client_command, samples):
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            with (
                started(server_command, stdout=subprocess.PIPE, stderr=log) as server,
                started(client_command, stdout=log, stderr=log) as client,
            ):
                watch(server, client, samples)
        except OSError as error:
            log.seek(0)
            sys.exit(f"{log.read()}error: with {shlex.join(client_command)}: {error}")


def summary(samples):
    figures = {}
    for name in ("goal", "cancel"):
        ordered = sorted(samples[name])
        figures[f"{name} µs"] = statistics.median(ordered)
        figures[f"{name} 99th"] = ordered[len(ordered) * 99 // 100]
    figures["CPU ms/s"] = statistics.median(samples["CPU"])
    return figures | {f"{name} MiB": statistics.median(samples[name]) for name in MEMORY.values()}


def print_table(results):
    rows = {name: summary(samples) for name, samples in results.items()}
    width = max(map(len, rows))
    print(" " * width, *(f"{title:>13}" for title in next(iter(rows.values()))))
    for name, figures in rows.items():
        print(name.ljust(width), *(f"{figure:13.2f}" for figure in figures.values()))


def named_command(text):
    name, _, command = text.partition("=")
    if not name or not command.strip():
        raise ValueError(text)
    return name, shlex.split(command)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickwood", required=True, help="the command to measure")
    parser.add_argument("--server", required=True, type=shlex.split, help="the measuring server")
    parser.add_argument(
        "--client",
        action="append",
        default=[],
        type=named_command,
        metavar="NAME=COMMAND",
        help="a further client",
    )
    parser.add_argument("--rounds", type=int, default=5, help="turns for each client")
    parser.add_argument("--samples", type=int, default=100, help="of each delay, in a turn")
    parser.add_argument("--seconds", type=float, default=10, help="of the long goal in a turn")
    parser.add_argument("--json", action="store_true", help="print every sample instead")
    options = parser.parse_args()
    if min(options.rounds, options.samples, options.seconds) <= 0:
        parser.error("--rounds, --samples and --seconds must be positive")
    return options


def main():
    options = read_options()
    own = [options.tickwood, "run", str(HERE / "guarded.xml"), "--ros", "--transport", "cyclone"]
    own += ["--period", "10", "--interfaces", str(HERE / "interfaces")]
    clients = {"tickwood": own} | dict(options.client)
    server = [*options.server, str(options.samples), str(options.seconds)]
    results = {name: defaultdict(list) for name in clients}
    for _ in range(options.rounds):
        for name, command in clients.items():
            take_turn(server, command, results[name])
    if options.json:
        print(json.dumps(results))
    else:
        print_table(results)


if __name__ == "__main__":
    main()
