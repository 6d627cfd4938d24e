# Each target sets up what it needs in .venv, with the tested versions of the dependencies.
PYTHON ?= python3
GAME ?= connect4
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: train play compare test lint bench-setup

train play compare: .venv/installed
	$(BIN)/azero $@ $(GAME) $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	# The import check sees the package as it is installed, with games/ and train/ inside it.
	rm -rf build/layers && mkdir -p build/layers
	cp -R azero build/layers && cp -R games train build/layers/azero
	cp pyproject.toml build/layers
	cd build/layers && PYTHONPATH=. ../../$(BIN)/lint-imports --no-cache

bench-setup: .venv/installed-bench

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) ".[$*]"
	touch $@ .venv/installed
