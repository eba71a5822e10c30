// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include <kchase/spec.h>

#include "compare/analysis/guest_time.h"
#include "compare/analysis/timeline.h"
#include "results/series.h"
#include "util/error.h"
#include "util/text.h"

#define MAX_CPUS 256

/* What one guest's threads did in the interval that is being read. */
struct tick {
	u64 interval;
	u32 jobs;
	u32 working_jobs;
	double ops;
	double gap_ns;
	double steal_ns;
	unsigned int cpus;
	u64 cpu_seen[MAX_CPUS / 64];
};

struct track {
	struct guest_time time;
	double elapsed_ns;
	struct tick tick;
	struct stall stall; /* the one that is going on, if it has a length */
};

/* The timeline's rates and lanes hold sums until these have divided them. */
struct reader {
	struct timeline *timeline;
	const struct repeat *repeat;
	bool timed; /* a job is measured */
	double origin_ns;
	struct track *tracks;
	double *guest_ns;
	double *lane_ns[LANES];
};

/* NULL if no job is measured. */
static const char *choose_group(const struct saved_cell *cell)
{
	const struct saved_group *group;

	for_each_element(group, cell->groups)
		if (group->job && !group->survey && !group->load)
			return group->name;
	return NULL;
}

static void read_tracks(struct reader *reader, const char *group)
{
	struct timeline *timeline = reader->timeline;
	unsigned int i;

	for (i = 0; i < reader->repeat->guests; i++) {
		struct track *track = &reader->tracks[timeline->guests];
		const struct job_stats *job;
		g_auto(guest_t) guest = {};
		double error_ns;

		repeat_read_guest(reader->repeat, i, &guest, NULL);
		if (group && strcmp(group, guest.record.group ?: "") != 0)
			continue;
		if (!timeline->guests++)
			timeline->first_guest = i;
		track->time.start_ns = NAN;
		if (group)
			guest_time_read(&track->time, &guest);
		track->elapsed_ns = guest.stats.elapsed_ns;
		error_ns = known(guest.record.clock_error_ns);
		if (isnan(track->time.start_ns) || isnan(error_ns))
			timeline->clock_error_ns = NAN;
		else if (error_ns > timeline->clock_error_ns)
			timeline->clock_error_ns = error_ns;
		job = run_stats_job(&guest.stats, 0);
		if (group && job && !timeline->op_unit)
			timeline->op_unit = text_lasting(job->op_unit);
	}
}

static double on_axis(const struct reader *reader, const struct track *track,
		      double offset_ns)
{
	return guest_time_on_host(&track->time, offset_ns) - reader->origin_ns;
}

/* Finds the origin, and returns the length of the axis. */
static double align_tracks(struct reader *reader, double duration_ns)
{
	const struct repeat_outcome *outcome = &reader->repeat->outcome;
	double extent_ns = 0;
	unsigned int i;

	reader->origin_ns = known(outcome->window_start_ns);
	for (i = 0; i < reader->timeline->guests; i++)
		reader->origin_ns = fmin(reader->origin_ns,
					 reader->tracks[i].time.start_ns);
	for (i = 0; i < reader->timeline->guests; i++) {
		struct track *track = &reader->tracks[i];

		track->time.start_ns =
			fmax(track->time.start_ns, reader->origin_ns);
		if (!(track->elapsed_ns > 0))
			track->elapsed_ns = duration_ns;
		/* To the middle of its last interval, which is what is placed. */
		extent_ns = fmax(
			extent_ns,
			on_axis(reader, track,
				track->elapsed_ns -
					reader->timeline->interval_ns / 2));
	}
	if (duration_ns > 0)
		return extent_ns;
	return known(outcome->window_end_ns) - reader->origin_ns;
}

static void end_stall(struct timeline *timeline, struct stall *stall)
{
	struct stall *longest = timeline->longest;
	size_t at = TIMELINE_MAX_STALLS;

	if (stall->length_ns == 0)
		return;
	timeline->stall_count++;
	for (; at && longest[at - 1].length_ns < stall->length_ns; at--)
		if (at < TIMELINE_MAX_STALLS)
			longest[at] = longest[at - 1];
	if (at < TIMELINE_MAX_STALLS)
		longest[at] = *stall;
	stall->length_ns = 0;
}

/* Moves a guest's finished interval into the column that holds its middle. */
static void end_tick(struct reader *reader, unsigned int guest)
{
	struct timeline *timeline = reader->timeline;
	struct track *track = &reader->tracks[guest];
	const struct tick *tick = &track->tick;
	double offset_ns = (double)tick->interval * timeline->interval_ns;
	double length_ns =
		MIN(timeline->interval_ns, track->elapsed_ns - offset_ns);
	double middle_ns = on_axis(reader, track, offset_ns + length_ns / 2);
	size_t column, cell;

	if (!tick->jobs || !(length_ns > 0))
		return;
	column = (size_t)fmin(middle_ns / timeline->column_ns,
			      timeline->columns - 1);
	cell = (size_t)guest * timeline->columns + column;
	timeline->rates[cell] += tick->ops;
	reader->guest_ns[cell] += length_ns;
	timeline->lanes[LANE_GAP][column] =
		MAX(timeline->lanes[LANE_GAP][column], tick->gap_ns);
	timeline->lanes[LANE_STEAL][column] += tick->steal_ns;
	reader->lane_ns[LANE_STEAL][column] += tick->cpus * length_ns;

	/* The module does not count a short last interval as a stall. */
	if (tick->working_jobs == tick->jobs ||
	    length_ns < timeline->interval_ns) {
		end_stall(timeline, &track->stall);
		return;
	}
	timeline->stalled[cell] = true;
	if (track->stall.length_ns == 0)
		track->stall =
			(struct stall){ timeline->first_guest + guest,
					on_axis(reader, track, offset_ns), 0 };
	track->stall.length_ns += length_ns;
}

static void add_sample(struct tick *tick, const struct guest_sample *sample,
		       double interval_ns)
{
	u64 *seen = &tick->cpu_seen[sample->cpu % MAX_CPUS / 64];
	u64 cpu_bit = 1ULL << sample->cpu % 64;

	tick->jobs |= 1U << sample->job;
	/* With no long gap, it was in a wait that the job asked for. */
	if (sample->ops || (double)sample->max_gap_ns < interval_ns)
		tick->working_jobs |= 1U << sample->job;
	if (!sample->job)
		tick->ops += (double)sample->ops;
	if (sample->max_gap_ns != SAMPLE_UNKNOWN)
		tick->gap_ns = MAX(tick->gap_ns, (double)sample->max_gap_ns);
	if (sample->steal_ns != SAMPLE_UNKNOWN && !(*seen & cpu_bit)) {
		*seen |= cpu_bit;
		tick->cpus++;
		tick->steal_ns += (double)sample->steal_ns;
	}
}

static bool read_guests(struct reader *reader, GError **error)
{
	g_autoptr(series_t) series = series_open(
		&series_of_guests, reader->repeat->directory, error);
	struct guest_sample sample;
	unsigned int guest;

	while (series && series_read(series, &sample, error)) {
		struct tick *tick;

		sample.guest -= reader->timeline->first_guest;
		if (!reader->timed ||
		    sample.guest >= reader->timeline->guests ||
		    sample.job >= KCHASE_MAX_JOBS ||
		    sample.ops == SAMPLE_UNKNOWN)
			continue;
		tick = &reader->tracks[sample.guest].tick;
		if (sample.interval != tick->interval) {
			end_tick(reader, sample.guest);
			*tick = (struct tick){ .interval = sample.interval };
		}
		add_sample(tick, &sample, reader->timeline->interval_ns);
	}
	for (guest = 0; guest < reader->timeline->guests; guest++) {
		end_tick(reader, guest);
		end_stall(reader->timeline, &reader->tracks[guest].stall);
	}
	return !*error;
}

/* Shares a counter's growth among the columns that its period overlaps. */
static void spread(struct reader *reader, enum lane lane, double from_ns,
		   double to_ns, double growth)
{
	struct timeline *timeline = reader->timeline;
	double width = timeline->column_ns;
	size_t column;

	if (!(growth >= 0 && growth <= (double)U64_MAX) || !(to_ns > from_ns))
		return;
	for (column = (size_t)fmin(fmax(from_ns / width, 0), timeline->columns);
	     column < timeline->columns && column * width < to_ns; column++) {
		double overlap = fmin(to_ns, (column + 1) * width) -
				 fmax(from_ns, column * width);

		timeline->lanes[lane][column] +=
			growth * overlap / (to_ns - from_ns);
		reader->lane_ns[lane][column] += overlap;
	}
}

static bool read_host(struct reader *reader, GError **error)
{
	g_autoptr(series_t) series =
		series_open(&series_of_host, reader->repeat->directory, error);
	struct host_sample last, next;

	if (!series || !series_read(series, &last, error))
		return !*error;
	for (; series_read(series, &next, error); last = next) {
		double from_ns = (double)last.time_ns - reader->origin_ns;
		double to_ns = (double)next.time_ns - reader->origin_ns;

		for_each_counter(counter)
			if (counter->lane)
				spread(reader,
				       LANE_HOST + (counter - host_counters),
				       from_ns, to_ns,
				       known(COUNTER_IN(&next, counter)) -
					       known(COUNTER_IN(&last,
								counter)));
	}
	return !*error;
}

/* A trace that cannot be read has a warning, and leaves its lanes unknown. */
static void read_causes(struct reader *reader)
{
	g_auto(trace_record_t) trace = {};
	double from_ns, width_ns;
	enum cause cause;
	size_t i;

	if (!reader->repeat->outcome.under[CONDITION_TRACED] ||
	    !repeat_read_trace(reader->repeat, &trace, NULL))
		return;
	from_ns = known(trace.slices_start_ns) - reader->origin_ns;
	width_ns = trace.slice_ns;
	if (isnan(from_ns) || !(width_ns > 0))
		return;
	reader->timeline->slice_ns = width_ns;
	for (cause = 0; cause < CAUSES; cause++)
		for (i = 0; i < array_length(trace.slices[cause]); i++)
			spread(reader, LANE_CAUSE + cause,
			       from_ns + (double)i * width_ns,
			       from_ns + (double)(i + 1) * width_ns,
			       g_array_index(trace.slices[cause], double, i));
	/* Nothing was lost outside the slices. */
	for (cause = 0; cause < CAUSES; cause++)
		for (i = 0; i < reader->timeline->columns; i++)
			reader->lane_ns[LANE_CAUSE + cause][i] =
				reader->timeline->column_ns;
}

static double ratio(double top, double bottom)
{
	return bottom > 0 ? top / bottom : NAN;
}

static void finish_column(struct reader *reader, size_t column)
{
	struct timeline *timeline = reader->timeline;
	double from_ns =
		reader->origin_ns + (double)column * timeline->column_ns;
	double **lanes = timeline->lanes;
	unsigned int guest, present = 0;
	enum lane lane;

	for (guest = 0; guest < timeline->guests; guest++) {
		size_t cell = (size_t)guest * timeline->columns + column;
		double stood_ns =
			guest_time_stood(&reader->tracks[guest].time, from_ns,
					 from_ns + timeline->column_ns);

		timeline->rates[cell] =
			ratio(timeline->rates[cell] * NSEC_PER_SEC,
			      reader->guest_ns[cell] + stood_ns);
		if (isnan(timeline->rates[cell]))
			continue;
		present++;
		lanes[LANE_RATE][column] += timeline->rates[cell];
		lanes[LANE_STALLED][column] += timeline->stalled[cell];
	}
	/* At the edges, a guest that is outside its window is no slump. */
	if (!present ||
	    (present < timeline->guests && !reader->repeat->failure))
		lanes[LANE_RATE][column] = NAN;
	if (!present) {
		lanes[LANE_STALLED][column] = NAN;
		lanes[LANE_GAP][column] = NAN;
	}
	for (lane = LANE_STEAL; lane < LANES; lane++)
		lanes[lane][column] = ratio(lanes[lane][column],
					    reader->lane_ns[lane][column]) *
				      (lane == LANE_STEAL ? 100 : NSEC_PER_SEC);
}

static bool fill(struct reader *reader, GError **error)
{
	struct timeline *timeline = reader->timeline;
	size_t i, cells = (size_t)timeline->guests * timeline->columns;
	GError *problem = NULL;

	timeline->rates = g_new0(double, cells);
	timeline->stalled = g_new0(bool, cells);
	reader->guest_ns = g_new0(double, cells);
	for (i = 0; i < LANES; i++) {
		timeline->lanes[i] = g_new0(double, timeline->columns);
		reader->lane_ns[i] = g_new0(double, timeline->columns);
	}
	read_causes(reader);
	if (read_guests(reader, &problem) && read_host(reader, &problem))
		for (i = 0; i < timeline->columns; i++)
			finish_column(reader, i);
	for (i = 0; i < LANES; i++)
		g_free(reader->lane_ns[i]);
	g_free(reader->guest_ns);
	if (problem)
		g_propagate_error(error, problem);
	return !problem;
}

struct timeline *timeline_read(const struct repeat *repeat,
			       const struct saved_cell *cell,
			       unsigned int max_columns, GError **error)
{
	g_autoptr(timeline_t) timeline = g_new0(struct timeline, 1);
	g_autofree struct track *tracks = g_new0(struct track, repeat->guests);
	const char *group = choose_group(cell);
	struct reader reader = { timeline, repeat, group, .tracks = tracks };
	double duration_ns = group ? cell->duration_ns : 0;
	double intervals;
	unsigned int i;

	timeline->interval_ns = cell->interval_ns;
	read_tracks(&reader, group);
	intervals = ceil(align_tracks(&reader, duration_ns) /
			 timeline->interval_ns);
	if (!timeline->guests || isnan(reader.origin_ns) ||
	    !(intervals >= 1 && intervals <= U32_MAX))
		return lab_null(error, "no window was recorded");
	timeline->column_ns =
		ceil(intervals / max_columns) * timeline->interval_ns;
	timeline->columns =
		(unsigned int)ceil(intervals / ceil(intervals / max_columns));
	timeline->event_count = saved_events_read(repeat, timeline->events);
	for (i = 0; i < timeline->event_count; i++) {
		timeline->events[i].start_ns -= reader.origin_ns;
		timeline->events[i].end_ns -= reader.origin_ns;
	}
	return fill(&reader, error) ? g_steal_pointer(&timeline) : NULL;
}

void timeline_free(struct timeline *timeline)
{
	unsigned int i;

	if (!timeline)
		return;
	for (i = 0; i < LANES; i++)
		g_free(timeline->lanes[i]);
	g_free(timeline->rates);
	g_free(timeline->stalled);
	g_free(timeline);
}
