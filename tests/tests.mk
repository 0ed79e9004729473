# `make test` links every tests/*/test_*.c into one program and runs it against a checked build of the
# extension, whose assertions are on. It also builds the release library, which `make test-newest` tests.
#   make test TESTS=tests/search/test_stream.c     some files
#   make test CK_RUN_CASE=name_of_a_test           one test
#   make test CK_EXCLUDE_TAGS='a_test another'     all but these
# A tests/*/*.mk file may append targets to TEST_EXTRAS; they run first, unless TESTS is given.

TESTS ?= $(sort $(wildcard tests/*/test_*.c))
# Any other C file beside a test is shared by the tests of its directory.
TEST_HELPERS = $(filter-out $(wildcard tests/*/test_*.c),$(wildcard $(addsuffix *.c,$(sort tests/support/ $(dir $(TESTS))))))
TEST_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(TESTS) $(TEST_HELPERS))
TEST_FLAGS = $(LANGUAGE) $(WARNINGS) -Itests -Iext -pthread $(CPPFLAGS) $(CFLAGS) -O1
TEST_LIBS ?= $(shell pkg-config --libs check sqlite3)
TEST_PROGRAM := $(BUILD)/run-tests
CHECKED := -DAURAKNN_CHECKED
CHECKED_FLAGS := -O2 -g $(CHECKED)
SANITIZE := $(CHECKED) -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: test test-suites test-sanitize $(TEST_PROGRAM)

test: $(LIBRARY)
	$(if $(and $(TEST_EXTRAS),$(filter file,$(origin TESTS))),$(Q)$(MAKE) $(TEST_EXTRAS))
	$(Q)$(MAKE) test-suites BUILD=$(BUILD)/checked LIBRARY=$(BUILD)/checked/auraknn.$(SUFFIX) CFLAGS="$(CHECKED_FLAGS)"

test-suites: $(LIBRARY) $(TEST_PROGRAM)
	$(call STEP,TEST $(LIBRARY)) AURAKNN_LIBRARY=$(abspath $(LIBRARY)) $(TEST_LAUNCHER) $(TEST_PROGRAM)

test-sanitize:
	$(Q)$(MAKE) test-suites BUILD=$(BUILD)/sanitize LIBRARY=$(BUILD)/sanitize/auraknn.$(SUFFIX) CFLAGS="$(SANITIZE)"

# Linked on every run, since TESTS may differ from the last.
$(TEST_PROGRAM): $(TEST_OBJECTS)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TEST_LIBS) -pthread -lm

$(TEST_OBJECTS): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(call STEP,CC $<) $(CC) $(TEST_FLAGS) -MMD -MP -c -o $@ $<

-include $(TEST_OBJECTS:.o=.d)
