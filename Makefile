PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# On Linux, PyPI's torch is a CUDA build of several gigabytes. `make install-models TORCH_INDEX=` takes that one.
ifeq ($(shell uname),Linux)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
endif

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

$(BIN)/pip: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml package-lock.json .python-version | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@

# A torch already there is kept.
.venv/installed-models: pyproject.toml | .venv/installed
ifneq ($(TORCH_INDEX),)
	$(BIN)/pip show --quiet torch 2>/dev/null || $(BIN)/pip install --quiet torch --index-url '$(TORCH_INDEX)'
endif
	$(BIN)/pip install --quiet --editable '.[models]'
	@touch $@
