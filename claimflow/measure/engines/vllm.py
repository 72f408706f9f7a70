"""vLLM."""

from claimflow.measure.checkpoints import is_hybrid
from claimflow.measure.engines.base import SERVED_NAME, EngineReport, Launcher, options
from claimflow.measure.factors import Level
from claimflow.measure.results import Conditions
from claimflow.processes import LOOPBACK


class Vllm(Launcher):
    program = "vllm"
    # The resolved configuration and the cache reset are served only in this mode.
    variables = {"VLLM_SERVER_DEV_MODE": "1", "VLLM_HOST_IP": LOOPBACK}

    def default_levels(self) -> dict[str, Level]:
        levels = super().default_levels()
        if is_hybrid(self.model):
            # Each sequence needs a block of state, and the default of 1,024 may not get them.
            levels["slots"] = self.job.workload.most_open_requests
        return levels

    def arguments(self) -> list[str]:
        settings = {
            "--served-model-name": SERVED_NAME,
            "--seed": self.job.workload.seed,
            "--enable-prompt-tokens-details": True,
        }
        return ["serve", self.model, *options(settings)]

    def resolved(self) -> EngineReport:
        config = self.json("/server_info?config_format=json").get("vllm_config")
        config = config if isinstance(config, dict) else {}
        conditions = Conditions(
            engine_version=self.json("/version").get("version"),
            prefix_cache=config.get("cache_config", {}).get("enable_prefix_caching"),
            slots=config.get("scheduler_config", {}).get("max_num_seqs"),
        )
        block = {"block_tokens": config.get("cache_config", {}).get("block_size")}
        return EngineReport(conditions=conditions, settings=self.launch_settings | config | block)

    def flush(self) -> bool:
        # The status is 200 also when the reset fails.
        return self.json("/reset_prefix_cache", "POST").get("success") is True
