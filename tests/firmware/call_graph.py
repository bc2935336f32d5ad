"""The most stack that the engine can take, from the call graph and frames that GCC reports.

The firmware's callbacks count as empty frames that call whatever the API lets them.
"""

import functools
import re
import subprocess
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parent.parent / "include" / "tickwood"

# GCC reports no frames for these. The deepest, a Cortex-M0's __aeabi_d2lz, takes 96 bytes.
RUNTIME = ("__aeabi_", "__atomic_", "__gnu_", "mem")
RUNTIME_STACK = 128

ENGINE_POINTERS = {
    "poll": "tw_poll_slow_stoppers",
    "set_stop_deadline": "tw_set_stop_deadline",
    "prepare_values": "tw_prepare_values",
    "get_converted": "tw_get_converted",
    "broadcast": "report.c:broadcast",
}
# The firmware's, with no node to pass to the engine.
PLAIN_CALLBACKS = {"copy", "destroy", "equal", "format", "parse", "spell", "format_real"}
PLAIN_CALLBACKS |= {"misfit", "notify", "resize", "wake"}
# Firmware has no fields, and its types are not expected to be arrays.
PLAIN_CALLBACKS |= {"refresh_fields", "count", "item", "twist"}
# Firmware that has a WCETMonitorDecorator gives it this.
STOPWATCH = "tw_read_stopwatch"
SCRIPT_RUNNERS = {"tw_run_script", "tw_test_script", "tw_evaluate_script"}

FRAME = re.compile(r'node: { title: "([^"]+)" label: "[^"]*\\n(\d+) bytes \(([^)]+)\)"')
CALL = re.compile(r'edge: { sourcename: "([^"]+)" targetname: "([^"]+)"(?: label: "([^"]+)")?')
# An argument that is passed partly in registers is given room first, which GCC leaves out.
ARGUMENT_ROOM = re.compile(r"<(\S+)>:\n.*\tsub\tsp, #(\d+).*\n.*\t(?:push|stmdb)")


def declared_in(header):
    return set(re.findall(r"TW_API [^(]*\b(\w+)\(", (HEADERS / header).read_text()))


def binutil(name, *arguments):
    return subprocess.check_output([f"arm-none-eabi-{name}", *arguments], text=True)


def called_pointers(place):
    """The members, or else the variable, that may be what is called at file:line:column."""
    file, line, column = place.rsplit(":", 2)
    source = (HERE / file).read_text().splitlines()[int(line) - 1][int(column) - 1 :]
    return re.findall(r"->(\w+)\(", source) or [source.partition("(")[0]]


class CallGraph:
    def __init__(self, objects, left_out=()):
        """The nodes of the files that are left out are taken never to be called."""
        self.frames = {}
        self.calls = defaultdict(set)
        self.callbacks = re.findall(r"\(\*(\w+)\)\(", (HEADERS / "behavior.h").read_text())
        for file in objects:
            self.read_functions(file)
            if file not in left_out:
                self.read_behaviors(file)
        self.add_pointers()

    def function_in(self, file, name):
        static = f"{file.stem}.c:{name}"
        return static if static in self.frames else name

    def read_functions(self, file):
        report = file.with_suffix(".ci").read_text()
        for title, size, kind in FRAME.findall(report):
            assert kind == "static", f"the frame of {title} has no fixed size"
            self.frames[Path(title).name] = int(size)
        for name, size in ARGUMENT_ROOM.findall(binutil("objdump", "-d", file)):
            self.frames[self.function_in(file, name)] += int(size)
        for caller, callee, place in CALL.findall(report):
            callees = self.calls[Path(caller).name]
            if callee == "__indirect_call":
                callees.update(f"*{pointer}" for pointer in called_pointers(place))
            else:
                callees.add(Path(callee).name)

    def read_behaviors(self, file):
        """A behavior starts with its callbacks, so a relocation's offset says which one it is."""
        for table in binutil("objdump", "-r", file).split("RELOCATION RECORDS FOR "):
            if re.match(r"\[\.rodata\.tw_(?!\w*(types?|keeping)\])", table):
                for offset, name in re.findall(r"^(\w{8}) \S+ +(\S+)$", table, re.MULTILINE):
                    if name.startswith(".rodata"):  # a reason's text
                        continue
                    callback = self.callbacks[int(offset, 16) // 4]
                    self.calls[f"*{callback}"].add(self.function_in(file, name))

    def add_pointers(self):
        for pointer, function in ENGINE_POINTERS.items():
            self.calls[f"*{pointer}"] = {function}
        for pointer in PLAIN_CALLBACKS:
            self.calls[f"*{pointer}"] = set()
        self.calls[STOPWATCH] = set()
        api = declared_in("node.h") & self.frames.keys()
        api |= {"tw_get_converted", "tw_set_converted", "tw_write", "tw_write_object"}
        for callback in self.callbacks:
            self.calls[f"*{callback}"] |= api
        # The tick loop calls `start` and `tick` through one variable.
        self.calls["*tick"] |= self.calls["*start"]
        # Neither of these may start what it was itself called from.
        self.calls["*stop_category"] -= {"tw_how_to_stop"}
        self.calls["*call"] = api - SCRIPT_RUNNERS - {"tw_how_to_stop"}

    def stack_bound(self, with_scripts):
        """Returns the bytes, and the calls that take them. A cycle raises a RecursionError."""

        @functools.cache
        def deepest(name):
            if name.startswith(RUNTIME) or (name == "tw_operate" and not with_scripts):
                return 0, ()
            assert name in self.frames or name in self.calls, f"what does {name} call?"
            size, chain = max(map(deepest, self.calls.get(name, ())), default=(0, ()))
            return size + self.frames.get(name, 0), (name, *chain)

        entries = (declared_in("instance.h") | declared_in("inbox.h")) & self.frames.keys()
        entries |= (declared_in("machine.h") | {"tw_pause_leaves"}) & self.frames.keys()
        size, chain = max(map(deepest, entries))
        return size + RUNTIME_STACK, chain
