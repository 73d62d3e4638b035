PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest gpu-check wheel models

# The demo's environment has no torch, like a user's.
demo: .venv-demo/installed
	.venv-demo/bin/python examples/demo.py

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror kernel/* tests/kernel/*.c
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Answers and reads documents with the lowest version of each dependency that is declared.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest $(WITHOUT_TORCH)
	READSPAN_KERNEL=onnxruntime .venv-lowest/bin/pytest tests/reading/test_reader.py

WITHOUT_TORCH := tests/reading/test_reader.py tests/text tests/datasets/test_sheets.py \
	tests/formats tests/values tests/documents/test_collection.py tests/extraction/test_fields.py \
	tests/server/test_api.py tests/integrations/test_assistants.py

gpu-check: .venv/installed
	$(BIN)/python tools/gpu_check.py

wheel: .venv-demo/installed
	.venv-demo/bin/pip wheel --quiet --no-deps --wheel-dir dist .

# Rebuilds the bundled models, and resumes if stopped. docs/model-card.md has the arguments.
models: runs/fast/model.json runs/accurate/model.json runs/best/model.json
	$(BIN)/python tools/bundle.py bundled fast=runs/fast accurate=runs/accurate best=runs/best

QUESTIONS = $(wildcard $(FOLDERS)/*/questions.jsonl)
LEARN = $(BIN)/readspan train --train "$(TRAIN)" --dev "$(DEV)" --out $(@D) --set threads=1
MIXED = $(LEARN) $(addprefix --train ,$(wildcard $(VARIED)/*.gz) $(QUESTIONS)) --skip-invalid
MORE = $(MIXED) tools/recipes/documents-continued.toml --from $(<D)
MIX = $(BIN)/python tools/interpolate.py --out $(@D) $(^D) --shares
REFIT = $(BIN)/python tools/refit.py $(<D) "$(DEV)" $(QUESTIONS) --matcher runs/matcher --out $(@D)

runs/matcher: | .venv/installed
	mkdir -p $(@D)
	$(BIN)/python tools/train_matcher.py $(QUESTIONS) --out $@

runs/fast-1/model.json: | .venv/installed
	$(LEARN) compact --steps 14774 --set text_version=1

runs/fast-2/model.json: runs/fast-1/model.json
	$(LEARN) tools/recipes/fast-continued.toml --from $(<D) --steps 17773

runs/fast-3/model.json: runs/fast-2/model.json
	$(MIXED) tools/recipes/documents.toml --from $(<D) --steps 8320

runs/fast-3-mixed/model.json: runs/fast-3/model.json runs/fast-2/model.json
	$(MIX) 0.18

runs/fast-4/model.json: runs/fast-3-mixed/model.json
	$(MORE) --steps 5754

runs/fast-4-mixed/model.json: $(foreach run,4 3-mixed 2,runs/fast-$(run)/model.json)
	$(MIX) 0.3 0.05

runs/fast-5/model.json: runs/fast-4-mixed/model.json
	$(MORE) --steps 6419 --set seed=8 --set learning_rate=0.001

runs/fast-5-mixed/model.json: runs/fast-5/model.json runs/fast-4-mixed/model.json
	$(MIX) 0.3

runs/fast/model.json: runs/fast-5-mixed/model.json runs/matcher
	$(REFIT)

runs/wide-1/model.json: | .venv/installed
	$(LEARN) compact-wide --steps 8759 --set text_version=1

runs/wide-2/model.json: runs/wide-1/model.json
	$(LEARN) tools/recipes/wide-continued.toml --from $(<D) --steps 11026

runs/wide-3/model.json: runs/wide-2/model.json
	$(MIXED) tools/recipes/documents.toml --from $(<D) --steps 2400 \
		--set seed=5 --set learning_rate=0.0013

runs/wide-3-mixed/model.json: runs/wide-3/model.json runs/wide-2/model.json
	$(MIX) 0.2

runs/wide-4/model.json: runs/wide-3-mixed/model.json
	$(MORE) --steps 5327 --set seed=7 --set learning_rate=0.0011 --set dropout=0.1

runs/wide-4-mixed/model.json: runs/wide-4/model.json runs/wide-3-mixed/model.json
	$(MIX) 0.3

runs/both/model.json: runs/fast/model.json runs/wide-4-mixed/model.json
	$(BIN)/readspan ensemble $(^D) --method mean --dev "$(DEV)" --out $(@D)

runs/accurate/model.json: runs/both/model.json
	$(REFIT)

runs/adapter-1/model.json: | .venv/installed
	$(MIXED) tools/recipes/best.toml --steps 844

runs/adapter-2/model.json: runs/adapter-1/model.json
	$(MIXED) tools/recipes/best-continued.toml --from $(<D) --steps 3322

runs/best/model.json: runs/adapter-2/model.json runs/fast/model.json
	$(REFIT) --quick runs/fast

.venv-demo/installed: pyproject.toml $(wildcard kernel/*)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml $(wildcard kernel/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/pip install --quiet --editable '.[best,mcp,serve]' \
		$$($(PYTHON) tools/lowest_versions.py best mcp serve) \
		hypothesis playwright pytest python-docx python-pptx reportlab
	touch $@
