# The same suites on other hosts. Each target fetches what it needs into $(BUILD), once.

.PHONY: test-newest test-neon

# The release library in the newest SQLite on conda-forge. Needs micromamba, unless NEWEST_SQLITE names a prefix
# that holds one.
NEWEST_SQLITE ?= $(BUILD)/newest-sqlite

$(NEWEST_SQLITE)/include/sqlite3.h:
	micromamba create --yes --quiet --prefix $(abspath $(NEWEST_SQLITE)) --override-channels -c conda-forge libsqlite

test-newest: $(LIBRARY) $(NEWEST_SQLITE)/include/sqlite3.h
	$(Q)$(MAKE) test-suites TEST_PROGRAM=$(BUILD)/run-tests-newest \
	  TEST_LIBS="-L$(NEWEST_SQLITE)/lib -Wl,-rpath,$(abspath $(NEWEST_SQLITE))/lib -lsqlite3 $$(pkg-config --libs check)"

# A checked build in Debian's arm64 SQLite, under emulation. Needs gcc-aarch64-linux-gnu and qemu-user. apt gets
# package lists of its own, so this changes nothing on the system and needs no root.
ARM64_ROOT ?= $(BUILD)/arm64-root
ARM64_LIBS = $(abspath $(ARM64_ROOT))/usr/lib/aarch64-linux-gnu
ARM64_APT = apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=$$(id -un) \
  -o Dir::State::Lists=$$PWD/lists -o Dir::Cache=$$PWD/cache -o Dir::State::status=/dev/null
# The examples run in the host's sqlite3 shell, which cannot load an arm64 library. Costs are counted in work,
# which no kernel changes.
NEON_TESTS ?= tests/search/test_exact.c \
  $(filter-out %/test_examples.c %/test_costs.c,$(wildcard tests/core/test_*.c tests/analysis/test_*.c))
# These are slow under emulation, and reach no kernel that the others miss. NEON_SKIPPED= runs them too.
NEON_SKIPPED ?= scores_are_right_when_the_values_outgrow_the_cache the_top_rows_are_the_start_of_all_rows \
  scores_behave_as_a_plain_table propagation_finds_nearly_every_neighbour the_seed_alone_decides_the_result \
  recall_on_uniform_rows_matches_the_paper

$(ARM64_ROOT)/unpacked:
	mkdir -p $(@D)/lists/partial $(@D)/cache
	cd $(@D) && $(ARM64_APT) update && $(ARM64_APT) download libsqlite3-0 libsqlite3-dev check libsubunit0 libsubunit-dev
	for package in $(@D)/*.deb; do dpkg -x $$package $(@D) || exit; done
	touch $@

test-neon: $(ARM64_ROOT)/unpacked
	$(Q)$(MAKE) test-suites TESTS="$(NEON_TESTS)" CK_EXCLUDE_TAGS="$(NEON_SKIPPED)" CK_TIMEOUT_MULTIPLIER=3 \
	  BUILD=$(BUILD)/arm64 LIBRARY=$(BUILD)/arm64/auraknn.so \
	  CC=aarch64-linux-gnu-gcc CFLAGS="$(CHECKED_FLAGS)" CPPFLAGS="-isystem $(ARM64_ROOT)/usr/include" \
	  TEST_LIBS="-L$(ARM64_LIBS) -lsqlite3 -lcheck_pic -lsubunit" \
	  TEST_LAUNCHER="qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(ARM64_LIBS)"
