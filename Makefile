PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test test-engines lint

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
	$(BIN)/python -m pytest

# CLAIMFLOW_ENGINES='{"vllm": "/opt/vllm/bin/vllm"}' make test-engines
test-engines: install
	$(BIN)/python -m pytest tests/measure/test_conformance.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
