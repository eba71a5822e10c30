// SPDX-License-Identifier: GPL-2.0-or-later
/* The host and each guest are a process there, and each track is a thread. */
#include "experiment/settings.h"
#include "compare/output/cause_words.h"
#include "compare/output/figure.h"
#include "compare/output/perfetto.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"

#define HOST_PID	1
#define FIRST_GUEST_PID 2
/* Perfetto takes a thread with the number of a process for that one's main thread. */
#define FIRST_TID (FIRST_GUEST_PID + SETTINGS_MAX_GUESTS)

/* In the order of a process's tracks. */
enum kind {
	KIND_WINDOW,
	KIND_EVENT,
	KIND_CPU,
	KIND_VCPU,
	KIND_GAP,
	KINDS
};

/* @key is the track's in REPEAT_SPANS, and the category of its slices. */
static const struct {
	const char *key;
	const char *title;
} kinds[KINDS] = {
	[KIND_WINDOW] = { "window", "window" },
	[KIND_EVENT] = { "event", "event" },
	[KIND_CPU] = { "cpu", "CPU" },
	[KIND_VCPU] = { "vcpu", "vCPU" },
	[KIND_GAP] = { "gap", "gaps of thread" },
};

struct track {
	u32 pid;
	u32 kind;
	u32 job;
	u32 number;
	u32 lane;
};

/* @name and @args are JSON already, since json-c's objects are large. */
struct slice {
	struct track track;
	u64 start_ns;
	u64 length_ns;
	char *name;
	char *args;
};

static void slice_clear(void *data)
{
	g_free(((struct slice *)data)->name);
	g_free(((struct slice *)data)->args);
}

static char *quote(const char *text)
{
	g_autofree char *line = text_one_line(text);
	g_autoptr(json_object) value = json_object_new_string(line);

	return g_strdup(json_line(value));
}

static void add_slice(GArray *slices, struct track track, u64 start_ns,
		      u64 end_ns, const char *name, json_object *args)
{
	struct slice slice = { track, start_ns, end_ns - start_ns, NULL, NULL };

	if (end_ns < start_ns)
		return;
	slice.name = quote(name);
	slice.args = g_strdup(args ? json_line(args) : "{}");
	g_array_append_val(slices, slice);
}

static char *name_span(const struct span_record *span, enum kind kind)
{
	enum cause cause = cause_by_name(span->cause);
	const char *detail = span->detail ?: "";

	if (kind == KIND_CPU)
		return g_strdup(span->name ?: "");
	if (kind == KIND_VCPU && cause == CAUSE_IN_GUEST)
		return g_strdup(*detail ? detail : "running");
	return g_strconcat(cause_words[cause].label, *detail ? ": " : "",
			   detail, NULL);
}

static u32 or_zero(u64 number)
{
	return number == U64_MAX ? 0 : (u32)number;
}

static void set_if_any(json_object *args, const char *key, const char *text)
{
	if (text && *text)
		json_set_text(args, key, text);
}

/* A track from a later version is left out. */
static void add_span(const struct span_record *span, void *slices)
{
	const u64 numbers[KINDS] = { [KIND_CPU] = span->cpu,
				     [KIND_VCPU] = span->vcpu,
				     [KIND_GAP] = span->thread };
	g_autoptr(json_object) args = json_object_new_object();
	struct track track = { .pid = HOST_PID,
			       .kind = KIND_CPU,
			       .job = or_zero(span->job) };
	g_autofree char *name = NULL;

	while (g_strcmp0(kinds[track.kind].key, span->track) != 0)
		if (++track.kind == KINDS)
			return;
	if (track.kind != KIND_CPU)
		track.pid = FIRST_GUEST_PID +
			    or_zero(span->guest) % SETTINGS_MAX_GUESTS;
	track.number = or_zero(numbers[track.kind]);
	set_if_any(args, "cause", span->cause);
	set_if_any(args, "detail", span->detail);
	set_if_any(args, "lock", span->lock);
	if (track.kind == KIND_GAP)
		json_set_u64(args, "vcpu", or_zero(span->vcpu));
	name = name_span(span, track.kind);
	add_slice(slices, track, span->start_ns,
		  span->start_ns + span->length_ns, name, args);
}

static void add_events(GArray *slices, const GArray *events, u64 end_ns)
{
	const struct event_record *event;

	for_each_element(event, events) {
		struct track track = {
			.pid = event->guest < SETTINGS_MAX_GUESTS ?
				       FIRST_GUEST_PID + event->guest :
				       HOST_PID,
			.kind = KIND_EVENT,
			.number = or_zero(event->event),
		};

		add_slice(slices, track, event->start_ns,
			  event->end_ns == U64_MAX ? end_ns : event->end_ns,
			  event->text, NULL);
	}
}

/* Its slice carries what a reader must know of the trace's precision. */
static void add_window(GArray *slices, const struct repeat *repeat,
		       const struct trace_record *trace)
{
	const struct track track = { .pid = HOST_PID, .kind = KIND_WINDOW };
	u64 start_ns = repeat->outcome.window_start_ns;
	u64 end_ns = isnan(repeat->window_ns) ? 0 :
						repeat->outcome.window_end_ns;
	u64 cut_ns = trace->spans_end_ns;
	g_autoptr(json_object) args = json_object_new_object();

	json_set_u64(args, "monotonic_ns", start_ns);
	json_set_number(args, "clock_error_ns", trace->clock_error_ns);
	json_set_number(args, "lost_events", trace->lost_events);
	json_set_number(args, "dropped_gaps", trace->dropped_gaps);
	add_slice(slices, track, start_ns, end_ns, "window", args);
	add_events(slices, repeat->outcome.events, end_ns);
	if (!trace->spans_cut)
		return;
	add_slice(slices, track, cut_ns, end_ns, "not saved: too many spans",
		  NULL);
	note("only the first %s of the window fit in the %d spans that a repeat saves",
	     human_time((double)(cut_ns - MIN(start_ns, cut_ns))).text,
	     TRACE_MAX_SPANS);
}

static int by_place(const void *a, const void *b)
{
	const struct slice *left = a, *right = b;
	const u64 order[][2] = { { left->track.pid, right->track.pid },
				 { left->track.kind, right->track.kind },
				 { left->track.job, right->track.job },
				 { left->track.number, right->track.number },
				 { left->track.lane, right->track.lane },
				 { left->start_ns, right->start_ns } };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(order); i++)
		if (order[i][0] != order[i][1])
			return order[i][0] < order[i][1] ? -1 : 1;
	return 0;
}

/* Perfetto drops a slice that overlaps another, so that goes on a twin of its track. */
static void choose_lanes(GArray *slices)
{
	g_autoptr(GArray) ends_ns = g_array_new(FALSE, TRUE, sizeof(u64));
	struct track track = {};
	struct slice *slice;

	g_array_sort(slices, by_place);
	for_each_element(slice, slices) {
		u32 lane = 0;

		if (memcmp(&track, &slice->track, sizeof(track)) != 0)
			g_array_set_size(ends_ns, 0);
		track = slice->track;
		while (lane < ends_ns->len &&
		       g_array_index(ends_ns, u64, lane) > slice->start_ns)
			lane++;
		g_array_set_size(ends_ns, MAX(ends_ns->len, lane + 1));
		g_array_index(ends_ns, u64, lane) =
			slice->start_ns + slice->length_ns;
		slice->track.lane = lane;
	}
	g_array_sort(slices, by_place);
}

static void write_name(GString *out, const char *what, u32 pid, u32 tid,
		       const char *name)
{
	g_autofree char *quoted = quote(name);

	g_string_append_printf(
		out,
		"\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_name\",\"args\":{\"name\":%s}},",
		pid, tid, what, quoted);
}

static void write_track(GString *out, const struct track *track, u32 tid,
			bool first, const char *title)
{
	g_autoptr(GString) name = g_string_new(kinds[track->kind].title);

	if (track->kind != KIND_WINDOW)
		g_string_append_printf(name, " %u", track->number);
	if (track->job)
		g_string_append_printf(name, " of job %u", track->job);
	write_name(out, "thread", track->pid, tid, name->str);
	if (!first)
		return;
	if (track->pid == HOST_PID)
		g_string_printf(name, "host: %s", title);
	else
		g_string_printf(name, "guest %u", track->pid - FIRST_GUEST_PID);
	write_name(out, "process", track->pid, tid, name->str);
}

/* Times are microseconds in doubles, and so count from the first slice to stay exact. */
static void write_slices(GString *out, const GArray *slices, const char *title)
{
	const struct slice *slice;
	struct track track = {};
	u64 origin_ns = U64_MAX;
	u32 tid = FIRST_TID;

	for_each_element(slice, slices)
		origin_ns = MIN(origin_ns, slice->start_ns);
	for_each_element(slice, slices) {
		u64 at_ns = slice->start_ns - origin_ns;

		if (memcmp(&track, &slice->track, sizeof(track)) != 0)
			write_track(out, &slice->track, ++tid,
				    track.pid != slice->track.pid, title);
		track = slice->track;
		g_string_append_printf(
			out,
			"\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"ts\":%llu.%03llu,\"dur\":%llu.%03llu,\"cat\":\"%s\",\"name\":%s,\"args\":%s},",
			track.pid, tid, at_ns / 1000, at_ns % 1000,
			slice->length_ns / 1000, slice->length_ns % 1000,
			kinds[track.kind].key, slice->name, slice->args);
	}
	if (slices->len)
		g_string_truncate(out, out->len - 1);
}

bool perfetto_render(GString *out, const struct repeat *repeat,
		     const char *title, GError **error)
{
	g_autoptr(GArray) slices =
		g_array_new(FALSE, FALSE, sizeof(struct slice));
	g_auto(trace_record_t) trace = {};

	g_array_set_clear_func(slices, slice_clear);
	if (!repeat_read_trace(repeat, &trace, error) ||
	    !repeat_read_spans(repeat, &trace, add_span, slices, error))
		return false;
	add_window(slices, repeat, &trace);
	choose_lanes(slices);
	g_string_append(out, PERFETTO_START);
	write_slices(out, slices, title);
	g_string_append(out, "\n],\"displayTimeUnit\":\"ns\"}\n");
	return true;
}
