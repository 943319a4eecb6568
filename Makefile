PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check
INSTALL := $(PIP) --constraint constraints.txt --editable

# On Linux, torch's plain build brings gigabytes of CUDA libraries. Its Mac build has none.
TORCH ?= $(shell grep ^torch constraints.txt)$(if $(filter Linux,$(shell uname)),+cpu)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: run test lint

# make run ARGS="--port 8080"
run: .venv/installed
	exec $(BIN)/chordsite serve $(ARGS)

# make test ARGS="tests/music -x"
test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint
	npm test --silent

node_modules/installed: package-lock.json
	npm ci
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Chordsite needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/torch: constraints.txt | $(BIN)/python
	$(PIP) --no-deps '$(TORCH)' 2>/dev/null || $(PIP) --no-deps --index-url '$(TORCH_INDEX)' '$(TORCH)'
	touch $@

.venv/installed: pyproject.toml .venv/torch
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml .venv/torch
	$(INSTALL) '.[dev]'
	touch .venv/installed $@
