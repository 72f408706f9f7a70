"""One definition of each node: a Prefect task inside a flow run, a plain call outside.

A temporary Prefect server costs 7 to 11 s, which a command without a server should not pay.
"""

import logging
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Task, get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.logging.handlers import APILogHandler

P = ParamSpec("P")
R = TypeVar("R")


def in_flow_run() -> bool:
    return FlowRunContext.get() is not None


def as_task(function: Callable[..., R], name: str) -> Task[..., R]:
    """A task whose runs are named for the step, and for the first argument with a `label`."""

    def run_name(parameters: dict[str, Any]) -> str:
        labels = (getattr(value, "label", None) for value in parameters.values())
        label = next((text for text in labels if isinstance(text, str)), None)
        return f"{name} · {label}" if label else name

    options: dict[str, Any] = {"task_run_name": run_name, "persist_result": False}
    return cast("Task[..., R]", task(name=name, cache_policy=NO_CACHE, **options)(function))


def node(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @cache
        def prefect_task() -> Task[..., R]:
            send_logs_to_ui()
            return as_task(function, name)

        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            step = cast("Callable[P, R]", prefect_task()) if in_flow_run() else function
            return step(*args, **kwargs)

        return call

    return decorate


def log_step(message: str, *values: object) -> None:
    """A line for the run's page in the Prefect UI. A plain command stays quiet."""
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


def rename_run(name: str) -> None:
    """For a flow run that learns only on its way what it is about."""
    if (context := FlowRunContext.get()) and context.flow_run:
        with get_client(sync_client=True) as client:
            client.set_flow_run_name(context.flow_run.id, name)
