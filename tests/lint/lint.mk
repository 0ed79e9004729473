# `make lint` runs every linter; each is also a target of its own.

lint_files = $(wildcard $(foreach top,ext tests examples,$(top)/$1 $(top)/*/$1 $(top)/*/*/$1 $(top)/*/*/*/$1))
TIDY_TARGETS := $(addprefix tidy/,$(call lint_files,*.c))
LINTERS := $(addprefix lint-,format includes python shell gcc clang tidy)

.PHONY: lint $(LINTERS) $(TIDY_TARGETS)
lint: $(LINTERS)

lint-format:
	@clang-format --dry-run --Werror $(call lint_files,*.[ch])

lint-includes:
	@awk -f tests/lint/includes.awk $(SOURCES) $(filter-out ext/bindings/%,$(wildcard ext/*.h ext/*/*.h ext/*/*/*.h))

lint-python:
	flake8 setup.py ext tests examples
	mypy --strict --cache-dir $(BUILD)/mypy setup.py $(filter-out tests/%,$(call lint_files,*.py))

lint-shell:
	shellcheck -x .ci/* $(call lint_files,*.sh)

# Optimised, since some warnings come only from the optimiser.
lint-gcc lint-clang: lint-%:
	$(MAKE) -s CC=$* CFLAGS='-O2 -Werror' BUILD=$(BUILD)/$@ LIBRARY=$(BUILD)/$@/auraknn.$(SUFFIX)

lint-tidy: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%: | $(TEMPLATES)
	@clang-tidy --quiet $* -- $(LANGUAGE) -Iext -Itests -I$(BUILD) -fno-caret-diagnostics
