// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/list.h>
#include <kchase/spec.h>

#include "run/fleet/parse.h"
#include "util/error.h"

const char *parse_sample(struct sample_stream *stream, const char *line,
			 size_t size, struct guest_sample *sample)
{
	g_autoptr(json_object) object = json_parse(line, size, NULL);

	sample->interval = json_get_u64(object, "interval", U64_MAX);
	sample->job = json_get_u64(object, "job", U64_MAX);
	sample->thread = json_get_u64(object, "thread", U64_MAX);
	sample->cpu = json_get_u64(object, "cpu", SAMPLE_UNKNOWN);
	sample->ops = json_get_u64(object, "ops", U64_MAX);
	sample->max_gap_ns = json_get_u64(object, "max_gap_ns", SAMPLE_UNKNOWN);
	sample->steal_ns = json_get_u64(object, "steal_ns", SAMPLE_UNKNOWN);
	if (sample->job >= KCHASE_MAX_JOBS ||
	    sample->thread >= KCHASE_MAX_THREADS ||
	    (sample->cpu > KCHASE_LIST_MAX_ID && json_get(object, "cpu")) ||
	    sample->ops >= U64_MAX - stream->ops)
		return "a malformed sample";
	if (sample->interval >= stream->intervals)
		return "a sample from outside the window";
	if (sample->interval < stream->interval)
		return "samples out of order";
	if (sample->interval > stream->interval)
		stream->in_interval = 0;
	if (++stream->in_interval > KCHASE_MAX_THREADS)
		return "more samples than a run has threads";
	stream->interval = sample->interval;
	stream->ops += sample->ops;
	return NULL;
}

static enum gap_lock read_lock(json_object *object)
{
	const char *lock = json_get_text(object, "lock", "");

	if (!strcmp(lock, "none"))
		return GAP_NO_LOCK;
	if (!strcmp(lock, "holder"))
		return GAP_HOLDER;
	if (strcmp(lock, "waiter") != 0)
		return GAP_UNTIMED;
	if (!json_get(object, "next"))
		return GAP_WAITER;
	return json_get_bool(object, "next") ? GAP_NEXT : GAP_BEHIND;
}

bool parse_gap(const char *line, size_t size, unsigned int vcpus,
	       struct gap *gap)
{
	g_autoptr(json_object) object = json_parse(line, size, NULL);

	gap->vcpu = MIN(json_get_u64(object, "cpu", U32_MAX), U32_MAX);
	gap->job = MIN(json_get_u64(object, "job", U32_MAX), U32_MAX);
	gap->thread = MIN(json_get_u64(object, "thread", U32_MAX), U32_MAX);
	gap->lock = read_lock(object);
	gap->start_ns = json_get_u64(object, "start_ns", U64_MAX);
	gap->length_ns = json_get_u64(object, "length_ns", U64_MAX);
	gap->span_ns = json_get_u64(object, "span_ns", U64_MAX);
	gap->wait_ns = json_get_u64(object, "wait_ns", gap->span_ns);
	gap->end_cycles = json_get_u64(object, "end_cycles", 0);
	return gap->vcpu < vcpus && gap->job < KCHASE_MAX_JOBS &&
	       gap->thread < KCHASE_MAX_THREADS && gap->start_ns != U64_MAX &&
	       gap->length_ns <= gap->span_ns && gap->span_ns <= gap->wait_ns &&
	       gap->wait_ns <= GAP_MAX_NS;
}

static bool is_modest(const char *text, size_t size)
{
	size_t values = 0, containers = 0, i;

	for (i = 0; i < size; i++) {
		values += text[i] == ',';
		containers += text[i] == '{' || text[i] == '[';
	}
	return values <= STATS_MAX_VALUES && containers <= STATS_MAX_CONTAINERS;
}

static bool check_stats(json_object *stats, bool load, GError **error)
{
	const char *state = json_get_text(stats, "state", "in no state");
	size_t jobs = json_count(stats, "jobs");

	if (strcmp(state, "done") != 0 && !(load && !strcmp(state, "stopped")))
		return lab_fail(error, "its run is %.40s: %.300s", state,
				json_get_text(stats, "reason",
					      "no reason given"));
	if ((!jobs && !json_count(stats, "survey")) || jobs > KCHASE_MAX_JOBS)
		return lab_fail(error, "they hold %zu jobs", jobs);
	return true;
}

json_object *parse_stats(const char *text, size_t size, bool load,
			 GError **error)
{
	g_autoptr(json_object) stats = NULL;

	if (!is_modest(text, size))
		return lab_null(error,
				"they hold more than %d values or %d objects",
				STATS_MAX_VALUES, STATS_MAX_CONTAINERS);
	stats = json_parse(text, size, error);
	if (!stats || !check_stats(stats, load, error))
		return NULL;
	return g_steal_pointer(&stats);
}

u64 parse_stats_ops(json_object *stats)
{
	u64 ops = 0;
	size_t i;

	for (i = 0; i < json_count(stats, "jobs"); i++)
		ops += json_get_u64(json_at(stats, "jobs", i), "ops", 0);
	return ops;
}
