PYTHON ?= python3
BIN := .venv/bin

.PHONY: book pdf lab test bench pins

book: .venv/.book
	$(BIN)/priorlab build

pdf: .venv/.book
	$(BIN)/priorlab build --pdf

# In a container the only user is often root, whom JupyterLab otherwise refuses.
lab: .venv/.book
	$(BIN)/jupyter lab notebooks $(if $(filter 0,$(shell id -u)),--allow-root)

test: .venv/.dev
	sh scripts/install-test-tools.sh $(BIN)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile

bench: .venv/.dev
	sh scripts/install-test-tools.sh $(BIN)
	$(BIN)/python benchmarks/run.py $(ONLY)

# Needs uv. The pins hold for every system and for Python 3.11 and later.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
	--no-emit-package pip
pins:
	echo "-e ." | $(COMPILE) - --output-file requirements.txt
	$(COMPILE) requirements.txt --group test --group bench --output-file requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.book: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/.dev: requirements-dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@ .venv/.book
