"""Holds `tickwood verify` against Spin and against plain runs, on random trees and formulas."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from checkers import Graph, nusmv_verdicts, spin_translates, spin_verdicts
from formulas import holds, spell
from harness import PATIENCE, RUN_TIME_ERROR, SUCCESS, TICKWOOD, TREE_FAILED, parse_trace
from random_cases import Case, MachineCase

CASES_PER_VERIFIER = 50
RUNS_PER_CASE = 3
TICKS_PER_RUN = 25
ENDINGS_PER_PREFIX = 10


class Trial:
    """One case in a folder of its own. A check that fails raises an AssertionError."""

    def __init__(self, case, parent, tally):
        self.case = case
        self.tally = tally
        self.folder = parent / str(case.seed)
        self.folder.mkdir()
        (self.folder / "tree.xml").write_text(self.case.xml)

    def tickwood(self, command, *arguments, statuses):
        done = subprocess.run(
            [TICKWOOD, command, "tree.xml", "--nav2", "lyrical", *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        assert done.returncode in statuses, (
            f"{command}: {done.returncode}\n{done.stderr}{done.stdout}"
        )
        return done.stdout

    def verify(self, claim, model, *arguments, **changes):
        properties = f"{model}.yaml"
        (self.folder / properties).write_text(json.dumps(self.case.properties(claim) | changes))
        arguments += ("--properties", properties, "--export", model, "--json")
        arguments += ("--once",) * self.case.once
        report = self.tickwood("verify", *arguments, statuses=(SUCCESS, TREE_FAILED))
        return json.loads(report)["properties"][0]

    def run(self, scenario):
        """Its ticks, and whether the tree is ticked no more after them."""
        arguments = ("--scenario", scenario, "--trace")
        ticks = []
        for line in parse_trace(
            self.tickwood("run", *arguments, statuses=(SUCCESS, RUN_TIME_ERROR))
        ):
            ticks.append(self.case.atoms_of(line))
            if line["status"] == "ERROR" or (self.case.once and line["status"] != "RUNNING"):
                return [*ticks, {atom for atom in ticks[-1] if atom.startswith("{")}], True
        return ticks, False

    def decide(self):
        result = self.verify(spell(self.case.formula), "ltl.pml", "--counterexample", "shown.yaml")
        self.tally[result["verdict"]] += 1
        if result["verdict"] == "violated":
            self.replay(result)
        self.is_proved = result["verdict"] == "proved"

    def replay(self, result):
        case, count = self.case, len(result["ticks"])
        ticks, is_over = self.run("shown.yaml")
        # An entry that nothing reads is no part of a state, so it need not repeat with the loop.
        asked = " ".join(map(spell, [case.formula, *case.assumed]))
        ticks = [{atom for atom in tick if atom[0] != "{" or atom in asked} for tick in ticks]
        if is_over:
            kind, runs = "that end", [(ticks, len(ticks) - 1)]
        elif result["loop"]:
            loop = result["loop"] - 1
            assert ticks[count:] == ticks[loop:count], "the counterexample's loop does not repeat"
            kind, runs = "that loop", [(ticks[:count], loop)]
        else:
            assert len(ticks) == count, "the counterexample has other ticks than the report"
            kind, runs = "whatever follows", [self.go_on(ticks) for _ in range(ENDINGS_PER_PREFIX)]
        if result["loop"]:
            assert case.counts(*runs[0]), "the counterexample is unfair, or not as was assumed"
        assert not any(holds(case.formula, *run) for run in runs), "the counterexample is none"
        self.tally[f"counterexamples replayed, {kind}"] += 1

    def go_on(self, ticks):
        random, atoms = self.case.random, self.case.atoms
        ending = [set(random.sample(atoms, random.randint(0, len(atoms)))) for _ in range(4)]
        return ticks + ending, len(ticks) + random.randrange(len(ending))

    def follow_real_runs(self):
        self.verify(" || ".join(self.case.atoms), "all.pml", fairness={}, assume=[])
        graph = Graph((self.folder / "all.pml").read_text())
        for _ in range(RUNS_PER_CASE):
            (self.folder / "run.yaml").write_text(
                json.dumps(self.case.random_scenario(TICKS_PER_RUN))
            )
            vertices = {0}
            for number, tick in enumerate(self.run("run.yaml")[0], 1):
                vertices = graph.after(vertices, tick)
                assert vertices, f"the graph lacks tick {number} of run.yaml: {sorted(tick)}"
                self.tally["ticks of real runs found in the graph"] += 1

    def ask_nusmv(self, program):
        claims = {"ltl": spell(self.case.formula)}
        if not self.case.fairness:
            claims["ctl"] = spell(self.case.formula, lambda: self.case.random.choice("AE"))
        for logic, formula in claims.items():
            verdict = self.verify({logic: formula}, f"{logic}.smv")["verdict"]
            theirs = nusmv_verdicts(self.folder, program, f"{logic}.smv")
            assert theirs == [verdict == "proved"], f"NuSMV says {theirs} of {formula}"
            self.tally[f"agreed with NuSMV, {logic} {verdict}"] += 1


def compare(first_seed, count, folder, tally, nusmv=None, kind=Case):
    """Yields a sentence for each disagreement. A case that Spin cannot take is not counted."""
    seeds = itertools.count(first_seed)
    while count:
        for_spin = []
        while count and len(for_spin) < CASES_PER_VERIFIER:
            trial = Trial(kind(next(seeds)), folder, tally)
            try:
                trial.decide()
                trial.follow_real_runs()
                if nusmv:
                    trial.ask_nusmv(nusmv)
                if not spin_translates(trial.folder, "ltl.pml"):
                    tally["formulas too slow for Spin's translator"] += 1
                    continue
                for_spin.append(trial)
            except AssertionError as error:
                yield f"seed {trial.case.seed}: {error}"
            count -= 1
        yield from ask_spin(for_spin, folder, tally)


def ask_spin(trials, folder, tally):
    models = [(trial.folder / "ltl.pml").read_text() for trial in trials]
    verdicts = spin_verdicts(folder, models) if models else ()
    for trial, is_proved in zip(trials, verdicts, strict=True):
        if is_proved == trial.is_proved:
            tally["agreed with Spin"] += 1
        else:
            yield f"seed {trial.case.seed}: Spin says {is_proved} of {spell(trial.case.formula)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first case's seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="an empty folder for each case's files")
    parser.add_argument("--nusmv", help="NuSMV's path, to check the SMV export and CTL too")
    parser.add_argument("--machines", action="store_true", help="draw state machines and gates")
    options = parser.parse_args()
    tally = Counter(disagreements=0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        kind = MachineCase if options.machines else Case
        for sentence in compare(options.first, options.count, folder, tally, options.nusmv, kind):
            print(sentence, flush=True)
            tally["disagreements"] += 1
    for what, count in sorted(tally.items()):
        print(f"{count:7} {what}")
    return tally["disagreements"] > 0


if __name__ == "__main__":
    sys.exit(main())
