# SPDX-License-Identifier: GPL-2.0-or-later
# Each tests/fuzz/NAME.c is a target; driver/fuzz.h says how to write one.

FUZZ_TARGETS := $(wildcard tests/fuzz/*.c)
FUZZ_SECONDS ?= 60
CHECK_SUITES += $(FUZZ_TARGETS)

FUZZ_DRIVER := $(call sanitized,tests/fuzz/driver/libfuzzer.c)
$(FUZZ_DRIVER): COVERAGE :=

$(ASAN)/tests/fuzz/%: $(ASAN)/obj/tests/fuzz/%.o $(FUZZ_DRIVER) \
		$(ASAN)/libtools.a
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CLANG) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(TEST_LIBS) -lcmocka

# `make check` gives each target a fixed number of inputs from seed 1. This
# gives each FUZZ_SECONDS, from FUZZ_SEED or else from a new seed.
.PHONY: fuzz
fuzz:
	@$(NEED) build test sanitize
	@$(MAKE) -s $(PARALLEL) $(call suites,$(FUZZ_TARGETS))
	@FUZZ_SECONDS=$(FUZZ_SECONDS) FUZZ_SEED=$${FUZZ_SEED:-$$(date +%s)} \
		TEST_DEADLINE=$$(($(FUZZ_SECONDS) + 600)) \
		tests/run $(call suites,$(FUZZ_TARGETS))
