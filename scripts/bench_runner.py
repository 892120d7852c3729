"""The runner's overhead beside Inspect AI's, on the same trivial cells. Linux only.

usage: bench_runner.py AIQ [--rounds N]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIGS, TASKS, JOBS = 17, 72, 32
AGENT = ["sh", "-c", "echo ok > out.txt"]
FILES = {f"file{number}.txt": "x" * 1023 + "\n" for number in range(3)}
BARE_SANDBOX = "bwrap --unshare-all --die-with-parent --ro-bind / / --proc /proc --dev /dev --tmpfs /tmp --chdir /tmp"
HEAVY = """yes '{"type":"tool","name":"read"}' | head -n 400000 > "$AIQ_EVENTS"
head -c 300000000 /dev/zero | tr '\\0' x; sleep 600 & echo ok > out.txt"""


@dataclass
class Sample:
    seconds: float
    # The largest resident size of any one process.
    megabytes: float


def measure(command: list[str], folder: Path) -> tuple[Sample, str]:
    """GNU time starts the command, because a child of this script would inherit its resident size."""
    with tempfile.NamedTemporaryFile("r") as usage:
        os.sync()
        began = time.perf_counter()
        timed = ["time", "--format=%M", f"--output={usage.name}", *command]
        done = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
        if done.returncode != 0:
            raise SystemExit(f"{command} failed:\n{done.stderr[-2000:]}")
        return Sample(seconds, int(usage.read()) / 1024), done.stdout


def write_project(folder: Path, sandbox: str, agent: list[str], configs: int, tasks: int) -> None:
    config = '[[config]]\nid = "c{}"\nagent = "command"\ncommand = {}\n'
    listed = "".join(config.format(number, json.dumps(agent)) for number in range(configs))
    (folder / "aiq.toml").write_text(f'jobs = {JOBS}\nsandbox = "{sandbox}"\n{listed}')
    for number in range(tasks):
        workspace = folder / "tasks" / f"t{number}" / "workspace"
        workspace.mkdir(parents=True)
        for name, content in FILES.items():
            (workspace / name).write_text(content)
        (workspace.parent / "prompt.md").write_text("Write ok to out.txt.")
        (workspace.parent / "task.toml").write_text('[[check]]\nid = "out"\nfile = "out.txt"\nequals = "ok"\n')


def run_aiq(aiq: str, sandbox: str, agent: list[str] = AGENT, configs: int = CONFIGS, tasks: int = TASKS) -> Sample:
    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder), sandbox, agent, configs, tasks)
        sample, printed = measure([aiq, "run", "--no-verify", "--json"], Path(folder))
    if [cell["score"] for cell in json.loads(printed)["cells"]] != [1] * configs * tasks:
        raise SystemExit("a cell did not score 1")
    return sample


def run_inspect() -> Sample:
    script = str(Path(__file__).with_name("bench_inspect.py").resolve())
    job = json.dumps({"cells": CONFIGS * TASKS, "jobs": JOBS, "agent": AGENT, "files": FILES})
    with tempfile.TemporaryDirectory() as folder:
        return measure([sys.executable, script, job], Path(folder))[0]


def spawn_only(prefix: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(JOBS) as pool:
        began = time.perf_counter()
        list(pool.map(lambda _: subprocess.run(prefix + AGENT, cwd=folder, check=True), range(CONFIGS * TASKS)))
        return time.perf_counter() - began


def family_megabytes(aiq: str) -> float:
    """The peak of the runner's and its supervisors' memory together, with shared pages counted once."""
    peak, finished = 0, threading.Event()

    def kilobytes(process: Path) -> int:
        try:
            is_ours = os.readlink(process / "exe") == aiq
            return int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0]) if is_ours else 0
        except (OSError, IndexError):
            return 0

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.05):
            peak = max(peak, sum(map(kilobytes, Path("/proc").glob("[0-9]*"))))

    threading.Thread(target=watch, daemon=True).start()
    run_aiq(aiq, "required")
    finished.set()
    return peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aiq", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not shutil.which("time"):
        raise SystemExit("GNU time is missing; run scripts/setup --bench")
    aiq = options.aiq
    contenders: dict[str, Callable[[], Sample]] = {
        "Inspect AI": run_inspect,
        "aiq, sandbox": lambda: run_aiq(aiq, "required"),
        "aiq, no sandbox": lambda: run_aiq(aiq, "none"),
        "aiq, sandbox, 10 × the cells": lambda: run_aiq(aiq, "required", tasks=10 * TASKS),
        "aiq, no sandbox, 10 × the cells": lambda: run_aiq(aiq, "none", tasks=10 * TASKS),
    }
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(options.rounds)]
    median = {name: statistics.median(each[name].seconds for each in rounds) for name in contenders}
    for name, seconds in median.items():
        times = [each[name].seconds for each in rounds]
        base = name.removesuffix(", 10 × the cells") if "×" in name else "Inspect AI"
        spread, memory = f"({min(times):.2f} to {max(times):.2f})", max(each[name].megabytes for each in rounds)
        print(f"{name:32} {seconds:6.2f} s {spread:18} {memory:4.0f} MB  {seconds / median[base]:6.3f} × {base}")
    print(f"{'bare bubblewrap spawns':32} {spawn_only(BARE_SANDBOX.split()):6.2f} s")
    print(f"{'bare spawns':32} {spawn_only([]):6.2f} s")
    print(f"runner and {JOBS} supervisors together: {family_megabytes(aiq):.0f} MB")
    heavy = run_aiq(aiq, "required", ["sh", "-c", HEAVY], configs=2, tasks=2)
    print(f"4 cells of 400,000 events and 300 MB of output: {heavy.seconds:.1f} s, {heavy.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
