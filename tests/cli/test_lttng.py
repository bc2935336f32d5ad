"""`--lttng`, with a session daemon that nothing else can reach."""

import os
import re
import shutil
import subprocess

from harness import PATIENCE, TICKWOOD, TREE_FAILED, needs, needs_module
from reports import GUARDED, RUNS_DOWN, ReportTest

# As root of the namespace the daemon lives under /var/run, which is the namespace's own, like
# /dev/shm. Whatever it starts ends with the first process.
ISOLATED = ["unshare", "--map-root-user", "--net", "--mount-proc", "--pid", "--kill-child"]
SET_UP = "mount -t tmpfs tmpfs /var/run && mount -t tmpfs tmpfs /dev/shm"
SESSION = f"""
{SET_UP} || exit
set -e
lttng-sessiond --no-kernel --group root --background
lttng --no-sessiond create test --output trace
lttng --no-sessiond enable-event --userspace 'tickwood:*'
lttng --no-sessiond start
"$@" || test $? = {TREE_FAILED}
"$@" --lttng || test $? = {TREE_FAILED}
lttng --no-sessiond destroy
"""


def can_trace():
    tools = all(map(shutil.which, ["unshare", "lttng", "lttng-sessiond", "babeltrace2"]))
    return tools and not subprocess.run([*ISOLATED, "sh", "-c", SET_UP], check=False).returncode


@needs_module("lttng")
@needs(can_trace(), "lttng-tools, babeltrace2 or user namespaces")
class Tracepoints(ReportTest):
    def output_of(self, *command):
        environment = {**os.environ, "LTTNG_HOME": self.folder, "LTTNG_UST_REGISTER_TIMEOUT": "-1"}
        options = {"cwd": self.folder, "env": environment, "timeout": PATIENCE, "text": True}
        return subprocess.check_output(command, **options)

    def test_only_a_run_that_asks_is_traced(self):
        run = [TICKWOOD, *self.run_arguments(GUARDED, RUNS_DOWN)]
        self.output_of(*ISOLATED, "sh", "-c", SESSION, "sh", *run)
        events = re.findall(
            r"tickwood:(\w+):.*tree_handle = \w+, (.*) }", self.output_of("babeltrace2", "trace")
        )
        self.assertEqual(events[0], ("tree_init", 'tree_name = "Main", node_count = 6'))
        self.assertEqual(
            events[4],
            ("node_init", 'node = 3, parent = 2, node_name = "count", node_type = "Script"'),
        )
        self.assertEqual([name for name, _ in events].count("tick_start"), 5)
        self.assertEqual(
            events[-7:],
            [
                ("tick_start", "tick = 5"),
                ("node_start", "node = 1"),
                ("node_answer", 'node = 1, status = "FAILURE"'),
                ("node_halt", 'node = 4, cause = "failed"'),
                ("node_halt", 'node = 2, cause = "failed"'),
                ("node_answer", 'node = 0, status = "FAILURE"'),
                ("tick_end", 'tick = 5, status = "FAILURE"'),
            ],
        )
