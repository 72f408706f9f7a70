"""SGLang."""

from claimflow.measure.engines.base import SERVED_NAME, Launcher, Resolved, options
from claimflow.measure.results import Conditions


class Sglang(Launcher):
    program = "sglang"
    ready_path = "/ready"  # its /health generates a token

    def arguments(self) -> list[str]:
        arm = self.arm
        settings = {
            "--model-path": self.model,
            "--served-model-name": SERVED_NAME,
            "--random-seed": self.job.workload.seed,
            "--tp-size": len(self.site.gpus),
            "--enable-cache-report": True,
            "--disable-radix-cache": arm.prefix_cache is False,
            "--max-running-requests": arm.slots,
            "--mamba-ssm-dtype": arm.state_dtype,
            "--max-mamba-cache-size": arm.state_pool,
            "--mem-fraction-static": arm.memory_fraction,
        }
        return ["serve", *options(settings)]

    def resolved(self) -> Resolved:
        info = self.json("/server_info")
        # On hybrid models the state cache caps the running requests below what was asked for.
        states = info.get("internal_states") or []
        caps = [state.get("effective_max_running_requests_per_dp") or 0 for state in states]
        disabled = info.get("disable_radix_cache")
        conditions = Conditions(
            engine_version=info.get("version"),
            prefix_cache=None if disabled is None else not disabled,
            slots=info.get("max_running_requests"),
            state_dtype=info.get("mamba_ssm_dtype"),
            state_pool=info.get("max_mamba_cache_size"),
        )
        cap = {"effective_max_running_requests": sum(caps) or None}
        return Resolved(conditions=conditions, settings={"command": self.command, **info, **cap})

    def flush(self) -> bool:
        return self.ask("POST", "/flush_cache?timeout=30") is not None
