"""The cells of bench_runner.py as an Inspect AI evaluation: its local sandbox, its mock model and no display."""

import json
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import sandbox

JOB = json.loads(sys.argv[1])


@solver
def command() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await sandbox().exec(JOB["agent"], input=state.input_text)
        return state

    return solve


@scorer(metrics=[mean()])
def wrote_ok() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=int((await sandbox().read_file("out.txt")).strip() == "ok"))

    return score


def main() -> None:
    samples = [Sample(input="Write ok to out.txt.", files=JOB["files"]) for _ in range(JOB["cells"])]
    task = inspect_ai.Task(dataset=samples, solver=command(), scorer=wrote_ok(), sandbox="local")
    jobs = JOB["jobs"]
    (log,) = inspect_ai.eval(task, model="mockllm/model", display="none", max_samples=jobs, max_subprocesses=jobs)
    if not log.results or log.results.scores[0].metrics["mean"].value != 1:
        raise SystemExit("a sample did not score 1")


if __name__ == "__main__":
    main()
