"""Run Inspect evals on mock models into argv[1]/eval and argv[1]/json."""

import sys
from pathlib import Path

import inspect_ai
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

# One letter per epoch. E raises in the solver; U is left unscored.
GRADES = {
    "large": {"a": "CC", "b": "CP", "c": "CI"},
    "small": {"a": "CI", "b": "PI", "c": "IE"},
}
PAIRS = {"large": {"1": "CC", "2": "CI"}, "small": {"1": "IC", "2": "IU"}}


def letter(state: TaskState) -> str:
    table = GRADES if isinstance(state.sample_id, str) else PAIRS
    return table[state.model.name][str(state.sample_id)][state.epoch - 1]


def reply(*_: object) -> ModelOutput:
    output = ModelOutput.from_content("mockllm", "answer")
    # Without usage, mockllm downloads a tokenizer to count tokens.
    output.usage = ModelUsage(input_tokens=60, input_tokens_cache_read=40, output_tokens=20, total_tokens=120)
    return output


@solver
def scripted() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if letter(state) == "E":
            raise RuntimeError("sandbox lost")
        return await generate(state)

    return solve


@scorer(metrics=[accuracy()])
def grade() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score.unscored() if letter(state) == "U" else Score(value=letter(state))

    return score


@scorer(metrics={"*": [mean()]})
def rubric() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value={"style": state.epoch / 4, "safe": letter(state) == "C"})

    return score


@task
def single(level: str = "easy") -> Task:
    samples = [Sample("question", id=i, metadata={"level": level}) for i in "abc"]
    return Task(dataset=samples, solver=scripted(), scorer=grade())


@task
def double() -> Task:
    samples = [Sample("question", id=i) for i in (1, 2)]
    return Task(dataset=samples, solver=scripted(), scorer=[grade(), rubric()])


def main(out: Path) -> None:
    high = GenerateConfig(reasoning_effort="high")
    models = [
        get_model("mockllm/large", config=high, custom_outputs=reply),
        get_model("mockllm/small", custom_outputs=reply),
    ]
    for log_format in ("eval", "json"):
        logs = inspect_ai.eval(
            [single(level="hard"), double()],
            model=models,
            epochs=2,
            fail_on_error=False,
            log_dir=str(out / log_format),
            log_format=log_format,
            log_realtime=False,
            display="none",
            ctl_server=False,
        )
        assert [log.status for log in logs] == ["success"] * 4


if __name__ == "__main__":
    main(Path(sys.argv[1]))
