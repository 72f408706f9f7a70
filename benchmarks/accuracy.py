"""Hold accuracy to its floors, on real briefs, labelled cases and the known faults.

    python benchmarks/accuracy.py CORPUS

docs/accuracy.md describes the corpus. The floors lie a little under the figures of the shipped
model on these very files, so they show a regression, and say nothing of new text.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from claimflow.telemetry import turn_off_telemetry

CASES = Path(__file__).parent / "cases"
COMMAND = str(Path(sys.executable).with_name("claimflow"))

# Each figure's least and greatest value.
REAL = {
    "contradicted": (0, 5),
    "needs_review": (0, 35),
    "anchors_supported": (0.92, 1),
    "changed_caught": (0.5, 1),
    "changed_noticed": (0.75, 1),
    "swapped_passed": (0, 0.15),
    "borrowed_passed": (0, 0.05),
    "id_noticed": (0.92, 1),
}
LABELLED = ("numbers-12", "fulltext-10", "pages-8")
GOALS = {"false_alarms": (0, 0.02), "false_passes": (0, 0.08), "noticed": (0.8, 1)}


def printed(*command):
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"CLAIMFLOW_HOME": home}
        done = subprocess.run(list(map(str, command)), env=env, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def offline(command, path, *libraries):
    sources = (f"--sources={library}" for library in libraries)
    return printed(COMMAND, command, path, "--offline", "--format=json", *sources)


def outside(name, figures, limits):
    for figure, (least, most) in limits.items():
        print(f"{name}: {figure} {figures[figure]:.3g}")
        if not least <= figures[figure] <= most:
            yield f"{name}: {figure} is {figures[figure]:.3g}, outside {least} to {most}"


def unmended(corpus):
    folder = corpus / "faults"
    report = offline("verify", folder, corpus / "arxiv.jsonl", folder / "fictional-papers.jsonl")
    claims = {Path(brief["path"]).name: brief["claims"] for brief in report["briefs"]}
    for row in map(json.loads, (folder / "expected.jsonl").read_text("utf-8").splitlines()):
        found = {
            claim["status"]
            for claim in claims[row["file"]]
            for at in claim["mentions"]
            if (claim["kind"], at["line"]) == (row["kind"], row["line"])
            and (row["span"] in at["text"] or at["text"] in row["span"])
        }
        if not (found or {"none"}) <= set(row["expected"]):
            yield f"{row['file']}:{row['line']}: {row['span']} is {found or 'no claim'}"


def doubted(corpus):
    """Every number of the daily brief that its abstracts bear on is true."""
    report = offline("verify", corpus / "daily-brief.txt", corpus / "arxiv.jsonl")
    for claim in report["briefs"][0]["claims"]:
        if claim["kind"] == "number" and claim["status"] in ("contradicted", "needs_review"):
            yield f"daily-brief.txt: {claim['text']} is {claim['status']}"


def failures(corpus):
    yield from unmended(corpus)
    yield from doubted(corpus)
    names = ("arxiv.jsonl", "real/arxiv.jsonl", "real/papers", "pages")
    abstracts, everything = [corpus / names[0]], [corpus / name for name in names]
    for name in LABELLED:
        libraries = abstracts if name.startswith("numbers") else everything
        score = offline("eval", CASES / f"{name}.jsonl", *libraries)
        yield from outside(name, score["overall"], GOALS)
    real, scorer = corpus / "real", corpus.parent / "tools" / "score_real.py"
    score = printed(sys.executable, scorer, real / "a", real / "arxiv.jsonl", "--command", COMMAND)
    yield from outside("real/a", score, REAL)


if __name__ == "__main__":
    turn_off_telemetry()
    corpus = Path(sys.argv[1])
    if corpus.is_dir():
        sys.exit("\n".join(failures(corpus)) or None)
    print(f"accuracy: skipped, since there is no corpus at {corpus}")
