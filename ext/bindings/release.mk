# Installing the library, and the release archive.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PYTHON ?= python3

INSTALLED = $(DESTDIR)$(LIBDIR)/auraknn.$(SUFFIX)
AMALGAMATION = $(BUILD)/amalgamation/auraknn.c
VERSION = $(shell sed -n 's/.*define AURAKNN_VERSION "\(.*\)"/\1/p' ext/auraknn.h)
RELEASE = auraknn-$(VERSION)-$(shell $(CC) -dumpmachine)

.PHONY: install uninstall amalgamation dist
install: $(LIBRARY)
	mkdir -p "$(DESTDIR)$(LIBDIR)"
	install -m 755 $< "$(INSTALLED)"

uninstall:
	rm -f "$(INSTALLED)"

amalgamation: $(AMALGAMATION)
$(AMALGAMATION): $(SOURCES) $(TEMPLATES) $(wildcard ext/*.h ext/*/*.h ext/*/*/*.h ext/bindings/c/*.*)
	@mkdir -p $(@D)
	$(PYTHON) ext/bindings/c/amalgamate.py ext:$(BUILD) $(SOURCES) > $@

dist: $(LIBRARY) $(AMALGAMATION)
	mkdir -p $(BUILD)/$(RELEASE)
	cp $(LIBRARY) $(BUILD)/$(RELEASE)/auraknn.$(SUFFIX)
	cp $(AMALGAMATION) ext/auraknn.h LICENSE docs/install.md $(BUILD)/$(RELEASE)
	tar -czf $(BUILD)/$(RELEASE).tar.gz -C $(BUILD) $(RELEASE)
	rm -r $(BUILD)/$(RELEASE)
