"""The desk's pages and decisions."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from typing import Literal

from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from claimflow.desk.guard import OwnPageOnly
from claimflow.errors import ClaimflowError, InputError, validating
from claimflow.flows.cancel import cancel_job
from claimflow.measure.job import Job
from claimflow.model import Report
from claimflow.orchestration.local_runs import end_abandoned
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.deciding import decide
from claimflow.report import content, html
from claimflow.report.content import ReportContent
from claimflow.report.jobs import cost, lost_claims
from claimflow.settings import Settings
from claimflow.warehouse import briefs, jobs, problems, results, silence
from claimflow.warehouse.database import Connection, Warehouse


class Review(BaseModel):
    decision: str
    note: str = ""


class JobDecision(BaseModel):
    decision: Literal["approve", "cancel"]
    settings: list[str] = []
    gpu_hours: float | None = None
    """The cost that the person has seen."""


class UnseenCostError(InputError):
    """The job that is being approved costs something other than what the person was shown."""

    def __init__(self, job: Job) -> None:
        super().__init__(f"Not approved: it now needs {cost(job)}. Approve again to accept that.")
        self.details = {"gpu_hours": job.gpu_hours, "cost": cost(job)}


class Desk:
    def __init__(self, settings: Settings, author: str) -> None:
        self.settings, self.author = settings, author
        self.warehouse, self.context = Warehouse(settings.home), RunContext(settings)
        silence.apply(self.warehouse, settings.silence)

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/", self.front),
                Route("/briefs", self.overview),
                Route("/briefs/{id}", self.brief),
                Route("/review/{id:path}", _posted(self.review), methods=["POST"]),
                Route("/jobs/{id}", _posted(self.decide_job), methods=["POST"]),
            ],
            middleware=[Middleware(OwnPageOnly)],
            exception_handlers={ClaimflowError: _refusal},
        )

    def _read(self) -> AbstractContextManager[Connection]:
        end_abandoned(self.settings)
        return self.warehouse.read()

    def front(self, request: Request) -> Response:
        """The front page: the overview, or the brief itself if only one is stored."""
        with self._read() as con:
            stored = briefs.latest_first(con)
            shown = _of_brief(con, stored[0]) if len(stored) == 1 else content.of_all(con)
            return HTMLResponse(html.render(con, shown, live=True))

    def overview(self, request: Request) -> Response:
        page = request.query_params.get("page", "0")
        if not (page.isdecimal() and len(page) < 9):
            raise HTTPException(404)
        with self._read() as con:
            return HTMLResponse(html.render(con, content.of_all(con), live=True, page=int(page)))

    def brief(self, request: Request) -> Response:
        with self._read() as con:
            if request.path_params["id"] not in briefs.latest_first(con):
                raise HTTPException(404, "No brief has this id.")
            shown = _of_brief(con, request.path_params["id"])
            return HTMLResponse(html.render(con, shown, live=True))

    def review(self, id: str, body: bytes) -> str:
        with validating():
            asked = Review.model_validate_json(body)
        with self.warehouse.write() as con:
            return decide(con, id, asked.decision, self.author, asked.note, self.context)

    def decide_job(self, id: str, body: bytes) -> str:
        with validating():
            asked = JobDecision.model_validate_json(body)
        if asked.decision == "cancel":
            return f"Job {cancel_job(id, self.author, self.settings)} is cancelled."
        with self.warehouse.write() as con:
            stored = jobs.approve(con, id, asked.settings, self.author)
            if stored.job.gpu_hours != asked.gpu_hours:
                raise UnseenCostError(stored.job)
            return " ".join([f"Job {stored.id} is approved.", *lost_claims(con, stored)])


def _of_brief(con: Connection, brief_id: str) -> ReportContent:
    return ReportContent(
        Report(briefs=results.of_briefs(con, [brief_id]), errors=problems.current(con))
    )


def _posted(act: Callable[[str, bytes], str]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        done = await run_in_threadpool(act, request.path_params["id"], await request.body())
        return JSONResponse({"message": done})

    return endpoint


def _refusal(request: Request, error: Exception) -> Response:
    details = error.details if isinstance(error, UnseenCostError) else {}
    status = 400 if isinstance(error, InputError) else 503
    return JSONResponse({"message": str(error), **details}, status)
