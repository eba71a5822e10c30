# SPDX-License-Identifier: GPL-2.0-or-later
# The guest tests on every kernel that we can get. Included by tests/tests.mk.

MATRIX := tests/guest/run $(addprefix tests/matrix/,realtime newest arm64 \
	wide kcsan planted.bats)

.PHONY: check-matrix
check-matrix:
	@$(NEED) build guest test chroot arm64 kernel
	@$(MAKE) -s $(PARALLEL) chasectl chaselab
	@$(PLAIN_TOOLS) tests/run $(call suites,$(MATRIX))
