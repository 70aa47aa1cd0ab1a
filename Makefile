PYTHON ?= python$(file < .python-version)
BIN := .venv/bin

.PHONY: demo test lint lock

demo: .venv/installed
	$(BIN)/snakemake --cores all results/demo/table4.csv

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

# The lock is complete, and --no-deps keeps out the desktop OpenCV that imaug asks for.
.venv/installed: requirements.lock pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# Resolve pyproject.toml afresh. Run it on Linux.
lock:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev,s3]'
	$(BIN)/pip freeze --all --exclude-editable --exclude pip --exclude opencv-python \
		| sed -E 's/^(nvidia-|cuda-|triton).*/& ; sys_platform == "linux"/' > requirements.lock
	rm -r .venv
