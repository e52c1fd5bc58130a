PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := benchmarks/suite/mnist179-c15x7

.PHONY: demo test lint snippets benchmark

demo: $(VENV)/.product
	$(BIN)/qnnc compress $(DEMO)/teacher.qasm --head $(DEMO)/head.json --data $(DEMO)/train.csv \
		--target fake_almaden -o out --force
	$(BIN)/qnnc evaluate out --data $(DEMO)/test.csv --target fake_almaden

test: $(VENV)/.test
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snippets: $(VENV)/.test
	$(BIN)/pytest -q -n auto tests/snippets.py

benchmark:
	benchmarks/run

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: $(VENV)/.product
	$(BIN)/pip install --quiet --disable-pip-version-check -e ".[$*]"
	touch $@
