// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/traced.h"
#include "util/error.h"
#include "util/lines.h"
#include "util/text.h"

#define MAX_TEXT_CHARS 48

enum cause trace_cause(json_object *entry)
{
	return cause_by_name(json_get_text(entry, "cause", NULL));
}

char *trace_text(json_object *entry, const char *key)
{
	return text_excerpt(json_get_text(entry, key, ""), MAX_TEXT_CHARS);
}

/* Adds @entry's @key to *@sum. False if it is no count, or too large. */
static bool add_ns(u64 *sum, json_object *entry, const char *key)
{
	u64 ns = json_get_u64(entry, key, U64_MAX);

	return ns != U64_MAX && !check_add_overflow(*sum, ns, sum);
}

static bool times_add_up(json_object *trace)
{
	u64 lost_ns = 0, parts_ns = 0, causes_ns = 0;
	size_t i;

	for (i = 0; i < json_count(trace, "causes"); i++)
		if (!add_ns(&causes_ns, json_at(trace, "causes", i), "lost_ns"))
			return false;
	return add_ns(&lost_ns, trace, "lost_ns") &&
	       add_ns(&parts_ns, trace, "module_lost_ns") &&
	       add_ns(&parts_ns, trace, "unseen_ns") && parts_ns == lost_ns &&
	       causes_ns == lost_ns;
}

static bool stalls_are_whole(json_object *trace)
{
	size_t i;

	for (i = 0; i < json_count(trace, "stalls"); i++) {
		json_object *stall = json_at(trace, "stalls", i);

		if (json_get_u64(stall, "cause_ns", U64_MAX) >
		    json_get_u64(stall, "length_ns", 0))
			return false;
	}
	return true;
}

static bool is_bounded(json_object *trace)
{
	enum cause cause;

	for (cause = 0; cause < CAUSES; cause++)
		if (json_count(json_get(trace, "slices.lost_ns"),
			       cause_names[cause]) > TRACE_MAX_SLICES)
			return false;
	return json_count(trace, "causes") <= TRACE_MAX_DETAILS &&
	       json_count(trace, "stalls") <= TRACE_MAX_STALLS &&
	       json_get_u64(trace, "spans.count", 0) <= TRACE_MAX_SPANS;
}

json_object *repeat_read_trace(const struct repeat *repeat, GError **error)
{
	g_autofree char *path =
		g_build_filename(repeat->directory, REPEAT_TRACE, NULL);
	g_autoptr(json_object) trace = json_load(path, error);

	if (!trace)
		return NULL;
	if (!is_bounded(trace))
		return lab_null(error, "%s: more entries than a repeat saves",
				path);
	if (!times_add_up(trace) || !stalls_are_whole(trace))
		return lab_null(error, "%s: damaged: its times do not add up",
				path);
	return g_steal_pointer(&trace);
}

bool repeat_read_spans(const struct repeat *repeat, json_object *trace,
		       span_handler *handle, void *data, GError **error)
{
	g_autofree char *path =
		g_build_filename(repeat->directory, REPEAT_SPANS, NULL);
	u64 count = json_get_u64(trace, "spans.count", 0), lines = 0;
	char line[LINE_BYTES];
	bool whole = true;
	FILE *file;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return lab_fail(error, "%s: no such regular file", path);
	file = fopen(path, "re");
	if (!file)
		return lab_fail_errno(error, path);
	while (whole && fgets(line, sizeof(line), file) && ++lines <= count) {
		g_autoptr(json_object) span =
			json_parse(line, strlen(line), NULL);
		u64 end_ns = 0;

		whole = add_ns(&end_ns, span, "start_ns") &&
			add_ns(&end_ns, span, "length_ns");
		if (whole)
			handle(span, data);
	}
	fclose(file);
	if (!whole)
		return lab_fail(error, "%s:%llu: damaged line", path, lines);
	return lines == count ||
	       lab_fail(error, "%s: damaged: it should have %llu lines", path,
			count);
}
