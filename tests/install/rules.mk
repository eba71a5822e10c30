# SPDX-License-Identifier: GPL-2.0-or-later
# Installation, tried in fresh Debian systems. Included by tests/tests.mk.

.PHONY: check-install
check-install:
	@$(NEED) test chroot
	@$(MAKE) deb
	@tests/install/run \
		$(call suites,$(wildcard tests/install/*.bats))
