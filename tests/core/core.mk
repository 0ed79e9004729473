# These tests call the core directly, so its objects are linked into the test program.

CORE_OBJECTS := $(filter $(foreach layer,base kernel cmm search,$(BUILD)/ext/$(layer)/%),$(OBJECTS))

$(TEST_PROGRAM): $(if $(filter tests/core/%,$(TESTS)),$(CORE_OBJECTS))
