# `make test` links every tests/*/test_*.c into one program and runs it against the built extension.
#   make test TESTS=tests/search/test_stream.c     some files
#   make test CK_RUN_CASE=name_of_a_test           one test
# A tests/*/*.mk file may append targets to TEST_EXTRAS; they run first, unless TESTS is given.

TESTS ?= $(sort $(wildcard tests/*/test_*.c))
# Any other C file beside a test is shared by the tests of its directory.
TEST_HELPERS = $(filter-out $(wildcard tests/*/test_*.c),$(wildcard $(addsuffix *.c,$(sort tests/support/ $(dir $(TESTS))))))
TEST_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(TESTS) $(TEST_HELPERS))
TEST_FLAGS = $(LANGUAGE) $(WARNINGS) -Itests -Iext -pthread $(CPPFLAGS) $(CFLAGS) -O1
TEST_LIBS ?= $(shell pkg-config --libs check sqlite3)
TEST_PROGRAM := $(BUILD)/run-tests
CHECKED := -DAURAKNN_CHECKED
SANITIZE := $(CHECKED) -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: test test-suites test-sanitize $(TEST_PROGRAM)

test: $(LIBRARY)
	@$(if $(filter file,$(origin TESTS)),$(MAKE) --no-print-directory all $(TEST_EXTRAS))
	@$(MAKE) --no-print-directory test-suites BUILD=$(BUILD)/checked LIBRARY=$(BUILD)/checked/auraknn.$(SUFFIX) CFLAGS="-O2 -g $(CHECKED)"

test-suites: $(LIBRARY) $(TEST_PROGRAM)
	AURAKNN_LIBRARY=$(abspath $(LIBRARY)) $(TEST_LAUNCHER) $(TEST_PROGRAM)

test-sanitize:
	$(MAKE) test-suites BUILD=$(BUILD)/sanitize LIBRARY=$(BUILD)/sanitize/auraknn.$(SUFFIX) CFLAGS="$(SANITIZE)"

# Linked on every run, since TESTS may differ from the last.
$(TEST_PROGRAM): $(TEST_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TEST_LIBS) -pthread -lm

$(TEST_OBJECTS): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) -MMD -MP -c -o $@ $<

-include $(TEST_OBJECTS:.o=.d)
