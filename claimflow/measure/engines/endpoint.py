"""A server that is already up. It may be serving others, so it is neither restarted nor flushed."""

import contextlib
import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from claimflow.identifiers import api_address
from claimflow.measure.engines.base import Engine, EngineReport, JobResources
from claimflow.measure.job import Arm, Job
from claimflow.measure.results import Conditions, JobFault, MeasureError

KEY_VARIABLE = "ENDPOINT_API_KEY"


class Endpoint(Engine):
    reports_cache = False

    def __init__(self, arm: Arm, job: Job, resources: JobResources) -> None:
        super().__init__(arm, job, resources)
        self.url = api_address(str(arm.url)).removesuffix("/v1")
        self.served_name = job.model_of(arm)
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if len({urlsplit(str(other.url)).netloc for other in job.arms if other.url}) > 1:
                reason = f"the arms are on several hosts, and each would get {KEY_VARIABLE}"
                raise MeasureError(JobFault.INVALID, reason)
            self.headers = {"Authorization": f"Bearer {key}"}

    @contextlib.contextmanager
    def started(self) -> Iterator[None]:
        if self.ask("GET", "/v1/models", timeout=self.job.startup_timeout) is None:
            reason = f"{self.url}/v1/models does not answer; if it needs a key, set {KEY_VARIABLE}"
            raise MeasureError(JobFault.NOT_READY, reason)
        yield

    def resolved(self) -> EngineReport:
        version = (
            self.json("/version").get("version")
            or self.json("/server_info").get("version")
            or self.json("/props").get("build_info")
        )
        return EngineReport(
            conditions=Conditions(engine_version=version and str(version)),
            settings={"url": self.url, "models": self.json("/v1/models").get("data")},
        )

    def flush(self) -> bool:
        return False
