"""Times AIQ's Rasch fit and girth's rasch_mml on the same matrices. Run it through scripts/bench-fit."""

import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHAPES = [(1000, 2000), (3162, 6325)]
ROUNDS = 5
MOST_SHARE_OF_GIRTH = 0.5
MOST_MEGABYTES = 300
MOST_GROWTH = 13


@dataclass
class Timing:
    """Median CPU seconds."""

    read: float
    fit: float
    report: float
    girth: float
    megabytes: float
    correlation: float


def matrix(configs: int, tasks: int) -> Any:
    """Seeded pass or fail scores under the Rasch model, one row for each task."""
    numpy = importlib.import_module("numpy")
    random = numpy.random.default_rng(1)
    logits = random.normal(0, 1, configs) - random.normal(0, 1.5, (tasks, 1))
    return (random.random(logits.shape) < 1 / (1 + numpy.exp(-logits))).astype(int)


def write(configs: int, tasks: int, file: str) -> None:
    with open(file, "w", encoding="utf-8") as out:
        out.write("config,task,score\n")
        for config, scores in enumerate(matrix(configs, tasks).T):
            out.writelines(f"c{config:05},t{task:05},{score}\n" for task, score in enumerate(scores.tolist()))


def fit_with_girth(configs: int, tasks: int) -> None:
    scores, girth = matrix(configs, tasks), importlib.import_module("girth")
    importlib.import_module("numpy").seterr(divide="ignore")
    start = time.process_time()
    difficulty = girth.rasch_mml(scores)["Difficulty"]
    print(json.dumps({"fit": time.process_time() - start, "difficulty": difficulty.tolist()}))


def child(*command: str) -> dict[str, Any]:
    """The JSON that a command prints, with its peak memory.

    A child's peak starts at its parent's size, so this process never holds a matrix.
    """
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"bench-fit: {' '.join(command)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return {**json.loads(printed or "{}"), "megabytes": usage.ru_maxrss * unit / 1e6}


def measure(time_fit: str, configs: int, tasks: int) -> Timing:
    script = [sys.executable, __file__]
    shape = [str(configs), str(tasks)]
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "results.csv"))
        child(*script, "write", *shape, file)
        for _ in range(ROUNDS):
            ours.append(child(time_fit, file))
            theirs.append(child(*script, "girth", *shape))
    read, fit, report = (statistics.median(run[part] for run in ours) for part in ("read", "fit", "report"))
    return Timing(
        read,
        fit,
        report,
        girth=statistics.median(run["fit"] for run in theirs),
        megabytes=max(run["megabytes"] for run in ours),
        correlation=statistics.correlation(ours[0]["difficulty"], theirs[0]["difficulty"]),
    )


def compare(time_fit: str) -> None:
    print(f"CPU seconds, median of {ROUNDS} alternating rounds")
    print("matrix           fit   girth   share    read  report  peak MB  r of difficulties")
    timings = []
    for configs, tasks in SHAPES:
        it = measure(time_fit, configs, tasks)
        timings.append(it)
        seconds = "".join(f"{figure:8.3f}" for figure in (it.fit, it.girth, it.fit / it.girth, it.read, it.report))
        print(f"{configs} x {tasks} {seconds}{it.megabytes:9.0f}  {it.correlation:.6f}", flush=True)
    small, large = timings
    targets = [
        ("share of girth's time", small.fit / small.girth, MOST_SHARE_OF_GIRTH),
        ("peak MB", small.megabytes, MOST_MEGABYTES),
        ("growth of the fit with ten times the cells", large.fit / small.fit, MOST_GROWTH),
    ]
    for label, figure, most in targets:
        print(f"{label}: {figure:.2f}, {'within' if figure <= most else 'ABOVE'} {most}")
    sys.exit(any(figure > most for _, figure, most in targets))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", configs, tasks, file]:
            write(int(configs), int(tasks), file)
        case ["girth", configs, tasks]:
            fit_with_girth(int(configs), int(tasks))
        case [time_fit]:
            compare(time_fit)
        case _:
            sys.exit("run scripts/bench-fit")
