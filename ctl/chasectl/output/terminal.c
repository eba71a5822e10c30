// SPDX-License-Identifier: GPL-2.0-or-later
#include "chasectl/output/figures.h"
#include "chasectl/output/tables.h"
#include "chasectl/output/terminal.h"
#include "lib/human.h"

#define WIDTH	      78
#define LONGEST_VALUE 56

#define BAR_WIDTH 30
#define OCTAVES	  65

static __printf(2, 3) void row(const char *label, const char *format, ...)
{
	va_list args;

	printf("  %-16s", label);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

static struct human time_of(u64 ns)
{
	return human_time(figure(ns));
}

static const char *known(const char *text)
{
	return *text ? text : "n/a";
}

static const char *yes_no(u64 flag)
{
	if (flag == KCHASE_NONE)
		return "n/a";
	return flag ? "yes" : "no";
}

void terminal_print_status(u64 run_id, const struct kchase_status *status)
{
	if (!run_id) {
		puts("idle: no run has been started");
		return;
	}
	printf("run %llu: %s", run_id, kchase_state_name(status->state));
	if (status->state == KCHASE_STATE_PREPARING)
		printf(", %llu%% set up", status->setup_percent);
	if (status->lingering)
		fputs(", lingering", stdout);
	if (status->window_start_ns != KCHASE_NONE)
		printf(", %s measured in %llu whole interval%s of %s",
		       time_of(status->elapsed_ns).text, status->intervals,
		       status->intervals == 1 ? "" : "s",
		       time_of(status->interval_ns).text);
	if (status->reason[0])
		printf(": %s", status->reason);
	putchar('\n');
}

void terminal_print_environment(const struct kchase_environment *environment)
{
	printf("kernel %.32s, %llu CPU%s, hypervisor %s%s", environment->kernel,
	       environment->cpus, environment->cpus == 1 ? "" : "s",
	       known(environment->hypervisor),
	       environment->emulated == 1 ? " (emulated)" : "");
	if (environment->seed != KCHASE_NONE)
		printf(", seed %llu", environment->seed);
	printf("\nclock %.12s (step %s), locks %s, idle %.12s, PMU %s\n",
	       known(environment->clock_coherent == 1 ?
			     environment->clocksource :
			     environment->clock),
	       time_of(environment->clock_resolution_ns).text,
	       known(environment->lock_mode), known(environment->idle_driver),
	       yes_no(environment->pmu));
}

/* Knobs that are off or automatic by default are shown only when they are not. */
static void print_knobs(u32 index, const struct kchase_settings *knobs)
{
	int column = printf("job %u: %s", index, knobs->schema->name);
	const struct kchase_knob *knob;
	char buf[KCHASE_LIST_LEN];

	kchase_for_each_knob(knob, knobs->schema) {
		const char *text = kchase_knob_text(buf, knobs, knob);
		u64 value = knobs->value[knob->id];

		if (value == KCHASE_NONE || (!value && !knob->initial &&
					     knob->type != KCHASE_KNOB_CHOICE))
			continue;
		if (column + strlen(knob->name) + strlen(text) + 2 > WIDTH)
			column = printf("\n      ") - 1;
		column += printf(" %s=%.*s%s", knob->name, LONGEST_VALUE, text,
				 strlen(text) > LONGEST_VALUE ? "..." : "");
	}
	putchar('\n');
}

static void print_tail(const char *label, const struct kchase_tail *tail,
		       double per_ns)
{
	if (tail->max == KCHASE_NONE)
		row(label, "n/a");
	else
		row(label, "p50 %s, p99 %s, p99.9 %s, max %s",
		    human_time(figure(tail->p50) / per_ns).text,
		    human_time(figure(tail->p99) / per_ns).text,
		    human_time(figure(tail->p999) / per_ns).text,
		    human_time(figure(tail->max) / per_ns).text);
}

/* @whole_ns is what @ns is a share of, or 0 if that is not known yet. */
static void print_loss(const char *label, u64 ns, u64 events, double whole_ns,
		       const char *whole)
{
	char count[40] = "", share[40] = " so far";

	if (events != KCHASE_NONE)
		snprintf(count, sizeof(count), " in %llu events", events);
	if (whole_ns > 0)
		snprintf(share, sizeof(share), ", %.1f%% of %s",
			 100 * figure(ns) / whole_ns, whole);
	if (ns == KCHASE_NONE)
		row(label, "n/a");
	else
		row(label, "%s%s%s", time_of(ns).text, count, share);
}

static void print_figure(const struct kchase_figure *own,
			 const struct kchase_settings *knobs,
			 const struct kchase_job_result *job, double elapsed_ns)
{
	const struct kchase_figures *figures = &job->figures;
	u64 value = figures->value[own->field.attr];
	u64 events = own->events ? figures->value[own->events] : KCHASE_NONE;
	char buf[KCHASE_FIELD_LEN];
	const char *text = kchase_field_text(buf, &own->field, figures);

	if (!own->label || (own->optional && (!text || !strcmp(text, "0"))))
		return;
	switch (own->style) {
	case KCHASE_STYLE_MEDIAN:
		print_tail(own->label, kchase_tail_of(job, own), 1);
		break;
	case KCHASE_STYLE_THREAD_TIME:
		print_loss(own->label, value, events,
			   elapsed_ns * figure(KNOB(knobs, THREADS)),
			   "thread time");
		break;
	case KCHASE_STYLE_LOCK_TIME:
		print_loss(own->label, value, events,
			   elapsed_ns * figure(KNOB(knobs, LOCKS)),
			   "lock time");
		break;
	case KCHASE_STYLE_SIZE:
		row(own->label, "%s", human_size(figure(value)).text);
		break;
	case KCHASE_STYLE_RATE:
		row(own->label, "%s/s",
		    human_size(figure_of_ratio(figures->rate)).text);
		break;
	default:
		row(own->label, "%s", text ?: "n/a");
	}
}

void terminal_print_bar(double fraction, int width)
{
	int i, length = fraction > 0 ? (int)ceil(fmin(fraction, 1) * width) : 0;

	for (i = 0; i < length; i++)
		putchar('#');
}

/* The tail is what matters and it is tiny, so the bars are logarithmic. */
static void print_histogram(const struct kchase_job_result *job,
			    const char *title)
{
	const struct kchase_bucket *bucket = job->tables[KCHASE_BUCKETS].rows;
	u64 counts[OCTAVES] = { 0 }, most = 0;
	int first = OCTAVES, last = 0, octave;
	u32 i;

	for (i = 0; i < job->tables[KCHASE_BUCKETS].count; i++, bucket++) {
		octave = fls64(bucket->low_ps / KCHASE_PS_PER_NS);
		counts[octave] += bucket->count;
		most = counts[octave] > most ? counts[octave] : most;
		first = octave < first ? octave : first;
		last = octave > last ? octave : last;
	}
	printf("\n  %-20s %14s  (bars are logarithmic)\n", title, "count");
	for (octave = first; octave <= last; octave++) {
		printf("  %8s .. %-8s %14llu%s",
		       human_time(octave ? ldexp(1, octave - 1) : 0).text,
		       human_time(ldexp(1, octave)).text, counts[octave],
		       counts[octave] ? "  " : "");
		terminal_print_bar(log1p(figure(counts[octave])) /
					   log1p(figure(most)),
				   BAR_WIDTH);
		putchar('\n');
	}
}

static void print_job(const struct kchase_settings *knobs,
		      const struct kchase_job_result *job,
		      const struct kchase_status *status)
{
	double elapsed_ns = figure(status->elapsed_ns);
	const struct kchase_job_stats *stats = &job->stats;
	bool several = job->tables[KCHASE_THREADS].count > 1;
	const struct kchase_figure *own,
		*median = kchase_figure_of_style(kchase_workload_of(knobs),
						 KCHASE_STYLE_MEDIAN);

	row("rate", "%s %s/s",
	    human_count(figure_of_ratio(stats->ops_per_s)).text,
	    knobs->schema->op_unit);
	if (job->tables[KCHASE_PAIRS].count)
		row("round trip", "%s",
		    human_time(pairs_round_trip_ns(&job->tables[KCHASE_PAIRS]))
			    .text);
	else
		row("mean", "%s (best interval %s)",
		    human_time(figure_of_ratio(stats->mean_ns)).text,
		    human_time(figure_of_ratio(stats->best_ns)).text);
	if (!median) {
		print_tail("batch means", &stats->op_ps, KCHASE_PS_PER_NS);
		row("batch size", "%s %s",
		    human_count(figure_of_ratio(stats->batch_ops)).text,
		    knobs->schema->op_unit);
	}
	/* Losses run up to the present, and elapsed time to the last interval. */
	kchase_for_each_figure(own, kchase_workload_of(knobs))
		print_figure(own, knobs, job,
			     kchase_state_is_final(status->state) ? elapsed_ns :
								    0);
	if (several && stats->fairness_ppm != KCHASE_NONE)
		row("fairness", "%.3f (1 is even)",
		    figure(stats->fairness_ppm) / 1e6);
	row("samples", "%llu; stalls %llu", stats->samples, stats->stalls);
	row("longest gap", "%s", time_of(stats->max_gap_ns).text);
	row("steal time", "%s", time_of(stats->steal_ns).text);
	row("set-up", "%s", time_of(stats->setup_ns).text);
	if (several)
		threads_print(job, elapsed_ns);
	if (median && kchase_tail_of(job, median)->max != KCHASE_NONE)
		print_histogram(job, median->label);
	if (job->tables[KCHASE_PAIRS].count)
		pairs_print(job);
}

void terminal_print_result(const struct kchase_result *result)
{
	u32 i;

	terminal_print_status(result->run_id, &result->status);
	if (result->run_id)
		terminal_print_environment(&result->environment);
	for (i = 0; i < result->spec.nr_jobs; i++) {
		putchar('\n');
		print_knobs(i, &result->spec.jobs[i]);
		if (result->status.elapsed_ns)
			print_job(&result->spec.jobs[i], &result->jobs[i],
				  &result->status);
		else
			puts("  nothing measured");
	}
}
