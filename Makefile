# On Windows, run make from a POSIX shell such as Git Bash.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
INSTALLED := .venv/.installed

# The demo and the tests never use a real key or endpoint.
unexport $(filter ANTHROPIC_% OPENAI_%,$(.VARIABLES))

.PHONY: demo test test-fast test-slow test-install lint install
.PHONY: bench bench-suites bench-diagnosis bench-mending bench-scale bench-spark bench-web bench-baseline

demo: install
	$(BIN)/secondsource demo

PYTEST = $(BIN)/pytest --numprocesses 2 --dist loadfile

test: install
	$(PYTEST)

# The fast tier needs no large model, database server or browser. The slow one is the rest.
test-fast test-slow: test-%: install
	$(PYTEST) --tier $*

test-install: install
	$(BIN)/pytest tests/install/check_installs.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Hours in all. SUITES is a folder of outside suites: reports/NAME/*.md and */NAME.jsonl. See docs/benchmarks.md.
SUITES ?=
LIMIT ?= 200
PAGES ?= 10000 100000
ROWS ?= 1000000 10000000
CASES ?= 100
BASELINE ?=
REPORTS = $(if $(SUITES),$(wildcard $(SUITES)/reports/*/))
LABELLED = $(if $(SUITES),$(wildcard $(SUITES)/*/*.jsonl))
QUERIED = $(sort $(dir $(wildcard $(addsuffix *.queries.json,$(REPORTS)))))
EVAL = $(BIN)/secondsource eval run --engine local --json --limit $(LIMIT)
SCRIPT = $(BIN)/python -m secondsource.evals.benchmarks
# A benchmark that misses its target does not hide the others' figures.
each = failed=0; for each in $(1); do $(2) || failed=1; done; exit $$failed

bench: install
	$(if $(SUITES),$(if $(REPORTS)$(LABELLED),,$(error There is no suite in $(SUITES))),\
		@echo "SUITES is not set, so the figures on outside suites are left out." >&2)
	$(MAKE) --keep-going bench-suites bench-diagnosis bench-mending bench-scale bench-web $(if $(BASELINE),bench-baseline)

bench-suites: install
	$(call each,evals/bundled $(REPORTS) $(LABELLED),$(EVAL) $$each)

bench-diagnosis: install
	$(call each,$(QUERIED),$(SCRIPT).table_diagnosis $$each)

bench-mending: install
	$(if $(REPORTS),$(SCRIPT).mending $(REPORTS))

bench-scale: install
	$(call each,"batch_scale $(CASES)" "brain_scale $(PAGES)" "table_scale $(ROWS)" \
		source_speed mcp_overhead inbox_scale long_document start_up input_scale wide_schema,$(SCRIPT).$$each)

# Spark is large and needs Java, so nothing else installs it.
bench-spark: install
	$(BIN)/pip install -c constraints.txt "pyspark[connect]>=4.0"
	$(SCRIPT).spark_scale

bench-web: install
	PYTHONPATH=tests $(BIN)/python -m testweb.benchmark

bench-baseline:
	$(SUITES)/score --limit $(LIMIT) --command "$(BASELINE)" $(basename $(notdir $(REPORTS:/=) $(LABELLED)))

install: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py constraints.txt
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"secondsource needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	@# As pip does for a wheel. Where Python may not write bytecode, each run would compile it again.
	@$(BIN)/python -m compileall -q agent evals graphstore prompts schemas secondsource tools
	@touch $@
