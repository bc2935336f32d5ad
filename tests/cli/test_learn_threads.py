"""`tickwood learn` gives one tree on any number of cores."""

import os
import random

from harness import CommandTest, needs_module


@needs_module("csv")
class ThreadsTest(CommandTest):
    def learn(self, cores):
        arguments = "d.csv", "--target", "do", "--no-pruning", "-o", "t.xml", "--overwrite"
        self.tickwood("learn", *arguments, preexec_fn=lambda: os.sched_setaffinity(0, cores))
        return (self.folder / "t.xml").read_text()

    def test_one_core_and_all(self):
        draw = random.Random(1)
        lines = ["a,b,c,d,kind,do"]
        for _ in range(21000):
            numbers = [draw.randrange(1000) for _ in range(4)]
            label = "AB"[(numbers[0] < 500) != (draw.random() < 0.02)]
            lines.append(",".join([*map(str, numbers), draw.choice("pqr"), label]))
        self.write("d.csv", "\n".join(lines))
        cores = os.sched_getaffinity(0)
        self.assertTrue(self.learn(cores) == self.learn([min(cores)]))
