"""vLLM."""

from claimflow.measure.engines.base import SERVED_NAME, Launcher, Resolved, options
from claimflow.measure.results import Conditions


class Vllm(Launcher):
    program = "vllm"
    # The resolved configuration and the cache reset are served only in this mode.
    variables = {"VLLM_SERVER_DEV_MODE": "1"}

    def arguments(self) -> list[str]:
        arm = self.arm
        settings = {
            "--served-model-name": SERVED_NAME,
            "--seed": self.job.workload.seed,
            "--tensor-parallel-size": len(self.site.gpus),
            "--enable-prompt-tokens-details": True,
            "--enable-prefix-caching": arm.prefix_cache is True,
            "--no-enable-prefix-caching": arm.prefix_cache is False,
            "--max-num-seqs": arm.slots,
            "--mamba-ssm-cache-dtype": arm.state_dtype,
            "--gpu-memory-utilization": arm.memory_fraction,
        }
        return ["serve", self.model, *options(settings)]

    def resolved(self) -> Resolved:
        config = self.json("/server_info?config_format=json").get("vllm_config")
        config = config if isinstance(config, dict) else {}
        conditions = Conditions(
            engine_version=self.json("/version").get("version"),
            prefix_cache=config.get("cache_config", {}).get("enable_prefix_caching"),
            slots=config.get("scheduler_config", {}).get("max_num_seqs"),
        )
        return Resolved(conditions=conditions, settings={"command": self.command, **config})

    def flush(self) -> bool:
        # The status is 200 also when the reset fails.
        return self.json("/reset_prefix_cache", "POST").get("success") is True
