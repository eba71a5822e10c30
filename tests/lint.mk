# SPDX-License-Identifier: GPL-2.0-or-later
# The static checks. Included by the top Makefile. Each check of each file
# leaves a stamp, so a second run looks only at what has changed.

LINT := $(BUILD)/lint
LINT_KERNELS := 6.1 6.12

.PHONY: lint lint-files lint-layers
lint:
	@$(NEED) build guest lint
	@linux=$$(. tests/lib/cache.bash && kernel_source) && \
	$(MAKE) -k -s $(PARALLEL) -Otarget lint-files LINUX="$$linux"
	@echo "lint: clean"

ifdef LINUX
FILES ?= $(shell find .ci ctl debian include kmod tests Documentation -type f \
	2>/dev/null)
C_FILES := $(filter %.c %.h,$(FILES))
# run_by(PATTERN): the scripts whose first line names such a program.
run_by = $(shell LC_ALL=C awk '/^#!.*[\/ ]$(1)$$/ { print FILENAME } \
	{ nextfile }' $(FILES))
SHELL_FILES := $(sort $(filter %.sh %.bash %.bats,$(FILES)) \
	$(call run_by,(ba)?sh))
PYTHON_FILES := $(filter %.py,$(FILES)) $(call run_by,python3)

# Kernel code is what has a Kbuild beside it; kmod/portable/ is both kinds.
KERNEL_CODE := kmod/% include/uapi/% \
	$(addsuffix %,$(dir $(shell find tests -name Kbuild)))
USER_SOURCES := $(filter %.c,$(filter-out $(KERNEL_CODE),$(C_FILES)) \
	$(filter kmod/portable/%,$(C_FILES)))

lint-files: $(C_FILES:%=$(LINT)/%.style) $(USER_SOURCES:%=$(LINT)/%.tidy) \
	$(patsubst %,$(LINT)/%checkpatch,$(sort $(dir $(C_FILES)))) \
	$(SHELL_FILES:%=$(LINT)/%.shell) $(PYTHON_FILES:%=$(LINT)/%.python) \
	$(if $(filter ctl/%,$(C_FILES)),lint-layers) \
	$(if $(filter kmod/% include/%,$(FILES)),$(LINT_KERNELS:%=lint-module-%))

lint-layers:
	@tests/lib/check-layers

# clang-format has the last word on layout, and these three disagree with it.
CHECKPATCH_IGNORE := LEADING_SPACE,CODE_INDENT,SUSPECT_CODE_INDENT
# Macros for a table's rows, for loops, functions or assembly take no parentheses.
$(patsubst %,$(LINT)/%/checkpatch,kmod/portable kmod/workloads \
		ctl/chaselab/results ctl/chaselab/compare/analysis): \
	CHECKPATCH_IGNORE := $(CHECKPATCH_IGNORE),COMPLEX_MACRO

# In user space: advice to use what only the kernel has;
USER_IGNORE := PREFER_DEFINED_ATTRIBUTE_MACRO PREFER_KERNEL_TYPES STRCPY \
	STRNCPY STRLCPY SSCANF_TO_KSTRTO ARRAY_SIZE PREFER_FALLTHROUGH ENOSYS \
	CONST_STRUCT
# rules for log messages, which help texts and templates are not;
USER_IGNORE += SPLIT_STRING EMBEDDED_FUNCTION_NAME
# and what interfaces demand: a volatile for a signal handler, a typedef for
# g_autoptr(), a char *argv[], S_IWUSR for stat(), an extern for the linker.
USER_IGNORE += VOLATILE NEW_TYPEDEFS STATIC_CONST_CHAR_ARRAY SYMBOLIC_PERMS \
	AVOID_EXTERNS
# A ?: in a g_autofree's initialiser is misread; clang-format sees to spaces.
USER_IGNORE += SPACING
# A macro that expands a table's rows ends in ; and uses only some columns.
USER_IGNORE += TRAILING_SEMICOLON MACRO_ARG_UNUSED

$(LINT)/%.style: % .clang-format
	@mkdir -p $(@D)
	@clang-format --dry-run -Werror $<
	@touch $@

# checkpatch is slow to start, so it takes a directory's changed files at once.
.SECONDEXPANSION:
$(LINT)/%/checkpatch: $$(wildcard %/*.[ch])
	@mkdir -p $(@D)
	@$(LINUX)/scripts/checkpatch.pl --no-tree --terse --no-summary \
		--show-types --typedefsfile tests/lib/typedefs.txt \
		--ignore $(CHECKPATCH_IGNORE) \
		$(if $(filter $(KERNEL_CODE),$<),,$(USER_IGNORE:%=--ignore %)) \
		--file $?
	@touch $@

# How far the analyser follows a function's paths. Its own default, 225000,
# takes four times as long.
TIDY_NODES ?= 25000

$(LINT)/%.tidy: % .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(TOOL_FLAGS) $(TEST_CFLAGS) -O2 -Werror -MMD -MP -MT $@ \
		-MF $@.d -S -o /dev/null $<
	@clang-tidy --quiet $< -- $(TOOL_FLAGS) $(TEST_CFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) 2>/dev/null
	@touch $@

$(LINT)/%.shell: %
	@mkdir -p $(@D)
	@shellcheck --external-sources --format=gcc $<
	@touch $@

$(LINT)/%.python: %
	@mkdir -p $(@D)
	@flake8 --max-line-length=100 $<
	@touch $@

# kbuild has no switch that makes every tool's warnings fatal, so anything that
# a silent build prints is a failure.
lint-module-%: chasectl chaselab
	@kdir=$$($(BUILD)/chaselab kernel --no-module $*) && \
	out=$(abspath $(LINT))/module-$* && \
	if ! log=$$($(MAKE) -s -C kmod KDIR="$$kdir" OUT="$$out" W=1 C=1 \
		CONFIG_DEBUG_INFO_BTF_MODULES= 2>&1) || [ -n "$$log" ]; then \
		echo "module, for Linux $*: $$log"; rm -rf "$$out"; exit 1; \
	fi

-include $(shell find $(LINT) -name '*.tidy.d' 2>/dev/null)
endif
