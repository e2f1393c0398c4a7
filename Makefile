PYTHON ?= python3
BIN := .venv/bin
READERS := .venv-readers/bin
# Only the browser's type check and accessibility tests need Node.
NODE_TOOLS := $(if $(shell command -v npm),node_modules/.installed)
# python-ldap is compiled. Without its headers, the LDAP tests are skipped.
LDAP_EXTRA := $(shell test -f /usr/include/ldap.h -a -d /usr/include/sasl && echo ,ldap)

.PHONY: demo serve install station test test-postgres check format

demo: install
	$(BIN)/platemark demo $(ARGS)

serve: install
	$(BIN)/platemark serve $(ARGS)

install: .venv/.installed

station: .venv/.dev-installed
	$(BIN)/python -m platemark_station.wheel dist

test: .venv/.dev-installed .venv-readers/.installed $(NODE_TOOLS)
	PLATEMARK_READERS_PYTHON=$(abspath $(READERS))/python OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-postgres: .venv/.dev-installed
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.on_postgres -m api -n auto --maxprocesses 4 --dist worksteal $(ARGS)

check: .venv/.dev-installed node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m annotation.locale
	PATH=$(abspath $(BIN)):$$PATH npm run --silent check

format: .venv/.dev-installed node_modules/.installed
	$(BIN)/ruff check --fix --exit-zero
	$(BIN)/ruff format
	npm run --silent format

.venv/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	touch $@

.venv/.dev-installed: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[dev$(LDAP_EXTRA)]'
	touch $@

.venv-readers/.installed: tests/readers-requirements.txt
	$(PYTHON) -m venv .venv-readers
	$(READERS)/pip install --quiet --requirement $<
	touch $@

node_modules/.installed: package.json
	npm install --silent
	touch $@
