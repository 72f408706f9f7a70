"""A server that is already up. It may be serving others, so it is neither restarted nor flushed."""

import contextlib
import os
from collections.abc import Iterator
from urllib.parse import urlsplit

import requests

from claimflow.identifiers import api_address
from claimflow.measure.engines.base import Engine, EngineReport, JobResources
from claimflow.measure.job import Arm, Job
from claimflow.measure.results import Conditions, JobFault, MeasureError
from claimflow.sources.faults import Fault
from claimflow.sources.proxies import trusted_certificates

KEY_VARIABLE = "ENDPOINT_API_KEY"


class Endpoint(Engine):
    reports_cache = False

    def __init__(self, arm: Arm, job: Job, resources: JobResources) -> None:
        super().__init__(arm, job, resources)
        self.url = api_address(str(arm.url)).removesuffix("/v1")
        self.served_name = job.model_of(arm)
        try:
            trusted = trusted_certificates()
        except Fault as fault:
            raise MeasureError(JobFault.UNFIT, str(fault)) from None
        self.certificates = trusted if isinstance(trusted, str) else None
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if len({urlsplit(str(other.url)).netloc for other in job.arms if other.url}) > 1:
                reason = f"the arms are on several hosts, and each would get {KEY_VARIABLE}"
                raise MeasureError(JobFault.INVALID, reason)
            if not (key.isascii() and key.isprintable()):
                raise MeasureError(JobFault.UNFIT, f"{KEY_VARIABLE} cannot be sent in a header")
            self.headers = {"Authorization": f"Bearer {key}"}

    @contextlib.contextmanager
    def started(self) -> Iterator[None]:
        try:
            status = self.request("GET", "/v1/models", self.job.startup_timeout).status_code
        except requests.RequestException as error:
            reason = f"{self.url}/v1/models does not answer: {error}"
            raise MeasureError(JobFault.NOT_READY, reason) from None
        if status != 200:
            advice = f"; set {KEY_VARIABLE} to its key" if status in (401, 403) else ""
            reason = f"{self.url}/v1/models answers HTTP {status}{advice}"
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
