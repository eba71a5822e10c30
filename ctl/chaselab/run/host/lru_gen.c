// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/host/attribute.h"
#include "run/host/sysfs.h"
#include "results/warning.h"
#include "util/error.h"

/* The switch; the other bits of the mask only tune what it switches on. */
#define LRU_GEN_CORE 1

static bool check(const struct knob_use *use G_GNUC_UNUSED, GError **error)
{
	if (!sysfs_exists(LRU_GEN_FILE))
		return lab_fail(
			error,
			"this kernel has no multi-generational LRU (CONFIG_LRU_GEN, Linux 6.1)");
	return sysfs_check_writable(LRU_GEN_FILE, error);
}

static bool apply(struct knob_use *use, GError **error)
{
	return attribute_write(use->journal, LRU_GEN_FILE, use->value, error);
}

static bool read_back(const struct knob_use *use, GError **error)
{
	g_autofree char *text = sysfs_read(LRU_GEN_FILE);
	bool all = !strcmp(use->value, "y");
	u64 wanted = 0, now = 0;

	if (!text || !attribute_number(text, &now) ||
	    !attribute_number(use->value, &wanted) ||
	    (now ^ wanted) & LRU_GEN_CORE || (!all && now & ~wanted))
		return lab_fail(error, "%s was set to %s, and reads back as %s",
				LRU_GEN_FILE, use->value,
				text ? text : "nothing");
	if (!all && now != wanted)
		warning_add(
			use->warnings, "lru_gen_bits",
			"lru_gen = %s reads back as %s: this kernel or CPU lacks the other bits",
			use->value, text);
	return true;
}

static void describe(json_object *state)
{
	attribute_describe(state, "lru_gen", LRU_GEN_FILE);
}

const struct knob lru_gen_knob = {
	.names = "^lru_gen$",
	.check = check,
	.apply = apply,
	.read_back = read_back,
	.undo = file_undo,
	.describe = describe,
};
