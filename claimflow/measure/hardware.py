"""Which GPUs this machine has, and whether they are the ones that a job needs."""

import csv
import os
import re
import subprocess

from claimflow.measure.job import Hardware, Variant
from claimflow.measure.results import JobFault, MeasureError
from claimflow.model import Record

QUERY = ["nvidia-smi", "--query-gpu=index,name,memory.total,uuid", "--format=csv"]
# The SXM card's name has no "SXM" in it. Any name that is not listed is of an unknown variant.
VARIANTS: dict[str, Variant] = {
    "h100 80gb hbm3": "SXM",
    "sxm": "SXM",
    "pcie": "PCIe",
    "nvl": "NVL",
}
MIB_A_GB = 1000  # an "80 GB" card reports 81,559 MiB, and a "48 GB" one 46,068
NOMINAL_SHARE = 0.95


class Gpu(Record):
    index: str
    name: str
    memory_mib: int | None
    uuid: str

    @property
    def variant(self) -> Variant | None:
        return next((kind for mark, kind in VARIANTS.items() if mark in self.name.lower()), None)

    def suits(self, needed: Hardware) -> bool:
        memory = (needed.gpu_memory_gb or 0) * MIB_A_GB * NOMINAL_SHARE
        return (
            (needed.gpu is None or names_gpu(needed.gpu, self.name))
            and needed.gpu_variant in (None, self.variant)
            and memory <= (self.memory_mib or 0)
        )


def names_gpu(wanted: str, name: str) -> bool:
    """Whole words, so that H20 is not H200 and L40 is not L40S."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"rtx|[a-z0-9]+", text.lower()))

    return words(wanted) <= words(name)


def parse_gpus(listing: str) -> list[Gpu]:
    gpus = []
    for row in csv.reader(listing.splitlines(), skipinitialspace=True):
        if len(row) == 4 and row[0].isdecimal():
            memory = re.match(r"\d+", row[2])
            mib = int(memory[0]) if memory else None
            gpus.append(Gpu(index=row[0], name=row[1], memory_mib=mib, uuid=row[3]))
    return gpus


def visible_gpus() -> list[Gpu]:
    """nvidia-smi lists every card, also those that CUDA_VISIBLE_DEVICES keeps from this worker."""
    try:
        listing = subprocess.run(QUERY, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    gpus = parse_gpus(listing.stdout)
    if (allowed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return gpus
    names = [name.strip() for name in allowed.split(",") if name.strip()]
    uuids = tuple(name for name in names if name.startswith("GPU-"))
    return [gpu for gpu in gpus if gpu.index in names or gpu.uuid.startswith(uuids)]


def choose_gpus(needed: Hardware) -> list[Gpu]:
    """Cards of one kind, as many as are needed."""
    if not needed.gpus:
        return []
    gpus = visible_gpus()
    kinds = {gpu.name: [same for same in gpus if same.name == gpu.name] for gpu in gpus}
    for cards in kinds.values():
        if len(cards) >= needed.gpus and cards[0].suits(needed):
            return cards[: needed.gpus]
    present = ", ".join(f"{len(cards)} × {name}" for name, cards in kinds.items()) or "no GPU"
    raise MeasureError(JobFault.UNFIT, f"the job needs {needed}, and the machine has {present}")
