"""How a node runs as a Prefect task, and how its logs reach the UI."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, cast

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.context import TaskRunContext
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from claimflow.orchestration.detection import in_flow_run

R = TypeVar("R")

_last_node: ContextVar[State[Any] | None] = ContextVar("last node", default=None)


def as_task(function: Callable[..., R], name: str) -> Task[..., R]:
    options: dict[str, Any] = {"task_run_name": name, "persist_result": False}
    return cast("Task[..., R]", task(name=name, cache_policy=NO_CACHE, **options)(function))


def run_as_task(name: str, step: Callable[[], R]) -> R:
    """Run a step as a task of the current flow run.

    In the UI's graph it follows the one that ran before it, and holds any that it calls.
    Prefect is not shown the arguments: it would walk through every claim, and draw an edge from
    the parsed briefs to each later node.
    """
    context = TaskRunContext.get()
    if context and str(context.task_run.flow_run_id) == flow_run.get_id():
        return step()
    last = _last_node.get()
    is_of_this_run = last and str(last.state_details.flow_run_id) == flow_run.get_id()
    state = _task(name)(step, wait_for=[last] if is_of_this_run else None, return_state=True)
    result = cast("R", state.result())
    _last_node.set(state)
    return result


@cache
def _task(name: str) -> Task[..., Any]:
    send_logs_to_ui()
    return as_task(_call, name)


def _call(step: Callable[[], R]) -> R:
    return step()


@cache
def send_logs_to_ui() -> None:
    """Let what the library logs during a flow run show beside that run."""
    handler = APILogHandler()
    handler.addFilter(lambda _: in_flow_run())
    logger = logging.getLogger("claimflow")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
