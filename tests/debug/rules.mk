# SPDX-License-Identifier: GPL-2.0-or-later
# The tests on the debug kernel. Included by tests/tests.mk.

RAW_CLIENT_OBJS := $(call objects,$(wildcard tests/debug/client/*.c))
-include $(RAW_CLIENT_OBJS:.o=.d)

$(BUILD)/raw-client: $(RAW_CLIENT_OBJS) \
		$(call objects,$(wildcard kmod/portable/*.c))
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -static -o $@ $^

DEBUG_SUITES := tests/debug/run $(wildcard tests/debug/*.bats)

.PHONY: check-debug
check-debug:
	@$(NEED) build guest test kernel
	@$(MAKE) -s $(PARALLEL) chasectl chaselab $(BUILD)/raw-client
	@tests/lib/build-kernel debug >/dev/null
	@$(PLAIN_TOOLS) tests/run -j 2 $(call suites,$(DEBUG_SUITES))
