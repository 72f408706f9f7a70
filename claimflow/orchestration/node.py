"""One definition of each node: a Prefect task inside a flow run, a plain call outside.

A temporary Prefect server costs 7 to 11 s, which a command without a server should not pay.
"""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from prefect import State, Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext, TaskRunContext
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

P = ParamSpec("P")
R = TypeVar("R")

_last_node: ContextVar[State[Any] | None] = ContextVar("last node", default=None)


def in_flow_run() -> bool:
    return FlowRunContext.get() is not None


def _in_node() -> bool:
    context = TaskRunContext.get()
    return context is not None and str(context.task_run.flow_run_id) == flow_run.get_id()


def as_task(function: Callable[..., R], name: str) -> Task[..., R]:
    options: dict[str, Any] = {"task_run_name": name, "persist_result": False}
    return cast("Task[..., R]", task(name=name, cache_policy=NO_CACHE, **options)(function))


def node(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorate a function to run as a Prefect task in a flow run, and as a plain call outside.

    In the UI's graph a node follows the one that ran before it, and holds any that it calls.
    Prefect is not shown the arguments: it would walk through every claim, and draw an edge from
    the parsed briefs to each later node.
    """

    @cache
    def prefect_task() -> Task[..., Any]:
        send_logs_to_ui()
        return as_task(_call, name)

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            if not in_flow_run() or _in_node():
                return function(*args, **kwargs)
            last = _last_node.get()
            is_of_this_run = last and str(last.state_details.flow_run_id) == flow_run.get_id()
            state = prefect_task()(
                partial(function, *args, **kwargs),
                wait_for=[last] if is_of_this_run else None,
                return_state=True,
            )
            result = cast("R", state.result())
            _last_node.set(state)
            return result

        return call

    return decorate


def _call(step: Callable[[], R]) -> R:
    return step()


def log_step(message: str, *values: object) -> None:
    """Log a line on the run's page in the Prefect UI. Outside a flow run, do nothing."""
    if in_flow_run():
        get_run_logger().info(message, *values)


@cache
def send_logs_to_ui() -> None:
    """Let what the library logs during a flow run show beside that run."""
    handler = APILogHandler()
    handler.addFilter(lambda _: in_flow_run())
    logger = logging.getLogger("claimflow")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
