PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test wheel models

# The demo's environment has no torch, like a user's.
demo: .venv-demo/installed
	.venv-demo/bin/python examples/demo.py

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

wheel: .venv-demo/installed
	.venv-demo/bin/pip wheel --quiet --no-deps --wheel-dir dist .

# Rebuilds the bundled models: make -j2 models TRAIN=FILE DEV=FILE. A stopped run resumes.
models: runs/fast/model.json runs/accurate/model.json
	$(BIN)/python tools/bundle.py bundled fast=runs/fast accurate=runs/accurate

LEARN = $(BIN)/readspan train --train "$(TRAIN)" --dev "$(DEV)" --out $(@D) --set threads=1

runs/fast-first/model.json: | .venv/installed
	$(LEARN) compact --steps 14774

runs/fast/model.json: runs/fast-first/model.json
	$(LEARN) tools/recipes/fast-continued.toml --from $(<D) --steps 17773

runs/wide-first/model.json: | .venv/installed
	$(LEARN) compact-wide --steps 8759

runs/wide/model.json: runs/wide-first/model.json
	$(LEARN) tools/recipes/wide-continued.toml --from $(<D) --steps 11026

runs/accurate/model.json: runs/fast/model.json runs/wide/model.json
	$(BIN)/readspan ensemble $(^D) --dev "$(DEV)" --out $(@D)

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
