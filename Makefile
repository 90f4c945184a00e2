PYTHON ?= python3
BIN := .venv/bin
WITH_TOOLS := '.[dev,catboost]'
# uv installs in seconds. Where it cannot, as behind a mirror that only pip knows, pip does.
install = $(BIN)/uv pip install -q -p $(BIN)/python -c constraints.txt -e $(1) \
	|| $(BIN)/pip install -q -c constraints.txt -e $(1)

# Without bytecode, each of the tests' many processes would compile pandas afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint wheel-check install servers

demo: install
	mkdir -p demo
	$(BIN)/python -m roadrisk.sample demo/crashes.csv
	cd demo && ROADRISK_DB=roadrisk.db ../$(BIN)/roadrisk run crashes.csv --id crash_id \
		--text narrative --time occurred_at --label severity --classes minor,moderate,severe \
		--ignore duration_minutes --model builtin --out .
	@echo "Open demo/report.html. To go on: . $(BIN)/activate && cd demo"

test: .venv/dev-installed servers
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/dev-installed
	scripts/check-wheel.sh $(PYTHON)

install: .venv/installed

servers:
	scripts/install-programs.sh postgres redis chromium

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"roadrisk needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(call install,.)
	scripts/install-programs.sh openmp
	touch $@

.venv/dev-installed: .venv/installed
	$(call install,$(WITH_TOOLS))
	touch $@
