# The fault and memory tests load a second link of the extension, whose calls to libc they can count and fail.

WATCHED_LIBRARY := $(BUILD)/watched/auraknn.$(SUFFIX)
WATCHED_CALLS := malloc calloc realloc posix_memalign free pthread_create

$(WATCHED_LIBRARY): tests/store/watched/allocator.c tests/store/watch.h $(OBJECTS)
	@mkdir -p $(@D)
	$(call STEP,LD $@) $(CC) $(SHARED) $(EXT_FLAGS) -Itests $(LDFLAGS) $(WATCHED_CALLS:%=-Wl,--wrap=%) -o $@ $< $(OBJECTS) -lm

# For the checksum of a manifest that a test writes.
$(TEST_PROGRAM): $(BUILD)/ext/base/hash.o

test-suites: $(if $(filter tests/store/%,$(TESTS)),$(WATCHED_LIBRARY))
test-suites: export AURAKNN_WATCHED_LIBRARY := $(abspath $(WATCHED_LIBRARY))

.PHONY: test-histories test-faults test-threads test-mutants

test-mutants: $(BUILD)/run-tests
	$(Q)TEST_PROGRAM=$< bash tests/store/mutants.sh

# `make test` runs a sample of each of these two.
test-histories:
	$(Q)HISTORIES=$(or $(HISTORIES),100000) $(MAKE) test TESTS=tests/store/test_histories.c

test-faults:
	$(Q)FAULT_STRIDE=1 $(MAKE) test TESTS=tests/store/test_faults.c

# SQLite is not instrumented, so the sanitizer cannot see how it guards the memory that WAL readers share.
test-threads:
	$(Q)TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' $(MAKE) test-suites \
	  TESTS=tests/store/test_threads.c BUILD=$(BUILD)/threads LIBRARY=$(BUILD)/threads/auraknn.$(SUFFIX) \
	  CFLAGS='$(CHECKED) -O1 -g -fsanitize=thread'
