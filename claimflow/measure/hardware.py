"""Which GPUs this machine has, and whether they are the ones that a job needs."""

import csv
import os
import re
import subprocess
import time
from collections.abc import Sequence
from typing import cast

from claimflow.conditions import CONDITION_CUES
from claimflow.measure.job import Hardware, Variant
from claimflow.measure.results import JobFault, MeasureError
from claimflow.model import Record

COLUMNS = "index,name,memory.total,uuid,memory.used,utilization.gpu,power.limit"
QUERY = ["nvidia-smi", f"--query-gpu={COLUMNS}", "--format=csv"]
# These SXM cards have no "SXM" in their names. The variant of any other such card is unknown.
UNMARKED_SXM = ("NVIDIA H100 80GB HBM3", "NVIDIA H200", "NVIDIA H800")
MIB_A_GB = 1000  # an "80 GB" card reports 81,559 MiB, and a "48 GB" one 46,068
NOMINAL_SHARE = 0.95
# More than a desktop takes, and less than any model that is worth measuring.
IDLE_MIB, IDLE_PERCENT = 1024, 10


class Gpu(Record):
    index: str
    name: str
    memory_mib: int | None
    uuid: str
    used_mib: int | None = None
    utilization: int | None = None
    power_limit_watts: int | None = None

    @property
    def is_busy(self) -> bool:
        return (self.used_mib or 0) > IDLE_MIB or (self.utilization or 0) > IDLE_PERCENT

    @property
    def variant(self) -> Variant | None:
        named = CONDITION_CUES.said("gpu_variant", self.name)
        return "SXM" if self.name in UNMARKED_SXM else cast(Variant | None, next(iter(named), None))

    def suits(self, needed: Hardware) -> bool:
        memory = (needed.gpu_memory_gb or 0) * MIB_A_GB * NOMINAL_SHARE
        return (
            (needed.gpu is None or names_gpu(needed.gpu, self.name))
            and needed.gpu_variant in (None, self.variant)
            and memory <= (self.memory_mib or 0)
        )


def names_gpu(wanted: str, name: str) -> bool:
    """Whether a card's name has each wanted word whole (H20 is not H200), and no other edition."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"rtx|\d{4}(?=[a-z])|[a-z0-9]+", text.lower()))

    editions = words(" ".join(["PRO", *CONDITION_CUES.words("name.editions")]))
    return words(name) & editions <= words(wanted) <= words(name)


def parse_gpus(listing: str) -> list[Gpu]:
    def amount(cell: str) -> int | None:
        return int(digits[0]) if (digits := re.match(r"\d+", cell)) else None

    gpus = []
    for row in csv.reader(listing.splitlines(), skipinitialspace=True):
        if len(row) >= 4 and row[0].isdecimal():
            cells = [row[0], row[1], amount(row[2]), row[3], *map(amount, row[4:])]
            gpus.append(Gpu.model_validate(dict(zip(Gpu.model_fields, cells, strict=False))))
    return gpus


def visible_gpus() -> list[Gpu]:
    """The GPUs that nvidia-smi lists, less those that CUDA_VISIBLE_DEVICES hides."""
    try:
        listing = subprocess.run(QUERY, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    gpus = parse_gpus(listing.stdout)
    if (allowed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return gpus
    names = [name.strip() for name in allowed.split(",") if name.strip()]
    if any(name.startswith("MIG-") for name in names):
        reason = "the worker has MIG slices, and a job needs whole cards to itself"
        raise MeasureError(JobFault.UNFIT, reason)
    uuids = tuple(name for name in names if name.startswith("GPU-"))
    return [gpu for gpu in gpus if gpu.index in names or gpu.uuid.startswith(uuids)]


def choose_gpus(needed: Hardware) -> list[Gpu]:
    """Cards of one kind, as many as are needed, and idle ones first."""
    if not needed.gpus:
        return []
    gpus = visible_gpus()
    kinds = {gpu.name: [same for same in gpus if same.name == gpu.name] for gpu in gpus}
    choices = [
        sorted(cards, key=lambda card: card.is_busy)[: needed.gpus]
        for cards in kinds.values()
        if len(cards) >= needed.gpus and cards[0].suits(needed)
    ]
    if choices:
        return min(choices, key=lambda cards: cards[-1].is_busy)
    present = ", ".join(f"{len(cards)} × {name}" for name, cards in kinds.items()) or "no GPU"
    raise MeasureError(JobFault.UNFIT, f"the job needs {needed}, and the machine has {present}")


def require_idle(cards: Sequence[Gpu]) -> None:
    """Raise MeasureError if a card is busy. Looks twice, as a card just freed still seems used."""
    ours = {card.uuid for card in cards}
    for pause in (0, 1):
        time.sleep(pause)
        if not ours or not (busy := [g for g in visible_gpus() if g.uuid in ours and g.is_busy]):
            return
    card = busy[0]
    use = f"{card.used_mib} MiB taken, {card.utilization}% utilization"
    raise MeasureError(JobFault.BUSY, f"GPU {card.index} is in use by another program ({use})")
