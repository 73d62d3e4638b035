PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest gpu-check wheel models

# The demo's environment has no torch, like a user's.
demo: .venv-demo/installed
	.venv-demo/bin/python examples/demo.py

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror kernel/* tests/kernel/*.c benchmarks/*.c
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

# Trains the bundled models further, and resumes if stopped. docs/model-card.md describes DATA.
RUNS ?= runs
models: $(foreach name,fast accurate best,$(RUNS)/$(name).bundled)

$(RUNS)/%.bundled: $(RUNS)/%/model.json
	$(BIN)/python tools/bundle.py bundled $*=$(<D)
	touch $@

FOLDERS = $(sort $(wildcard $(DATA)/documents/train/*/questions.jsonl))
TRAIN = $(DATA)/squad2-train-rebuilt.json.gz $(DATA)/everyday/everyday-train.jsonl.gz \
	data/everyday-documents-train.json.gz \
	$(sort $(wildcard $(DATA)/varied/*.gz) $(FOLDERS))
DEV = $(addprefix --dev ,$(DATA)/squad2-dev.json.gz $(DATA)/everyday/everyday-dev.jsonl.gz \
	data/everyday-documents-dev.json.gz)
DATED = $(RUNS)/dated-0/questions.jsonl $(RUNS)/dated-1/questions.jsonl
LEARN = $(BIN)/readspan train $(addprefix --train ,$(TRAIN)) $(DEV) $(addprefix --dev ,$(DATED)) \
	--skip-invalid --set threads=1

$(RUNS)/dated-%/questions.jsonl: | .venv/installed
	$(BIN)/python tools/dated_questions.py $(FOLDERS) --held-out 0.12 --seed $* --out $(@D)

$(RUNS)/fast/model.json: $(DATED)
	$(LEARN) tools/recipes/compact.toml --from fast --minutes 60 --out $(@D)

$(RUNS)/accurate/model.json: $(RUNS)/fast.bundled
	$(BIN)/python tools/member.py accurate --out $(RUNS)/wide-before
	$(LEARN) tools/recipes/compact.toml --from $(RUNS)/wide-before --minutes 34 --out $(RUNS)/wide
	$(BIN)/readspan ensemble fast $(RUNS)/wide --method mean $(DEV) --out $(RUNS)/both
	$(BIN)/readspan calibrate $(RUNS)/both $(DEV) --out $(@D)

$(RUNS)/best/model.json: $(RUNS)/fast.bundled
	$(LEARN) tools/recipes/adapter.toml --minutes 90 --out $(@D)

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
		babel hypothesis playwright pytest XlsxWriter python-docx python-pptx reportlab
	touch $@
