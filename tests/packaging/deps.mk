.PHONY: deps
deps:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' .ci/deps

# Make brings its makefiles up to date before it starts on any goal, so this precedes every compile, even
# under -j. It does so under -n too, and a dry run must install nothing.
ifneq ($(filter test demo,$(MAKECMDGOALS)),)
  ifeq ($(findstring n,$(MAKE_OPTIONS)),)
    Makefile: | deps
  endif
endif
