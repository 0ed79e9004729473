# `make bench` measures auraknn beside its peers, and `make bench-report` puts the results in the docs.
#   make bench BENCH_ARGS="grid --tables shuttle,letter"     some sections or tables
#   make bench BENCH_ARGS=--help                             the list of sections
# `make bench-against BASELINE=other/auraknn.so` races this build against another. It takes BENCH_ARGS too.
# `make bench-quality` judges default answers beside scikit-learn's, and `make bench-quality-report` publishes that.
#   make bench-quality QUALITY_DATA="a b"                    also the CSV files in those folders
# `make paper` regenerates docs/paper.md. `make test-bench` runs all of these on tiny tables.

# The peers, the cached tables and the results. Checkouts may share it, so nothing compiled goes there.
BENCH_DIR ?= $(BUILD)/bench
BENCH_PEERS ?= $(BENCH_DIR)/peers
BENCH_PYTHON := $(BENCH_PEERS)/bin/python
BENCH_VEC := $(BENCH_DIR)/npm/vec0.so
BENCH_CLIENT := $(BUILD)/bench/client
BENCH_GRAPHLESS := $(BUILD)/bench/graphless/auraknn.$(SUFFIX)
BENCH_SMOKE := $(BENCH_DIR)/smoke
FASHION := /usr/share/datasets/fashion-mnist
R_LIBRARY := /usr/lib/R/site-library
# A forced OpenBLAS core type would keep the peers off this CPU's best kernels.
BENCH_RUN := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BENCH_PYTHON)
BENCH_TOOLS = --library $(LIBRARY) --sqlite-vec $(BENCH_VEC) --client $(BENCH_CLIENT) --graphless $(BENCH_GRAPHLESS)

.PHONY: bench bench-against bench-graphless bench-quality bench-quality-report bench-report paper test-bench

bench test-bench: $(LIBRARY) $(BENCH_CLIENT) bench-graphless | $(BENCH_PYTHON) $(BENCH_VEC) $(FASHION) $(R_LIBRARY)/mlbench
bench-quality test-bench: $(LIBRARY) | $(BENCH_PYTHON) $(R_LIBRARY)/mlbench $(R_LIBRARY)/modeldata

bench:
	$(BENCH_RUN) tests/bench/run.py $(BENCH_TOOLS) --directory $(BENCH_DIR) $(BENCH_ARGS)

bench-report: | $(BENCH_PYTHON)
	$(BENCH_RUN) tests/bench/report.py $(BENCH_DIR)/results.json docs

bench-against: $(LIBRARY) | $(BENCH_PYTHON)
	$(if $(BASELINE),,$(error Name the other build, as in: make bench-against BASELINE=other/auraknn.$(SUFFIX)))
	$(BENCH_RUN) tests/bench/against.py --library $(LIBRARY) --baseline $(BASELINE) --directory $(BENCH_DIR) $(BENCH_ARGS)

bench-quality:
	$(BENCH_RUN) tests/bench/quality.py $(QUALITY_DATA) --library $(LIBRARY) --directory $(BENCH_DIR) $(QUALITY_ARGS)

bench-quality-report: | $(BENCH_PYTHON)
	$(BENCH_RUN) tests/bench/quality_report.py $(BENCH_DIR)/quality.json docs

paper: $(LIBRARY) | $(BENCH_PYTHON)
	$(BENCH_RUN) tests/bench/paper.py --library $(LIBRARY) --directory $(BENCH_DIR) --docs docs $(PAPER_ARGS)

test-bench:
	mkdir -p $(BENCH_SMOKE)/images
	cp docs/performance.md docs/paper.md docs/quality.md $(BENCH_SMOKE)
	$(BENCH_RUN) tests/bench/run.py $(BENCH_TOOLS) --directory $(BENCH_SMOKE) --smoke $(BENCH_ARGS)
	$(BENCH_RUN) tests/bench/report.py $(BENCH_SMOKE)/results.json $(BENCH_SMOKE)
	$(BENCH_RUN) tests/bench/against.py --library $(LIBRARY) --baseline $(BENCH_GRAPHLESS) --directory $(BENCH_SMOKE) --smoke
	$(BENCH_RUN) tests/bench/quality.py --library $(LIBRARY) --directory $(BENCH_SMOKE) --smoke
	$(BENCH_RUN) tests/bench/quality_report.py $(BENCH_SMOKE)/quality.json $(BENCH_SMOKE)
	$(BENCH_RUN) tests/bench/paper.py --library $(LIBRARY) --directory $(BENCH_SMOKE) --docs $(BENCH_SMOKE) --smoke

# The same extension, but for k-means comparing rows with every centre.
bench-graphless:
	$(MAKE) -s BUILD=$(dir $(BENCH_GRAPHLESS))objects LIBRARY=$(BENCH_GRAPHLESS) CPPFLAGS=-DMOST_CLUSTERS_WITHOUT_GRAPH=INT32_MAX

$(BENCH_CLIENT): tests/bench/client.c | deps
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) -O2 $(LDFLAGS) -o $@ $< -lsqlite3

# Python 3.10 is the one version for which conda-forge has both hnswlib and pykdtree.
$(BENCH_PYTHON):
	@echo "Installing the peers from conda-forge into $(BENCH_PEERS)."
	micromamba create -y -p $(abspath $(BENCH_PEERS)) -c conda-forge python=3.10 numpy scipy scikit-learn \
	    faiss-cpu pykdtree hnswlib pynndescent threadpoolctl matplotlib-base

$(BENCH_VEC):
	@echo "Installing sqlite-vec from npm into $(@D)."
	npm install --prefix $(@D) sqlite-vec@0.1.9
	cp $(@D)/node_modules/sqlite-vec-*/vec0.so $@

$(FASHION):
	.ci/apt-install dataset-fashion-mnist

$(R_LIBRARY)/%:
	.ci/apt-install r-cran-$*
