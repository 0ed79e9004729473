# `make` builds the extension and nothing else. The README lists the other targets.
# V=1 shows each command in full.

BUILD ?= build
CFLAGS ?= -O3
PLATFORM ?= $(shell uname -s)

ifeq ($(PLATFORM),Darwin)
  SUFFIX := dylib
  SHARED := -dynamiclib
else ifneq ($(filter Windows MINGW% MSYS%,$(PLATFORM)),)
  SUFFIX := dll
  SHARED := -shared -static
  # Its isnan and isfinite macros convert to float in branches that are never taken.
  QUIET := -Wno-float-conversion
else
  SUFFIX := so
  SHARED := -shared
endif
LIBRARY ?= auraknn.$(SUFFIX)

# The one-letter options that make was given.
MAKE_OPTIONS := $(firstword -$(MAKEFLAGS))

# Two prefixes for a recipe's line: $(Q) hides it, and $(call STEP,text) prints the text in its place.
ifneq ($(V),1)
  Q := @
  STEP = @$(if $(findstring s,$(MAKE_OPTIONS)),,echo '$1';)
  MAKEFLAGS += --no-print-directory
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Fused multiply-adds would round differently from one CPU to the next.
LANGUAGE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno
EXT_FLAGS = $(LANGUAGE) $(WARNINGS) $(QUIET) -Iext -I$(BUILD) -fPIC -fvisibility=hidden -pthread $(CPPFLAGS) $(CFLAGS)

SOURCES := $(sort ext/auraknn.c $(filter-out ext/bindings/%,$(wildcard ext/*/*.c ext/*/*/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
TEMPLATES := $(patsubst %.sql,$(BUILD)/%.inc,$(wildcard sql/*.sql))

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(LIBRARY)

$(LIBRARY): $(OBJECTS)
	$(call STEP,LD $@) $(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread -lm

$(BUILD)/ext/%.o: ext/%.c | $(TEMPLATES)
	@mkdir -p $(@D)
	$(call STEP,CC $<) $(CC) $(EXT_FLAGS) -MMD -MP -c -o $@ $<

# Each SQL template becomes a C string literal, less its comments.
.SECONDARY: $(TEMPLATES)
$(BUILD)/sql/%.inc: sql/%.sql
	@mkdir -p $(@D)
	$(Q)sed -e '/^--/d' -e '/^$$/d' -e 's/"/\\"/g' -e 's/.*/"&\\n"/' $< > $@

clean:
	rm -rf $(BUILD) $(LIBRARY)

-include $(OBJECTS:.o=.d)
-include $(wildcard ext/*/*.mk tests/*.mk tests/*/*.mk examples/*.mk)
