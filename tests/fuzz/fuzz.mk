# libFuzzer targets, under ASan and UBSan. They need clang.
#   make fuzz FUZZ_SECONDS=600   each target for that long, keeping what it learns under $(BUILD)/fuzz
#   make fuzz-query              one target
#   make test-fuzz               a fixed number of runs from a fixed seed

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_LIMIT = -max_total_time=$(FUZZ_SECONDS)
FUZZERS := options query format
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzz test-fuzz fuzzers $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

test-fuzz:
	rm -rf $(FUZZ_BUILD)/short
	$(MAKE) fuzz FUZZ_LIMIT='-seed=1 -runs=2000' FUZZ_CORPUS=$(FUZZ_BUILD)/short

fuzzers:
	$(MAKE) $(FUZZERS:%=$(FUZZ_BUILD)/%-fuzzer) BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) \
	  CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

$(BUILD)/%-fuzzer: tests/fuzz/%.c tests/fuzz/fuzz.c tests/fuzz/fuzz.h $(OBJECTS)
	$(CC) $(EXT_FLAGS) -Itests -fsanitize=fuzzer $(LDFLAGS) -o $@ $(filter-out %.h,$^) -lsqlite3 -lm

# Each line of a target's .seeds file is a first input.
FUZZ_CORPUS ?= $(FUZZ_BUILD)/corpus
$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_CORPUS)/$*
	$(foreach seeds,$(wildcard tests/fuzz/$*.seeds),split -l 1 $(seeds) $(FUZZ_CORPUS)/$*/seed-)
	$(FUZZ_BUILD)/$*-fuzzer $(FUZZ_LIMIT) -timeout=30 -max_len=16384 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
	  -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_CORPUS)/$*
