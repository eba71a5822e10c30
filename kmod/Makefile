# SPDX-License-Identifier: GPL-2.0
# Builds OUT/kchase.ko for the kernel tree KDIR, and leaves the source clean.
# OUT defaults to BUILD/RELEASE.

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= $(CURDIR)/../build

quote = '$(subst ','\'',$(1))'

.PHONY: module
module:
	@sh build-module $(call quote,$(KDIR)) $(call quote,$(BUILD)) \
		$(call quote,$(OUT)) $(MAKE)
