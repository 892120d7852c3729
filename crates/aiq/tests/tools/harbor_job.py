"""Run a Harbor job with a scripted agent and a stub sandbox into argv[1]."""

import asyncio
import sys
import tempfile
from pathlib import Path
from typing import Any

from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import ApiRateLimitError
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.job import Job
from harbor.models.agent.context import AgentContext
from harbor.models.job.config import JobConfig
from harbor.models.trial.result import AgentInfo, ModelInfo

# One outcome per attempt: a reward, or the way the trial fails.
OUTCOMES = {
    ("acme/large", "alpha"): ["1", "1"],
    ("acme/large", "beta"): ["1", "0.5"],
    ("acme/large", "gamma"): ["1", "setup-timeout"],
    ("acme/small", "alpha"): ["1", "0"],
    ("acme/small", "beta"): ["0", "agent-timeout"],
    ("acme/small", "gamma"): ["0", "rate-limit"],
}


class Sandbox(BaseEnvironment):
    """Runs nothing, and hands the verifier the reward that the agent chose."""

    reward = "0"

    @staticmethod
    def type() -> str:
        return "stub"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities()

    def _validate_definition(self) -> None:
        pass

    async def _skip(self, *args: Any, **kwargs: Any) -> None:
        pass

    start = stop = upload_file = upload_dir = download_file = _skip

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        if source_dir == "/logs/verifier":
            Path(target_dir, "reward.txt").write_text(self.reward)

    async def exec(self, *args: Any, **kwargs: Any) -> ExecResult:
        return ExecResult(stdout="", stderr="", return_code=0)


class Scripted(BaseAgent):
    capabilities = AgentCapabilities(reasoning_effort=True)

    @staticmethod
    def name() -> str:
        return "scripted"

    def version(self) -> str:
        return "1.0"

    def to_agent_info(self) -> AgentInfo:
        provider, name = str(self.model_name).split("/")
        model = ModelInfo(name=name, provider=provider)
        return AgentInfo(name=self.name(), version=self.version(), model_info=model)

    async def setup(self, environment: BaseEnvironment) -> None:
        task = environment.environment_name
        self.outcome = OUTCOMES[str(self.model_name), task].pop(0)
        if self.outcome == "setup-timeout":
            raise TimeoutError

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        context.n_input_tokens = 1000
        context.n_cache_tokens = 400
        context.n_output_tokens = 200
        context.cost_usd = 0.25
        if self.outcome == "agent-timeout":
            raise TimeoutError
        if self.outcome == "rate-limit":
            raise ApiRateLimitError("429")
        assert isinstance(environment, Sandbox)
        environment.reward = self.outcome


async def main(out: Path, dataset: Path) -> None:
    for task in ("alpha", "beta", "gamma"):
        files = {
            "task.toml": f'[task]\nname = "demo/{task}"\n[agent]\ntimeout_sec = 60\n',
            "instruction.md": f"Solve {task}.\n",
            "environment/Dockerfile": "FROM scratch\n",
            "tests/test.sh": "#!/bin/sh\n",
        }
        for name, text in files.items():
            path = dataset / task / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    config = {
        "jobs_dir": out.parent,
        "job_name": out.name,
        "n_attempts": 2,
        "quiet": True,
        "datasets": [{"path": dataset}],
        "environment": {"import_path": "__main__:Sandbox"},
        "agents": [
            {
                "import_path": "__main__:Scripted",
                "model_name": model,
                "skip_model_parsing": True,  # Parsing imports LiteLLM.
                "kwargs": {"reasoning_effort": effort},
            }
            for model, effort in (("acme/large", "high"), ("acme/small", "low"))
        ],
    }
    job = await Job.create(JobConfig.model_validate(config))
    await job.run()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tmp:
        asyncio.run(main(Path(sys.argv[1]).resolve(), Path(tmp, "demo-set")))
