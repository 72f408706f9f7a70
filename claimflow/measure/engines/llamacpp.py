"""llama.cpp's server, on the CPU or on GPUs."""

from claimflow.measure.engines.base import SERVED_NAME, EngineReport, Launcher, options
from claimflow.measure.factors import Level
from claimflow.measure.results import Conditions

DEFAULT_SLOTS = 4
SPARE_HTTP_THREADS = 4


class LlamaCpp(Launcher):
    program = "llama-server"

    @property
    def slots(self) -> int:
        return self.arm.slots or DEFAULT_SLOTS

    def default_levels(self) -> dict[str, Level]:
        return {"slots": DEFAULT_SLOTS}

    def arguments(self) -> list[str]:
        workload, on_cpu = self.job.workload, not self.cards
        return options(
            {
                "--model": self.model,
                "--alias": SERVED_NAME,
                "--seed": workload.seed,
                "--offline": True,
                "--no-ui": True,
                # Named, so that a build without CUDA fails rather than passing a CPU off as a GPU.
                "--device": ",".join(f"CUDA{n}" for n in range(len(self.cards))) or "none",
                "--flash-attn": "off" if on_cpu else None,
                "--n-gpu-layers": None if on_cpu else "all",
                # With fewer threads than clients, these would be the cap and not the slots.
                "--threads-http": workload.most_open_requests + SPARE_HTTP_THREADS,
                "--ctx-size": self.slots * workload.context_tokens,  # it is split among the slots
                # Erasing a slot needs this path, and does not reach the cache in host memory.
                "--slot-save-path": self.resources.folder,
                "--cache-ram": 0,
            }
        )

    def resolved(self) -> EngineReport:
        properties = self.json("/props")
        conditions = Conditions(
            engine_version=properties.get("build_info"),
            prefix_cache=self.arm.prefix_cache is not False,
            slots=properties.get("total_slots"),
        )
        properties.pop("chat_template", None)
        return EngineReport(conditions=conditions, settings=self.launch_settings | properties)

    def tokenize(self, prompt: str) -> list[int]:
        if self.job.workload.api == "chat":
            messages = {"messages": [{"role": "user", "content": prompt}]}
            prompt = self.json("/apply-template", "POST", messages).get("prompt", "")
        reply = self.json("/tokenize", "POST", {"content": prompt, "add_special": True})
        return list(reply.get("tokens", []))

    def flush(self) -> bool:
        erasures = [self.ask("POST", f"/slots/{slot}?action=erase") for slot in range(self.slots)]
        return None not in erasures
