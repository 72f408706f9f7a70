"""SGLang."""

from collections.abc import Mapping
from typing import Any

from claimflow.measure.engines.base import SERVED_NAME, EngineReport, Launcher, options
from claimflow.measure.results import Conditions
from claimflow.measure.validity import check_version
from claimflow.processes import LOOPBACK


class Sglang(Launcher):
    program = "sglang"
    variables = {"SGLANG_HOST_IP": LOOPBACK}

    def arguments(self) -> list[str]:
        settings = {
            "--model-path": self.model,
            "--served-model-name": SERVED_NAME,
            "--random-seed": self.job.workload.seed,
            "--device": None if self.cards else "cpu",
            "--enable-cache-report": True,
        }
        return ["serve", *options(settings)]

    def is_ready(self) -> bool:
        """Whether /ready answers (/health generates a token). Raises for a wrong release."""
        if self.ask("GET", "/ready", timeout=2) is not None:
            return True
        check_version(self.arm, self.json("/server_info").get("version"))
        return False

    def resolved(self) -> EngineReport:
        info = self.json("/server_info")
        # On hybrid models the state cache caps the running requests below what was asked for.
        states = info.get("internal_states") or []
        caps = [state.get("effective_max_running_requests_per_dp") or 0 for state in states]
        seen = {
            "effective_max_running_requests": sum(caps) or None,
            "block_tokens": info.get("page_size"),
        }
        return EngineReport(
            conditions=conditions_of(info), settings=self.launch_settings | info | seen
        )

    def flush(self) -> bool:
        return self.ask("POST", "/flush_cache?timeout=30") is not None


def conditions_of(info: Mapping[str, Any]) -> Conditions:
    """The conditions that a server's `/server_info` gives."""
    disabled = info.get("disable_radix_cache")
    return Conditions(
        engine_version=info.get("version"),
        prefix_cache=None if disabled is None else not disabled,
        slots=info.get("max_running_requests"),
        state_dtype=info.get("mamba_ssm_dtype"),
        state_pool=info.get("max_mamba_cache_size"),
    )
