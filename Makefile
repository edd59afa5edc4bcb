PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install clean

# Trains chess for a minute from zero weights, and plays the result against pawn 1, knight 3, ...
demo: .venv/installed
	@run=runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/selfplay train chess --minutes 1 --out $$run && echo && \
	$(BIN)/selfplay match $$run/model.json chess/textbook

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --dist loadfile

install: .venv/installed

clean:
	rm -rf .venv .mypy_cache .ruff_cache .pytest_cache .import_linter_cache dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "selfplay needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Installing selfplay into .venv (once)"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	@echo "Installing selfplay and its test tools into .venv (once)"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	@touch $@ .venv/installed
