"""Compares `tickwood learn` with scikit-learn's DecisionTreeClassifier, on the same held-out rows.

Usage: learn.py TICKWOOD [ROWS]. Tickwood's time is the whole command's; scikit-learn's is that of
`fit` alone. A time is the wall's, with the CPU's in brackets.
"""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

SEEDS = 100  # for the small sets, where one held-out row is up to three points


def timed(job, who):
    def cpu():
        return sum(resource.getrusage(who)[:2])

    wall, before = time.perf_counter(), cpu()
    job()
    return np.array([time.perf_counter() - wall, cpu() - before])


def compare(tickwood, name, x, y, seeds, folder):
    data, predictions = folder / "data.csv", folder / "predictions.csv"
    header = ",".join(f"x{i}" for i in range(x.shape[1])) + ",label"
    formats = ["%.6g"] * x.shape[1] + ["Do%d"]
    np.savetxt(data, np.column_stack([x, y]), formats, ",", header=header, comments="")
    results = [run(tickwood, data, predictions, x, y, seed) for seed in range(1, seeds + 1)]
    cells = [
        f"{100 * accuracy:.2f}% | {leaves:.0f} | {wall:.2f} s ({cpu:.2f})"
        for accuracy, leaves, wall, cpu in np.mean(results, axis=0)
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def run(tickwood, data, predictions, x, y, seed):
    tree = data.with_name("tree.xml")
    command = [tickwood, "learn", data, "--target", "label", "--seed", str(seed), "-o", tree]
    command += ["--predictions", predictions, "--overwrite"]
    ours = timed(
        lambda: subprocess.run(command, check=True, capture_output=True), resource.RUSAGE_CHILDREN
    )
    with predictions.open() as file:
        rows = [(r[1] == "true", r[2] == r[3]) for r in csv.reader(file)][1:]
    held, right = np.array(rows).T
    model = DecisionTreeClassifier(random_state=seed)
    theirs = timed(lambda: model.fit(x[~held], y[~held]), resource.RUSAGE_SELF)
    return [
        [right[held].mean(), tree.read_text().count("_description"), *ours],
        [model.score(x[held], y[held]), model.get_n_leaves(), *theirs],
    ]


def large_sets(rows):
    random = np.random.default_rng(1)
    x = random.uniform(0, 100, (rows, 20)).round(4)
    cases = [x[:, 0] < 15, (x[:, 1] < 30) & (x[:, 2] > 40), x[:, 3] > 80, x[:, 4] < x[:, 5]]
    y = np.select(cases, [0, 1, 2, 3], 4)
    yield "rules", x, y
    is_noise = random.random(rows) < 0.1
    yield "rules, 10% noise", x, np.where(is_noise, random.integers(0, 5, rows), y)
    yield (
        "clusters",
        *datasets.make_classification(rows, 20, n_informative=10, n_classes=4, random_state=1),
    )


def main():
    tickwood, rows = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1_000_000
    print("| Data | Accuracy | Leaves | Time | scikit-learn | Leaves | Time |")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("iris", "wine", "breast_cancer", "digits"):
            x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
            compare(tickwood, name, x, y, SEEDS, Path(folder))
        for name, x, y in large_sets(rows):
            compare(tickwood, name, x, y, 1, Path(folder))


if __name__ == "__main__":
    main()
