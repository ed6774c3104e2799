# Needs only Python 3.11 to 3.14 and make.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --frozen

.PHONY: demo ui test lint reference benchmarks

demo: $(UV)
	$(RUN) transit demo

ui: $(UV)
	$(RUN) transit ui

test: $(UV)
	$(RUN) pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) sqlfluff lint dbt_like_sql
	$(RUN) lint-imports --no-cache

reference: $(UV)
	$(RUN) python -m docs.reference

benchmarks: $(UV)
	$(RUN) --group benchmark python -m benchmarks

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
