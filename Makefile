PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# The demo and the tests never use a real key or endpoint.
unexport $(filter ANTHROPIC_%,$(.VARIABLES))

.PHONY: demo test lint install

demo: install
	$(BIN)/secondsource demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"secondsource needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@
