"""The two models, and the cache of their scores. Only this module touches torch."""

import json
import logging
import os
import struct
import threading
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from claimflow.errors import InputError
from claimflow.settings import Settings
from claimflow.sources.cache import Cache
from claimflow.telemetry import turn_off_telemetry

log = logging.getLogger(__name__)

EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NLI_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
EMBEDDING_TOKENS, NLI_TOKENS = 128, 512
NLI_LABELS = ("entailment", "neutral", "contradiction")
NOT_INSTALLED = "the local reader needs claimflow[prose]: in a clone, run pip install '.[prose]'"


class Odds(NamedTuple):
    """The chances that a passage supports a statement, is silent or denies it. They sum to 1."""

    support: float
    silence: float
    denial: float


def is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


class Aligner:
    """Sentence embeddings. They barely notice a negation, so they only choose passages."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        name = settings.embedding_model or EMBEDDING_MODEL
        self._network = _Network(name, "AutoModel", EMBEDDING_TOKENS, settings, cache)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vector = self._embed(text)
        return [sum(map(float.__mul__, vector, self._embed(other))) for other in others]

    def _embed(self, text: str) -> tuple[float, ...]:
        def pooled(output: Any) -> Any:
            mean = output.last_hidden_state[0].mean(0)
            return mean / mean.norm()

        return self._network.run([text], pooled)


class Inference:
    """A natural language inference model."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self.name = settings.nli_model or NLI_MODEL
        head = "AutoModelForSequenceClassification"
        self._network = _Network(self.name, head, NLI_TOKENS, settings, cache)
        labels = {label.lower(): at for at, label in self._network.config.id2label.items()}
        if set(labels) != set(NLI_LABELS):
            raise InputError(f"nli_model: {self.name} lacks the labels {', '.join(NLI_LABELS)}")
        self._order = [labels[label] for label in NLI_LABELS]

    def odds(self, passage: str, statement: str) -> Odds:
        scores = self._network.run([passage, statement], lambda out: out.logits[0].softmax(-1))
        return Odds(*(scores[at] for at in self._order))


class _Network:
    """A model with cached outputs, run on one input at a time."""

    # On a CPU, padding a batch costs more than the batch saves.
    def __init__(self, name: str, head: str, tokens: int, settings: Settings, cache: Cache) -> None:
        self._tokenizer, self._model = _load(name, head, offline=settings.offline)
        self.config = self._model.config
        self._identity = [name, _revision(name)]
        self._tokens = tokens
        self._cache = cache
        self._lock = threading.Lock()

    def run(self, texts: Sequence[str], reduce: Callable[[Any], Any]) -> tuple[float, ...]:
        import torch

        key = json.dumps([*self._identity, *texts])
        packed = self._cache.read("scores", key)
        if packed is None:
            encodable = [text.encode(errors="replace").decode() for text in texts]
            with self._lock, torch.inference_mode():
                tokens = self._tokenizer(
                    *encodable, truncation=True, max_length=self._tokens, return_tensors="pt"
                )
                values = reduce(self._model(**tokens)).tolist()
            packed = struct.pack(f"<{len(values)}f", *values)
            self._cache.write("scores", key, packed)
        return struct.unpack(f"<{len(packed) // 4}f", packed)


def _load(name: str, head: str, *, offline: bool) -> tuple[Any, Any]:
    """The tokenizer and the model. A model on disk is used without a request to the hub."""
    if not is_installed():
        raise InputError(NOT_INSTALLED)
    turn_off_telemetry()
    import transformers

    def load(**options: bool) -> tuple[Any, Any]:
        options["trust_remote_code"] = False
        # Half precision, in which some models are published, is many times slower on a CPU.
        model = getattr(transformers, head).from_pretrained(name, dtype="float32", **options)
        return transformers.AutoTokenizer.from_pretrained(name, **options), model.eval()

    library: Any = transformers.logging
    library.set_verbosity_error()
    library.disable_progress_bar()
    # What a missing or damaged model raises differs by library and by file.
    try:
        return load(local_files_only=True)
    except Exception as error:
        if os.path.isdir(name):
            raise InputError(f"{name} holds no usable model: {_first_line(error)}") from None
        if offline:
            raise InputError(
                f"the model {name} is not in Hugging Face's cache; run once without --offline"
            ) from None
    log.warning("downloading the model %s", name)
    try:
        return load()
    except Exception as error:
        raise InputError(f"the model {name} cannot be had: {_first_line(error)}") from None


def _revision(name: str) -> object:
    """A stamp that changes with the weights. The hub's cache has a folder for each commit."""
    from transformers.utils.hub import cached_file

    folder = Path(str(cached_file(name, "config.json", local_files_only=True))).parent
    return folder.name, max(path.stat().st_mtime_ns for path in folder.iterdir())


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
