// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/facts.h"
#include "util/array.h"
#include "util/text.h"

/* Guests supply some facts, so their number and their size are bounded. */
#define MAX_NAMES  512
#define MAX_VALUES 8
#define MAX_DEPTH  3
#define MAX_CHARS  400

GTree *facts_new(void)
{
	return g_tree_new_full(text_compare, NULL, g_free,
			       (GDestroyNotify)g_ptr_array_unref);
}

static gboolean is_same(const void *value, const void *other)
{
	return !g_strcmp0(value, other);
}

static bool has_value(GTree *facts, const char *name, const char *value)
{
	GPtrArray *values = g_tree_lookup(facts, name);

	return values ? g_ptr_array_find_with_equal_func(values, value, is_same,
							 NULL) :
			!value;
}

/* @raw_value is NULL for unknown. */
static void add_value(GTree *facts, const char *raw_name, const char *raw_value)
{
	g_autofree char *name = text_excerpt(raw_name, MAX_CHARS);
	g_autofree char *value =
		raw_value ? text_excerpt(raw_value, MAX_CHARS) : NULL;
	GPtrArray *values = g_tree_lookup(facts, name);

	if (!values) {
		if (g_tree_nnodes(facts) >= MAX_NAMES)
			return;
		values = g_ptr_array_new_with_free_func(g_free);
		g_tree_insert(facts, g_steal_pointer(&name), values);
	}
	if (values->len < MAX_VALUES &&
	    !g_ptr_array_find_with_equal_func(values, value, is_same, NULL))
		g_ptr_array_add(values, g_steal_pointer(&value));
}

static void add_leaf(GTree *facts, const char *name, json_object *value)
{
	g_autofree char *rounded = NULL;

	/* What a kernel leaves of the RAM changes by some pages each boot. */
	if (g_str_has_suffix(name, ".memory_bytes") &&
	    json_get_u64(value, "", 0))
		rounded = g_strdup_printf(
			"%.1f GiB", json_get_number(value, "") / (1 << 30));
	add_value(facts, name, rounded ?: json_object_get_string(value));
}

static void add_tree(GTree *facts, const char *prefix, json_object *value,
		     unsigned int depth)
{
	if (!value) {
		add_value(facts, prefix, NULL);
		return;
	}
	if (!json_get_object(value, "") || depth == MAX_DEPTH) {
		add_leaf(facts, prefix, value);
		return;
	}
	json_object_object_foreach(value, key, member) {
		g_autofree char *name = g_strconcat(prefix, ".", key, NULL);

		add_tree(facts, name, member, depth + 1);
	}
}

void facts_add(GTree *facts, const char *prefix, json_object *value)
{
	if (value)
		add_tree(facts, prefix, value, 0);
}

void facts_add_text(GTree *facts, const char *name, const char *text)
{
	if (text)
		add_value(facts, name, text);
}

void facts_copy(GTree *facts, GTree *other, const char *name)
{
	const GPtrArray *values = g_tree_lookup(other, name);
	unsigned int i;

	for (i = 0; values && i < values->len; i++)
		add_value(facts, name, values->pdata[i]);
}

void facts_merge(GTree *facts, GTree *other)
{
	const char *name;

	for_each_key(name, other)
		facts_copy(facts, other, name);
}

void facts_pad(GTree *facts, GTree *other, const char *prefix)
{
	const char *name;

	for_each_key(name, other)
		if (g_str_has_prefix(name, prefix) && !facts_count(facts, name))
			add_value(facts, name, NULL);
}

bool facts_agree(GTree *facts, GTree *other, const char *name)
{
	const GPtrArray *values = g_tree_lookup(facts, name);
	unsigned int i;

	if (!values)
		return !facts_known(other, name);
	for (i = 0; i < values->len; i++)
		if (!has_value(other, name, values->pdata[i]))
			return false;
	return values->len >= facts_count(other, name);
}

bool facts_known(GTree *facts, const char *name)
{
	return facts_count_known(facts, name);
}

unsigned int facts_count_known(GTree *facts, const char *name)
{
	unsigned int count = facts_count(facts, name);

	return count - (count && has_value(facts, name, NULL));
}

unsigned int facts_count(GTree *facts, const char *name)
{
	const GPtrArray *values = g_tree_lookup(facts, name);

	return values ? values->len : 0;
}

char *facts_text(GTree *facts, const char *name)
{
	const GPtrArray *values = g_tree_lookup(facts, name);
	GString *text = g_string_new(values ? "" : "n/a");
	unsigned int i;

	for (i = 0; values && i < values->len; i++)
		g_string_append_printf(text, "%s%s", i ? " | " : "",
				       (const char *)values->pdata[i] ?: "n/a");
	return g_string_free(text, FALSE);
}
