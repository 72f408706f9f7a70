"""Time and memory against the size of a brief, and how quickly one over a limit is refused.

    python benchmarks/brief_size.py [BRIEF]

Each case runs in a process of its own, under a cap on memory and time. It reads the file,
extracts its claims and checks the brief against itself.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from claimflow.briefs import extract, limits, read_brief
from claimflow.checks.citations.check import check_citations
from claimflow.checks.internal import check_brief
from claimflow.checks.merge import to_claims
from claimflow.checks.numbers.check import NumberChecker
from claimflow.decoding import read_text
from claimflow.errors import InputError
from claimflow.matching.matcher import shipped_model
from claimflow.quantities import load_vocabulary

EXAMPLE = Path(__file__).parent.parent / "examples" / "brief.md"
MEMORY_CAP = 2 * 2**30
CPU_SECONDS = 120
LINE_LENGTHS = (10_000, 100_000)
LONG_LINES = {
    "prose.md": "HeronKV (arXiv:3001.00001) cuts latency from 200 to 120 ms (−40%). ",
    "run-on.md": "吞吐提升 2.4 倍，三个来源，1月7日发布，",
    "ids.md": "3001.00001 ",
    "bullets.md": "要点： - 延迟降低 30% ",
    "markup.md": "**[a](<b `c *d ",
    "one-word.md": "a",
    "spaces.md": " ",
    "page.html": "<p>Latency falls <b>30%</b>.</p><li>arXiv:3001.00001",
}
OVER_THE_LIMITS = {
    "file": lambda: "a" * (8 * limits.FILE_BYTES),
    "lines": lambda: "a\n" * (limits.LINES + 1),
    "line": lambda: "a" * (limits.LINE_CHARACTERS + 1),
    "table rows": lambda: "| a | 1 |\n" * (limits.TABLE_ROWS + 1),
    "table columns": lambda: "|a" * 400_000,
}


def check(path: Path) -> None:
    vocabulary, model = load_vocabulary(), shipped_model()
    brief = extract(read_brief(path), vocabulary)
    results, contents = check_citations(brief, {}, {}, vocabulary, model.lexicon)
    results += check_brief(brief, vocabulary)
    results += NumberChecker(brief, vocabulary, model).check(contents).results.values()
    to_claims("brief", results)


def resident_megabytes(field: str) -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1024


def capped(path: Path) -> tuple[float, float, str]:
    """CPU seconds, megabytes above a warm process, and any refusal."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    check(EXAMPLE)
    warm, start, refusal = resident_megabytes("VmRSS"), time.process_time(), ""
    try:
        check(path)
    except InputError as error:
        refusal = str(error).partition(": ")[2]
    return time.process_time() - start, resident_megabytes("VmHWM") - warm, refusal


def measure(name: str, text: str) -> tuple[float, float, str]:
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        path = Path(folder, name)
        path.write_text(text, encoding="utf-8")
        return pool.submit(capped, path).result()


def compare(label: str, name: str, small: str, large: str) -> None:
    (seconds, megabytes, _), (more_seconds, more_megabytes, _) = (
        measure(name, small),
        measure(name, large),
    )
    print(
        f"{label:24} {seconds:6.2f} s -> {more_seconds:6.2f} s ({more_seconds / seconds:4.1f}x)"
        f"   {megabytes:4.0f} MB -> {more_megabytes:4.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("brief", type=Path, nargs="?", default=EXAMPLE)
    text = read_text(parser.parse_args().brief) + "\n"
    compare("the brief, 1x -> 10x", "brief.txt", text, text * 10)
    compare("the brief, 10x -> 100x", "brief.txt", text * 10, text * 100)
    print("one line of {:,} -> {:,} characters".format(*LINE_LENGTHS))
    for name, unit in LONG_LINES.items():
        compare(
            f"  {name}", name, *(f"a{unit * (length // len(unit))}b" for length in LINE_LENGTHS)
        )
    print("over a limit")
    for label, make in OVER_THE_LIMITS.items():
        seconds, megabytes, refusal = measure("brief.md", make())
        print(f"  {label:22} {seconds:6.2f} s {megabytes:4.0f} MB   {refusal}")


if __name__ == "__main__":
    main()
