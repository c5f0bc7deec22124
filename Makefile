PYTHON ?= python3
VENV ?= .venv
LOWEST ?= $(VENV)/lowest
PIP_INSTALL = -m pip install --quiet --disable-pip-version-check
INSTALL = $(VENV)/bin/python $(PIP_INSTALL) --constraint constraints.txt

# Prints every requirement of pyproject.toml, extras included, pinned to its lower bound.
define PRINT_LOWEST
import tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
for line in sum(project["optional-dependencies"].values(), project["dependencies"]):
    if not line.startswith("followlab["):
        assert ">=" in line, f"{line} has no lower bound"
        print(line.replace(">=", "=="))
endef
export PRINT_LOWEST

.PHONY: run test test-all test-lowest lint

run: $(VENV)/.installed
	$(VENV)/bin/kedro run

test: $(VENV)/.installed-dev
	$(VENV)/bin/pytest -m "not slow"

test-all: $(VENV)/.installed-dev
	$(VENV)/bin/pytest

test-lowest: $(LOWEST)/.installed-lowest
	$(LOWEST)/bin/pytest

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy src
	$(VENV)/bin/lint-imports --no-cache

$(VENV)/bin/python $(LOWEST)/bin/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("followlab needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@:/bin/python=)

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/bin/python
	@echo "Installing followlab in $(VENV); the first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(VENV)/bin/python
	@echo "Installing followlab and its test tools in $(VENV); the first time takes a few minutes."
	$(INSTALL) --editable ".[dev]"
	@touch $@ $(VENV)/.installed

$(LOWEST)/.installed-lowest: pyproject.toml | $(LOWEST)/bin/python
	@echo "Installing the oldest supported libraries in $(LOWEST); the first time takes a few minutes."
	$(LOWEST)/bin/python -c "$$PRINT_LOWEST" > $(LOWEST)/requirements.txt
	$(LOWEST)/bin/python $(PIP_INSTALL) --requirement $(LOWEST)/requirements.txt --editable .
	$(LOWEST)/bin/python -m pip check
	@touch $@
