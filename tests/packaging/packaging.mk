# Tests of each way to install, and of other platforms. They need the packages that .ci/run installs.

PACKAGING_TESTS := $(addprefix test-,install dist python node portability windows)

.PHONY: test-packaging $(PACKAGING_TESTS)
test-packaging: $(PACKAGING_TESTS)
$(PACKAGING_TESTS): test-%: $(LIBRARY)
	@BUILD='$(BUILD)' LIBRARY='$(LIBRARY)' bash tests/packaging/$*.sh

test-portability: | $(BUILD)/old-sqlite/bin/sqlite3
$(BUILD)/old-sqlite/bin/sqlite3:
	micromamba create -qy -p $(abspath $(BUILD))/old-sqlite -c conda-forge sqlite=3.39.4

test-windows: | $(BUILD)/windows-sqlite/Library/bin/sqlite3.exe
$(BUILD)/windows-sqlite/Library/bin/sqlite3.exe:
	micromamba create -qy -p $(abspath $(BUILD))/windows-sqlite -c conda-forge --platform win-64 sqlite
