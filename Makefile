PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint index

run: .venv/ready
	$(BIN)/tutor

test: .venv/ready-for-tests
	$(BIN)/python -m pytest -q

lint: .venv/ready-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

index: .venv/ready
	$(BIN)/python -m tutor.training.scorers $(MATERIAL)

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("The tutor needs Python 3.11 or newer: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/ready-for-tests: .venv/ready
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev]'
	touch $@
