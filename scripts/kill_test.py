"""Kills `aiq run` at seeded random moments, resumes included, and checks what it promises.

No finished cell is lost or run again, no process survives two seconds, and each package verifies.
Runs alternate between the sandbox and none. Linux only.
"""

import argparse
import json
import os
import random
import socketserver
import subprocess
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any

CONFIGS, TASKS, JOBS = 3, 8, 4
SURVIVAL_SECONDS = 2.0
# Reports its start to a server that the kills do not touch, and leaves a child that ignores TERM.
AGENT = """task=$(cat); echo "$0 $task" > /dev/tcp/127.0.0.1/$1
(trap '' TERM HUP; exec setsid sleep 600) &
sleep 0.0$((RANDOM % 10)); echo "$task" > out.txt"""

Cell = tuple[str, str]


class Starts(socketserver.TCPServer):
    """Counts each start of an agent."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.counts: Counter[Cell] = Counter()

    def finish_request(self, request: Any, client_address: Any) -> None:
        if line := request.makefile().readline():
            config, task = line.split()
            self.counts[config, task] += 1


class Trial:
    """One run, taken to its end through any number of kills."""

    def __init__(self, aiq: Path, folder: Path, sandbox: str) -> None:
        self.aiq, self.folder = aiq, folder
        self.starts = Starts()
        threading.Thread(target=self.starts.serve_forever, daemon=True).start()
        # A cell's number of attempts when it was first seen with a sealed answer.
        self.answered: dict[Cell, int] = {}
        self.scored: set[Cell] = set()
        (folder / "tmp").mkdir()
        settings = f'jobs = {JOBS}\nsandbox = "{sandbox}"\n'
        for config in range(CONFIGS):
            command = ["bash", "-c", AGENT, f"c{config}", str(self.starts.server_address[1])]
            settings += f'[[config]]\nid = "c{config}"\nagent = "command"\ncommand = {json.dumps(command)}\n'
            settings += 'env = ["KILL_TEST"]\n'
        (folder / "aiq.toml").write_text(settings)
        for number in range(TASKS):
            task = folder / "tasks" / f"t{number}"
            task.mkdir(parents=True)
            (task / "prompt.md").write_text(task.name)
            check = f'[[check]]\nid = "out"\nrun = "sleep 0.03; cat out.txt"\nequals = "{task.name}"\n'
            (task / "task.toml").write_text(check)

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        env = os.environ | {"TMPDIR": str(self.folder / "tmp"), "KILL_TEST": self.folder.name}
        command = [str(self.aiq), *arguments, "--json"]
        return subprocess.Popen(command, cwd=self.folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def ask(self, *arguments: str) -> Any:
        process = self.start(*arguments)
        answer = json.loads(process.communicate()[0])
        require(process.returncode == 0, f"aiq {arguments} gave {answer}")
        return answer

    def survivors(self) -> list[str]:
        """Supervisors keep the project as their folder, and agents and checks name it in their arguments or variables."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                traces = b"".join((process / name).read_bytes() for name in ("cmdline", "environ"))
                if self.folder.name.encode() in traces + os.readlink(os.fsencode(process / "cwd")):
                    found.append(process.name)
            except OSError:
                pass
        return found

    def outlast(self) -> float:
        """Seconds until the last process is gone."""
        began = time.monotonic()
        while left := self.survivors():
            require(time.monotonic() - began < SURVIVAL_SECONDS, f"processes {left} survived")
            time.sleep(0.01)
        return time.monotonic() - began

    def audit(self) -> bool:
        """Holds the run to what was seen before, and says whether it is over."""
        runs = self.ask("status")["runs"]
        require(len(runs) <= 1, "a second run began")
        for cell in self.ask("show")["cells"] if runs else []:
            key = cell["config"], cell["task"]
            require(key not in self.scored or cell["score"] == 1, f"{key} was lost")
            require(self.answered.get(key, cell["attempts"]) == cell["attempts"], f"{key} was run again")
            require(self.starts.counts[key] <= cell["attempts"], f"{key} was bought unnoticed")
            if cell["score"] == 1:
                self.scored.add(key)
            if cell["score"] == 1 or cell["reason"] == "the answer awaits evaluation":
                self.answered[key] = cell["attempts"]
        return bool(runs) and not any(self.folder.glob(".aiq/runs/*/journal.jsonl"))

    def conclude(self) -> None:
        require(len(self.scored) == len(self.starts.counts) == CONFIGS * TASKS, "a cell has no score")
        require(self.ask("verify", "latest", "--corpus", "tasks")["verified"], "the package was rejected")
        require(not any((self.folder / "tmp").iterdir()), "a workspace was left")
        self.starts.shutdown()
        self.starts.server_close()


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {complaint}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aiq", type=lambda path: Path(path).resolve())
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    moments = random.Random(options.seed)
    kills, runs, longest = 0, 0, 0.0
    while kills < options.kills:
        with tempfile.TemporaryDirectory(prefix="aiq-kills-") as folder:
            trial = Trial(options.aiq, Path(folder), ("required", "none")[runs % 2])
            # The range widens, so that a slow machine still reaches the end of the run.
            latest = 0.3
            while not trial.audit():
                process = trial.start("run")
                try:
                    process.communicate(timeout=moments.uniform(0, latest) if kills < options.kills else None)
                    require(process.returncode == 0, f"the run exited {process.returncode}")
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()
                    kills, latest = kills + 1, latest * 1.15
                longest = max(longest, trial.outlast())
            trial.conclude()
            runs += 1
    print(f"{kills} kills in {runs} runs of {CONFIGS * TASKS} cells: nothing lost or run again, every package verified")
    print(f"the last process was gone after at most {longest:.2f} s")


if __name__ == "__main__":
    main()
