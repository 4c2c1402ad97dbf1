PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run demo test test-agents lint

# Options go in ARGS: make run ARGS="--port 8080"
run: .venv/.run
	@exec $(BIN)/memory-app serve $(ARGS)

demo: .venv/.run
	@exec $(BIN)/memory-app serve --demo $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-agents: .venv/.test
	tests/agents/install.sh
	tests/agents/offline.sh $(BIN)/pytest -m agents $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# pip, not python: a venv that failed halfway already has a python.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Team Memory needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a minute or two."
	$(INSTALL) -e .
	@touch $@

.venv/.test .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e ".[$*]"
	@touch $@ .venv/.run
