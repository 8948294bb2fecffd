PYTHON ?= python3
BIN := .venv/bin
TORCH := torch==2.13.0

.PHONY: demo install install-models test lint

demo: install
	$(BIN)/mathcite ask 'why is |<u,v>|^2 <= <u,u><v,v>?'

install: .venv/installed

install-models: .venv/installed-models

test: .venv/installed-test
	-@$(MAKE) --no-print-directory install-models
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml package-lock.json | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@

# On Linux, PyPI's torch is a CUDA build of several gigabytes, and `+cpu` can only ever match the CPU one.
# It comes from wherever pip is set to look, or else from PyTorch's own index. A torch already there is kept.
.venv/installed-models: pyproject.toml | .venv/installed
ifeq ($(shell uname),Linux)
	$(BIN)/pip show --quiet torch 2>/dev/null \
		|| $(BIN)/pip install --quiet '$(TORCH)+cpu' 2>/dev/null \
		|| $(BIN)/pip install --quiet '$(TORCH)+cpu' --index-url https://download.pytorch.org/whl/cpu
endif
	$(BIN)/pip install --quiet --editable '.[models]'
	@touch $@
