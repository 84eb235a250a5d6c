# Every target sets up what it needs, in .venv, from Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OUT ?= reports/latest
FLAGS = $(if $(CLUSTER),--cluster $(CLUSTER)) $(if $(CONTEXT),--context '$(CONTEXT)') \
	$(if $(OPERATOR),--operator '$(OPERATOR)')

.PHONY: conformance training scale test test-fast lint demo mutants regressions parity bench allure generate

conformance: $(VENV)/.runtime
	$(BIN)/conformance run $(strip $(FLAGS) --out '$(OUT)' $(ARGS))

scale: $(VENV)/.runtime
	$(BIN)/conformance run --suite scale $(strip $(FLAGS) --out '$(OUT)' $(ARGS))

training: $(VENV)/.runtime
	$(BIN)/conformance run --suite training $(strip $(if $(CONTEXT),,--nodes 3) $(FLAGS) --out '$(OUT)' $(ARGS))

test: $(VENV)/.dev
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

test-fast: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist worksteal -m 'not (cluster or kind)' $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/conformance lint cases fixtures/as-written fixtures/dialects fixtures/operators fixtures/baselines

demo mutants regressions parity bench generate: $(VENV)/.runtime
	$(BIN)/python -m tools.$@ $(strip $(FLAGS) $(ARGS))

allure:
	rm -rf '$(OUT)/allure-report'
	npx --yes allure@3 awesome '$(OUT)/allure-results' --single-file --output '$(OUT)/allure-report'

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed; set PYTHON=")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.runtime
