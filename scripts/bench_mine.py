"""How long a repository takes to give its first ten tasks, from an empty cache of environments.

usage: bench_mine.py AIQ CLONE
"""

import json
import os
import subprocess
import sys
import tempfile
import time


def main(aiq: str, clone: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [aiq, "corpus", "mine", clone, "--out", f"{folder}/tasks", "--limit", "10", "--json"]
        variables = os.environ | {"AIQ_CACHE": f"{folder}/cache"}
        began = time.monotonic()
        summary = json.loads(subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout)
        seconds = time.monotonic() - began
    print(f"{len(summary['tasks'])} tasks in {seconds:.0f} s, with {len(summary['dropped'])} changes dropped")


if __name__ == "__main__":
    main(*sys.argv[1:])
