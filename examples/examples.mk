# Debian's python3-pandas and python3-matplotlib belong to this interpreter.
EXAMPLE_PYTHON ?= /usr/bin/python3
EXAMPLE_PACKAGE := $(BUILD)/example/auraknn

.PHONY: demo test-python-example

demo: deps $(LIBRARY)
	$(call STEP,RUN examples/demo.sql) sed 's|^\.load \./auraknn$$|.load $(abspath $(LIBRARY))|' examples/demo.sql | sqlite3 -bail

test-python-example: $(LIBRARY)
	@mkdir -p $(EXAMPLE_PACKAGE)
	cp ext/bindings/python/auraknn/*.py $(EXAMPLE_PACKAGE)
	cp $(LIBRARY) $(EXAMPLE_PACKAGE)/auraknn.$(SUFFIX)
	PYTHONPATH=$(BUILD)/example:examples $(EXAMPLE_PYTHON) -B tests/analysis/python_example.py $(BUILD)/example/penguins.png
