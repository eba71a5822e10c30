# SPDX-License-Identifier: GPL-2.0
# Builds OUT/kchase.ko for the kernel tree KDIR, and leaves the source clean.
# kbuild puts objects beside their sources, so it works on a tree of links.

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= $(CURDIR)/../build
RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	"$(KDIR)/include/generated/utsrelease.h")
OUT ?= $(BUILD)/$(RELEASE)

.PHONY: module
module:
	@test -r "$(KDIR)/include/generated/utsrelease.h" || { \
		echo "$(KDIR) is not a configured kernel tree: install the" \
			"kernel's headers, or set KDIR" >&2; exit 1; }
	@mkdir -p "$(OUT)/src"
	@find "$(OUT)/src" -type l -delete
	@cp -rs "$(CURDIR)" "$$(cd ../include && pwd)" "$(OUT)/src/"
	$(MAKE) -C "$(KDIR)" M="$$(cd "$(OUT)/src/kmod" && pwd)" modules
	@cmp -s "$(OUT)/src/kmod/kchase.ko" "$(OUT)/kchase.ko" || { \
		cp "$(OUT)/src/kmod/kchase.ko" "$(OUT)/kchase.ko.new" && \
		mv "$(OUT)/kchase.ko.new" "$(OUT)/kchase.ko"; }
