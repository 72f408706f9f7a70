"""One small try of each thing that a run depends on."""

import os
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal
from urllib.parse import urlsplit

from claimflow.errors import ClaimflowError
from claimflow.measure.engines import ENGINES
from claimflow.measure.hardware import visible_gpus
from claimflow.measure.results import MeasureError
from claimflow.orchestration.launch import find_api
from claimflow.orchestration.server import is_up
from claimflow.readers.llm.chat import Chat
from claimflow.readers.local.models import is_installed
from claimflow.settings import Settings
from claimflow.sources import arxiv_api
from claimflow.sources.addresses import is_local
from claimflow.sources.faults import Fault
from claimflow.sources.github import GitHub
from claimflow.sources.http import ARXIV_BANS, Http, Policy
from claimflow.sources.library_files import survey
from claimflow.sources.messages import origin
from claimflow.sources.proxies import proxy_for
from claimflow.warehouse.database import Warehouse
from claimflow.wording import plural

Health = Literal["ok", "FAILED", "skipped"]

KNOWN_PAPER = "1706.03762"
LEAST_FREE_BYTES = 200_000_000
PROXY_PORTS = {"http": 80, "https": 443}


class Skipped(Exception):
    """There is nothing to try, for the reason given."""


def examine(settings: Settings) -> Iterator[tuple[str, Health, str]]:
    """Try each dependency, and yield its name, its health, and a detail that holds no secret."""
    http = Http(settings.model_copy(update={"http_retries": 0}))
    checks: list[tuple[str, Callable[[Http], str], str]] = [
        ("home", _home, "or name another folder in CLAIMFLOW_HOME"),
        ("libraries", _libraries, "check --sources and the setting sources"),
        ("proxy", _proxy, "start it, or correct HTTPS_PROXY and ALL_PROXY"),
        ("arXiv API", _arxiv_api, "check HTTPS_PROXY and arxiv_api_url, or use --sources"),
        ("arXiv pages", _arxiv_pages, "check HTTPS_PROXY and arxiv_url"),
        ("GitHub", _github, "check HTTPS_PROXY, github_api_url and github_token"),
        ("reader", _reader, "see docs/readers.md"),
        ("Prefect", _prefect, "start it, or correct PREFECT_API_URL"),
        *(
            (name, partial(_engine, name, engine.program), "correct the setting engines")
            for name, engine in ENGINES.items()
            if hasattr(engine, "program")
        ),
        ("GPU", _gpu, "name whole cards in CUDA_VISIBLE_DEVICES"),
    ]
    for name, check, advice in checks:
        try:
            yield name, "ok", check(http)
        except Skipped as reason:
            yield name, "skipped", str(reason)
        except (Fault, ClaimflowError, MeasureError, OSError) as error:
            yield name, "FAILED", f"{error}; {advice}"


def _home(http: Http) -> str:
    home = http.settings.home
    home.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=home).close()
    if (free := shutil.disk_usage(home).free) < LEAST_FREE_BYTES:
        raise Fault(f"{home} has only {free / 1e6:.0f} MB free; make room")
    with Warehouse(home).read():
        return f"{home} can be written, has {free / 1e9:.1f} GB free, and its warehouse opens"


def _libraries(http: Http) -> str:
    if not http.settings.sources:
        raise Skipped("none is set")
    files = survey(http.settings.sources)
    counts = {"record file": files.records, "paper": files.papers, "page": files.pages}
    return ", ".join(plural(len(found), kind) for kind, found in counts.items())


def _proxy(http: Http) -> str:
    if not (proxy := proxy_for(http.settings.arxiv_api_url)):
        raise Skipped("none is set for arXiv's address")
    try:
        parts = urlsplit(proxy)
        host, port = parts.hostname or "", parts.port or PROXY_PORTS.get(parts.scheme, 1080)
    except ValueError:
        raise Fault("its address is malformed") from None
    _skip_if_offline(http, proxy)
    socket.create_connection((host, port), timeout=5).close()
    return f"{parts.scheme}://{host}:{port} takes connections"


def _arxiv_api(http: Http) -> str:
    _skip_if_offline(http)
    arxiv_api.by_ids(http, [KNOWN_PAPER])
    return f"{origin(http.settings.arxiv_api_url)[1]} answers a query"


def _arxiv_pages(http: Http) -> str:
    _skip_if_offline(http)
    url = f"{http.settings.arxiv_url}/abs/{KNOWN_PAPER}"
    reply = http.get(url, policy=Policy(bans=ARXIV_BANS, delay=http.settings.arxiv_delay))
    # A mirror need not hold this paper.
    if reply.status not in (200, 404):
        raise Fault(f"{origin(url)[1]} answered HTTP {reply.status}")
    return f"{origin(url)[1]} answers (HTTP {reply.status})"


def _github(http: Http) -> str:
    _skip_if_offline(http)
    if not (left := GitHub(http).requests_left()):
        raise Fault("this hour's requests are used up")
    return f"{left} requests are left this hour"


def _reader(http: Http) -> str:
    settings = http.settings
    if settings.reader == "none":
        raise Skipped("none is set, so prose is left to a person")
    if settings.reader == "local":
        if not is_installed():
            raise Fault("the local reader needs the extra: pip install '.[prose]' in a clone")
        return "torch and transformers are installed; the models were not loaded"
    chat = Chat(settings, http)
    _skip_if_offline(http, settings.llm_url)
    chat.probe()
    return f"{chat.model} answers in the form asked for"


def _prefect(http: Http) -> str:
    from prefect.settings import PREFECT_API_URL

    if configured := PREFECT_API_URL.value():
        _skip_if_offline(http, configured)
        if not is_up(configured):
            raise Fault(f"{origin(configured)[1]} does not answer")
        return f"{origin(configured)[1]} answers"
    if find_api(http.settings):
        return "claimflow serve is up"
    raise Skipped("no server is up, so commands run without one")


def _engine(name: str, program: str, http: Http) -> str:
    named = [path for key, path in http.settings.engines.items() if key.partition("@")[0] == name]
    found = {path: shutil.which(os.path.expanduser(path)) for path in named or [program]}
    if all(found.values()):
        return ", ".join(filter(None, found.values()))
    if named:
        raise Fault(f"{next(path for path in named if not found[path])} is not an executable")
    raise Skipped(f"{program} is not on the path; only measurements need it")


def _gpu(_: Http) -> str:
    if not (gpus := visible_gpus()):
        raise Skipped("nvidia-smi shows none; only measurements need one")
    return ", ".join(gpu.name for gpu in gpus)


def _skip_if_offline(http: Http, url: str | None = None) -> None:
    """Raise `Skipped` when offline, unless `url` is on this machine."""
    if http.settings.offline and not (url and is_local(url)):
        raise Skipped("offline")
