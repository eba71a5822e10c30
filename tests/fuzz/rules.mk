# SPDX-License-Identifier: GPL-2.0-or-later
# Each tests/fuzz/NAME.c is a target; driver/fuzz.h says how to write one.

FUZZ_TARGETS := $(wildcard tests/fuzz/*.c)
FUZZ_SECONDS ?= 60
CHECK_SUITES += $(FUZZ_TARGETS)

$(ASAN)/tests/fuzz/%: $(ASAN)/obj/tests/fuzz/%.o \
		$(call sanitized,$(wildcard tests/fuzz/driver/*.c)) \
		$(ASAN)/libtools.a
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(SANITIZE) -o $@ $^ $(TEST_LIBS) -lcmocka

# `make check` gives each target a fixed number of inputs from seed 1. This
# gives each FUZZ_SECONDS, from FUZZ_SEED or else from a new seed.
.PHONY: fuzz
fuzz:
	@$(NEED) build test
	@$(MAKE) -s $(PARALLEL) $(call suites,$(FUZZ_TARGETS))
	@FUZZ_SECONDS=$(FUZZ_SECONDS) FUZZ_SEED=$${FUZZ_SEED:-$$(date +%s)} \
		TEST_DEADLINE=$$(($(FUZZ_SECONDS) + 600)) \
		tests/run $(call suites,$(FUZZ_TARGETS))
