PYTHON ?= python3
# bpy 5.0 is built for this one version.
BPY_PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: run test test-all lint bench bench-all

run: .venv/.run
	$(BIN)/editor-backend serve scenes $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest -n auto -rs -m "not slow" $(ARGS)

test-all: test .venv/.bpy
	$(BIN)/python -m pytest -n auto --dist loadgroup -rs -m slow $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.test
	$(BIN)/python -m benchmarks $(ARGS)
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.geometry
	$(BIN)/python -m benchmarks.building
	$(BIN)/python -m benchmarks.instances
	$(BIN)/python -m benchmarks.placing
	$(BIN)/python -m benchmarks.uploads
	$(BIN)/python -m benchmarks.following

bench-all: bench .venv/.bpy
	$(BIN)/python -m benchmarks.blender
	$(BIN)/python -m benchmarks.drawing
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

# Blender as a module, about 1 GB. It pins numpy, so it has an environment of its own.
.venv/.bpy: | $(BIN)/python
ifeq ($(shell $(BPY_PYTHON) -c 'print(1)' 2>/dev/null),1)
	$(BPY_PYTHON) -m venv .venv/bpy
	.venv/bpy/bin/python -m pip install --quiet --no-compile 'bpy==5.0.*'
	touch $@
else
	@echo "There is no $(BPY_PYTHON), which the tests of the Blender add-on need."
endif
