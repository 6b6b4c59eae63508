PYTHON ?= python3
BIN := .venv/bin
# One more than two cores, since a worker often waits for a server or a browser.
WORKERS ?= 3
# Each worker and subprocess would compile the same files again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint soak

demo: .venv/.demo
	$(BIN)/keepsay demo

test: .venv/.dev node_modules
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

soak: .venv/.dev
	SOAK_KILLS=200 $(BIN)/pytest tests/faults

lint: .venv/.dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

node_modules: package.json
	npm install --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[server]"
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
