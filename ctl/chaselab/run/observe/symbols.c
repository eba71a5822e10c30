// SPDX-License-Identifier: GPL-2.0-or-later
#include <fnmatch.h>
#include <stdlib.h>

#include "run/observe/symbols.h"
#include "util/lines.h"

/*
 * kallsyms has no sizes. Farther than this from the last symbol is code that
 * it does not list, such as a module loaded since.
 */
#define MAX_FUNCTION_BYTES (64 * 1024)

static void hit_clear(void *data)
{
	struct hit *hit = data;

	g_clear_pointer(&hit->symbol, g_ref_string_release);
}

GArray *hits_new(void)
{
	GArray *hits = g_array_new(false, false, sizeof(struct hit));

	g_array_set_clear_func(hits, hit_clear);
	return hits;
}

static int by_address(const void *a, const void *b)
{
	const struct hit *left = a, *right = b;

	return (left->address > right->address) -
	       (left->address < right->address);
}

/* The first hit at or above @address, or NULL. */
static struct hit *first_from(GArray *hits, u64 address)
{
	unsigned int low = 0, high = hits->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (g_array_index(hits, struct hit, middle).address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < hits->len ? &g_array_index(hits, struct hit, low) : NULL;
}

/* From "T name\t[module]"; NULL for what is not code, and so ends some. */
static char *function_name(char *text)
{
	char *rest = NULL;
	const char *type = strtok_r(text, " \t", &rest);
	const char *name = strtok_r(NULL, " \t", &rest);
	const char *module = strtok_r(NULL, " \t[]", &rest);
	char symbol[LINE_BYTES];

	if (!lines_is_name(name) || !strchr("tTwW", *type) ||
	    !strcmp(name, "_etext") || !strcmp(name, "_einittext"))
		return NULL;
	if (!lines_is_name(module))
		return g_ref_string_new_intern(name);
	g_snprintf(symbol, sizeof(symbol), "%s\t%s", name, module);
	return g_ref_string_new_intern(symbol);
}

/*
 * An arm64 module has "$x" where code starts and "$d" where data does. The
 * first shares its address with a function, and is listed before it.
 */
static bool is_mapping_symbol(const char *text)
{
	return strstr(text, " $");
}

/* Hits with no symbol between them and the hit below share that one's. */
static void fill_in(GArray *hits)
{
	struct hit *all = (struct hit *)hits->data;
	unsigned int i;

	for (i = 1; i < hits->len; i++) {
		if (all[i].start)
			continue;
		all[i].start = all[i - 1].start;
		if (all[i - 1].symbol)
			all[i].symbol = g_ref_string_acquire(all[i - 1].symbol);
	}
	for (i = 0; i < hits->len; i++)
		if (all[i].address - all[i].start >= MAX_FUNCTION_BYTES)
			hit_clear(&all[i]);
}

u64 symbols_resolve(GArray *hits, FILE *kallsyms)
{
	char line[LINE_BYTES];
	u64 count = 0;

	g_array_sort(hits, by_address);
	while (lines_next(kallsyms, line)) {
		char *rest;
		u64 start = strtoull(line, &rest, 16);
		struct hit *hit = first_from(hits, start);

		count += start != 0;
		/* Of aliases, the kernel lists the most telling one first. */
		if (!hit || start <= hit->start ||
		    hit->address - start >= MAX_FUNCTION_BYTES ||
		    is_mapping_symbol(rest))
			continue;
		hit_clear(hit);
		hit->start = start;
		hit->symbol = function_name(rest);
	}
	fill_in(hits);
	return count;
}

struct hit *symbols_find(GArray *hits, u64 address)
{
	struct hit *hit = first_from(hits, address);

	return hit && hit->address == address ? hit : NULL;
}

/* text_matches_any() allocates, and this runs for each sample. */
static bool matches(const char *symbol, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, symbol, 0))
			return true;
	return false;
}

bool symbol_is_slow_path(const char *symbol)
{
	static const char *const patterns[] = {
		/* Queued locks of all kinds, rwsems, and kchase's own locks. */
		"*lock_slowpath*", "rwsem_down_*_slowpath*",
		"kchase_*slowpath*",
		/* What those call while they wait. */
		"pv_wait_*", "kvm_wait*", "*vcpu_is_preempted*", "osq_lock*",
		"*_spin_on_owner*", "rwsem_optimistic_spin*", "__mutex_lock*",
		NULL
	};

	return !strstr(symbol, "unlock") && matches(symbol, patterns);
}

bool symbol_leaves_guest(const char *symbol)
{
	static const char *const patterns[] = {
		"kvm_arch_vcpu_ioctl_run*", "kvm_arm_vcpu_enter_exit*",
		"__kvm_vcpu_run*",	    "*local_irq_enable*",
		"local_daif_restore*",	    NULL
	};

	return matches(symbol, patterns);
}

bool symbol_enables_interrupts(const char *symbol)
{
	static const char *const patterns[] = { "_raw_*_unlock_irq*",
						"*_irq_restore*",
						"*_irq_enable*",
						"*_restore_fl*", NULL };

	return matches(symbol, patterns);
}
