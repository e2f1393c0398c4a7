PYTHON ?= python3
BIN := .venv/bin
READERS := .venv-readers/bin
# Only the browser's type check and accessibility tests need Node.
NODE_TOOLS := $(if $(shell command -v npm),node_modules/.installed)
# python-ldap is compiled. Without its headers, the LDAP tests are skipped.
LDAP_EXTRA := $(shell test -f /usr/include/ldap.h -a -d /usr/include/sasl && echo ,ldap)
INSTALL := install --quiet $(PIP_OPTIONS)
LOCKED := $(INSTALL) --constraint constraints.txt
# One worker more than the cores, because many tests wait for a server or a browser.
PARALLEL := -n $(shell $(PYTHON) -c 'import os; print(min(os.cpu_count() + 1, 4))') --dist worksteal
# The tests start hundreds of processes, and each would compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo serve install tools station test test-postgres test-compose test-oldest test-wheels check format lock

demo: install
	$(BIN)/platemark demo $(ARGS)

serve: install
	$(BIN)/platemark serve $(ARGS)

install: .venv/.installed

tools: .venv/.dev-installed .venv-readers/.installed $(NODE_TOOLS)

station: .venv/.dev-installed
	$(BIN)/python -m platemark_station.wheel dist

test: tools
	PLATEMARK_READERS_PYTHON=$(abspath $(READERS))/python OMP_NUM_THREADS=1 $(BIN)/pytest $(PARALLEL) $(ARGS)

test-postgres: .venv/.dev-installed
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.on_postgres -m api $(PARALLEL) $(ARGS)

# Compose's own check of its files, and the S3 tests on the server that they name. It needs micromamba.
test-compose: .venv/.dev-installed .venv-compose/.installed
	SECRET_KEY=x POSTGRES_PASSWORD=x S3_SECRET=x sh -ec 'for more in "" "-f docker/compose.gpu.yaml"; do \
	  .venv-compose/bin/docker-compose -f docker/compose.yaml $$more config --quiet; done'
	PATH=$(abspath .venv-compose/bin):$$PATH $(BIN)/pytest -m s3 $(ARGS)

# The tests on the oldest release of each dependency that pyproject.toml allows.
test-oldest: tools .venv-oldest/.installed
	PLATEMARK_READERS_PYTHON=$(abspath $(READERS))/python OMP_NUM_THREADS=1 .venv-oldest/bin/pytest $(PARALLEL) $(ARGS)

# Whether every dependency has a wheel, for each Python and system that the manual names.
test-wheels: .venv/.dev-installed
	set -e; export MACOSX_DEPLOYMENT_TARGET=14; for python in 3.11 3.12 3.13 3.14; do \
	  resolve="$(BIN)/uv pip compile --quiet --no-config --only-binary :all: --python-version $$python"; \
	  for system in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin; do \
	    $$resolve --python-platform $$system --constraint constraints.txt pyproject.toml >/dev/null; \
	  done; \
	  sed -n 's/^    "\(.*\)",$$/\1/p' platemark_station/wheel.toml | $$resolve --python-platform windows - >/dev/null; \
	done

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

# It keeps the versions that still fit. `ARGS=--upgrade` takes the newest.
lock:
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --all-extras --group gpu --no-annotate \
	  --custom-compile-command 'make lock' --output-file constraints.txt $(ARGS)

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX_URL),$(BIN)/pip $(LOCKED) --no-deps --index-url $(TORCH_INDEX_URL) torch torchvision)
	$(BIN)/pip $(LOCKED) --editable .
	touch $@

.venv/.dev-installed: .venv/.installed
	$(BIN)/pip $(LOCKED) --editable '.[dev$(LDAP_EXTRA)]'
	touch $@

.venv-oldest/.installed: pyproject.toml | .venv/.dev-installed
	$(BIN)/uv venv --clear --seed --python $(BIN)/python $(@D)
	$(BIN)/uv pip compile $< --quiet --no-config --python $(@D) --resolution lowest-direct --only-binary :all: \
	  --extra masks --output-file $(@D)/oldest.txt
	$(BIN)/uv pip install --quiet --no-config --python $(@D) --constraint $(@D)/oldest.txt --editable '.[dev$(LDAP_EXTRA)]'
	touch $@

.venv-compose/.installed: docker/compose.yaml
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge docker-compose \
	  seaweedfs=$(shell sed -n 's/.*seaweedfs://p' $<)
	touch $@

.venv-readers/.installed: tests/readers-requirements.txt
	$(PYTHON) -m venv .venv-readers
	$(READERS)/pip $(INSTALL) --requirement $<
	touch $@

node_modules/.installed: package.json
	npm install --silent
	touch $@
