PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all lint bench

run: .venv/.run
	$(BIN)/editor-backend serve scenes $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest -n auto -rs -m "not slow" $(ARGS)

test-all: test
	$(BIN)/python -m pytest -n auto -rs -m slow $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.test
	$(BIN)/python -m benchmarks $(ARGS)
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.drawing
	$(BIN)/python -m benchmarks.following
	$(BIN)/python -m benchmarks.geometry
	$(BIN)/python -m benchmarks.building
	$(BIN)/python -m benchmarks.prefabs
	$(BIN)/python -m benchmarks.scaling

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch .venv/.run .venv/.test .venv/.lint
