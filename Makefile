PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: train accuracy install demo test quick test-engines lint

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev,dask]'
	touch $@

demo: install
	CLAIMFLOW_HOME=.demo $(BIN)/claimflow verify examples/brief.md --offline --sources examples/sources
	CLAIMFLOW_HOME=.demo $(BIN)/claimflow report --output .demo/report.html
	@echo "The same as a page: .demo/report.html"

test: install
	$(BIN)/python -m pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder

quick: install
	$(BIN)/python -m pytest --numprocesses auto -m 'not slow' $(addprefix tests/,body briefs checks flags numbers shared)

# CLAIMFLOW_ENGINES='{"vllm": "/opt/vllm/bin/vllm"}' make test-engines
test-engines: install
	$(BIN)/python -m pytest tests/measure/test_conformance.py

# Both need the measuring corpus: see training/README.md.
CORPUS ?= ../shared/corpus
CASES := benchmarks/cases

train: install
	$(BIN)/python -m training.train --seed 0 --summaries $(CORPUS)/real/summaries-train.jsonl.gz \
	  --abstracts $(CORPUS)/arxiv.jsonl $(CORPUS)/real/arxiv.jsonl \
	  --texts $(CORPUS)/papers $(CORPUS)/real/papers $(CORPUS)/pages training/written/pages \
	  --briefs $(addprefix $(CORPUS)/,real/a real/b real/c digests) --notes $(CORPUS)/real/notes \
	  --written $(addprefix training/written/,notes page-notes digests) \
	  --cases $(wildcard $(CASES)/numbers-[1-9].jsonl) $(CASES)/numbers-10.jsonl $(CORPUS)/cases/numbers.jsonl \
	  --long-cases $(wildcard $(CASES)/fulltext-[1-6].jsonl $(CASES)/pages-[1-4].jsonl) \
	    $(CORPUS)/cases/fulltext.jsonl training/written/cases.jsonl

accuracy: install
	$(BIN)/python benchmarks/accuracy.py $(CORPUS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
