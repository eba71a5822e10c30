// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/trace/spans.h"
#include "util/array.h"

/* The rest is for those that have begun by then, and for gaps, which come late. */
#define NEARLY_FULL (TRACE_MAX_SPANS * 3 / 4)

void spans_init(struct spans *spans)
{
	*spans = (struct spans){ g_array_new(FALSE, FALSE, sizeof(struct span)),
				 U64_MAX, U64_MAX, false };
}

void spans_clear(struct spans *spans)
{
	g_array_unref(spans->all);
}

static bool clip(const struct spans *spans, struct span *span)
{
	span->start_ns = MAX(span->start_ns, spans->start_ns);
	span->end_ns = MIN(span->end_ns, spans->end_ns);
	return span->start_ns < span->end_ns;
}

void spans_add(struct spans *spans, struct span span)
{
	bool full = spans->all->len == TRACE_MAX_SPANS;

	if (!clip(spans, &span))
		return;
	if (full || (!spans->cut && spans->all->len >= NEARLY_FULL &&
		     span.track != TRACK_GAP)) {
		spans->end_ns = full ? span.start_ns : span.end_ns;
		spans->cut = true;
	}
	if (!full)
		g_array_append_val(spans->all, span);
}

static void add_line(GString *text, const struct span *span,
		     const struct labels *labels)
{
	static const char *const tracks[] = { "cpu", "vcpu", "gap" };
	g_autoptr(json_object) json = json_object_new_object();
	struct span_record line;

	record_load(&span_fields, NULL, &line);
	line.track = g_strdup(tracks[span->track]);
	line.start_ns = span->start_ns;
	line.length_ns = span->end_ns - span->start_ns;
	labels_describe(labels, span->label, &line.cause, &line.detail);
	if (span->track == TRACK_CPU) {
		line.cpu = span->cpu;
		line.name = g_steal_pointer(&line.detail);
		g_free((char *)g_steal_pointer(&line.cause));
	} else {
		line.guest = span->guest;
		line.vcpu = span->cpu;
	}
	if (span->track == TRACK_GAP) {
		line.job = span->job;
		line.thread = span->thread;
		line.lock = g_strdup(gap_lock_name(span->lock));
	}
	g_string_append_printf(
		text, "%s\n",
		json_line(record_save(&span_fields, &line, json)));
	record_clear(&span_fields, &line);
}

bool spans_save(const struct spans *spans, const struct labels *labels,
		const char *dir, struct trace_record *trace, GError **error)
{
	g_autofree char *path = g_build_filename(dir, REPEAT_SPANS, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	struct span *span;
	u64 count = 0;

	for_each_element(span, spans->all) {
		if (!clip(spans, span))
			continue;
		add_line(text, span, labels);
		count++;
	}
	trace->span_count = count;
	trace->spans_start_ns = spans->start_ns;
	trace->spans_end_ns = spans->end_ns;
	trace->spans_cut = spans->cut;
	return g_file_set_contents_full(path, text->str, (gssize)text->len,
					G_FILE_SET_CONTENTS_DURABLE, 0666,
					error);
}
