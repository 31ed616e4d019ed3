PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint binder/requirements.txt

run: .venv/installed
	$(BIN)/spml-explore $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

# Pins what a clean install gives today.
binder/requirements.txt:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/pip install --quiet --editable .
	.venv-pins/bin/pip freeze --exclude-editable > $@
	echo '-e .' >> $@
	rm -r .venv-pins
