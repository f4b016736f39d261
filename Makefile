VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin

.PHONY: demo test check setup java pins docs benchmarks

demo: java setup
	./spark-submit.sh jobs/pipeline.py --config conf/demo.toml

test: java setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

check: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) --version 2>/dev/null | grep -qF ' $(VERSION).' || { echo "eyewall needs Python $(VERSION), the latest that TensorFlow is built for: install it, or name it in PYTHON=" >&2; exit 2; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[test]'
	@touch $@

java:
	@./spark-submit.sh --check-java

docs: setup
	$(BIN)/python docs/settings.py > docs/settings.md

benchmarks: java setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[benchmarks]'
	$(BIN)/python -m benchmarks $(ONLY)

pins:
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(VERSION) --extra test --no-header --no-annotate pyproject.toml -o constraints.txt
