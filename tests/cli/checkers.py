"""Other model checkers, and the exported Promela read back as a graph."""

import os
import re
import signal
import subprocess

from harness import PATIENCE

# A model's other words are its own identifiers.
PROMELA_WORDS = "bool|int|end|hidden|proctype|do|od|d_step|atomic|for|true|false|ltl|define|U|V"
IDENTIFIER = re.compile(rf"\b(?!(?:{PROMELA_WORDS})\b)[A-Za-z]\w*")
SIGNALS_PER_WORD = 30
TRANSLATION_SECONDS = 2


def output_of(folder, *command, **options):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, timeout=PATIENCE, check=False, **options
    )
    text = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, f"{command} in {folder}:\n{text}"
    return text


def spin_translates(folder, model):
    """A few nested operators can keep its translator busy for hours."""
    command = ("prlimit", f"--cpu={TRANSLATION_SECONDS}", "spin", "-a", model)
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode in (0, -signal.SIGKILL), done.stdout
    return done.returncode == 0


def build_pan(folder, model):
    output_of(folder, "spin", "-a", model)
    flags = ("-O0", "-w", "-DNOREDUCE", "-DVECTORSZ=16384")
    output_of(folder, os.environ.get("CC", "cc"), *flags, "-o", "pan", "pan.c")


def pan_proves(folder, claim, **options):
    report = output_of(folder, "./pan", "-a", "-n", "-w18", "-m300000", "-N", claim, **options)
    if "errors: 0" in report:
        assert "max search depth too small" not in report and "not completed" not in report, report
        return True
    assert re.search(r"pan:1: (acceptance cycle|assertion violated +!|end state in claim)", report)
    return False


def spin_verdicts(folder, models):
    """For models whose one claim is named 'it'. They share a verifier, which is slow to compile."""
    parts = []
    for number, model in enumerate(models):
        code = re.sub(r"/\*.*?\*/", "", model).replace("active proctype", "proctype")
        parts.append(IDENTIFIER.sub(rf"m{number}_\g<0>", code))
    starts = "".join(f":: model == {n} -> run m{n}_tree()\n" for n in range(len(models)))
    choice = 'c_code { now.model = atoi(getenv("MODEL")); }'
    parts.append(f"int model;\ninit {{ {choice}; if\n{starts}fi }}\n")
    (folder / "all.pml").write_text("".join(parts))
    build_pan(folder, "all.pml")
    return [pan_proves(folder, f"m{n}_claim_it", env={"MODEL": str(n)}) for n in range(len(models))]


def nusmv_verdicts(folder, program, model):
    """CTL's first, and then LTL's."""
    report = output_of(folder, program, "-dcx", model)
    return [word == "true" for word in re.findall(r"^-- spec.* is (true|false)$", report, re.M)]


class Graph:
    def __init__(self, promela):
        self.atoms = re.findall(r"^bool \w+; /\* (.*) \*/$", promela, re.M)[:-1]
        self.tables = {}
        for name, numbers in re.findall(r"^hidden int (\w+)_\d+\[\d+\] = {([^}]*)}", promela, re.M):
            self.tables.setdefault(name, []).extend(map(int, numbers.split(",")))

    def edges(self, vertex):
        """Each with its target, and its atoms as bits."""
        count = len(self.atoms) // SIGNALS_PER_WORD + 1
        for edge in range(*self.tables["first_edge"][vertex : vertex + 2]):
            first = self.tables["label_of"][edge] * count
            words = enumerate(self.tables["raised"][first : first + count])
            yield self.tables["target_of"][edge], sum(w << i * SIGNALS_PER_WORD for i, w in words)

    def after(self, vertices, tick):
        """Where a tick can end that starts in one of these and has exactly those atoms."""
        wanted = sum(1 << self.atoms.index(atom) for atom in tick)
        ends, seen, waiting = set(), set(), [(vertex, 0) for vertex in vertices]
        while waiting:
            vertex, so_far = waiting.pop()
            for target, raised in self.edges(vertex):
                state = (target, so_far | raised)
                if self.tables["ends_tick"][target]:
                    ends |= {target} if state[1] == wanted else set()
                elif not raised & ~wanted and state not in seen:
                    seen.add(state)
                    waiting.append(state)
        return ends
