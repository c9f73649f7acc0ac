PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install test lint wheel contracts trino

demo: install
	$(BIN)/tieout ask "What have audits found about pharmacy benefit managers?" --yes

install: $(VENV)/.installed

# Many tests start the command, which is slow where Python is told to keep no bytecode.
test: $(VENV)/.developing
	$(BIN)/python -m compileall -q agent
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the wheel, installs it away from the checkout and runs the main job with it.
wheel: $(VENV)/.developing
	bash .ci/wheel $(BIN)/python

contracts: install
	$(BIN)/python -m tieout.contracts.schemas contracts

# Needs micromamba, 1.4 GB and ../shared/data.
trino: $(VENV)/.developing
	$(BIN)/python -m benchmarks.trino

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Tieout needs Python 3.11 or later.")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Tieout into $(VENV) ..."
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.developing: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Tieout and its test tools into $(VENV) ..."
	@$(INSTALL) --editable ".[dev]"
	@touch $@ $(VENV)/.installed
