// SPDX-License-Identifier: GPL-2.0-or-later
/* Every form shows the value that a run really used, which may be rounded. */
#include "chasectl/output/csv.h"
#include "chasectl/output/figures.h"
#include "chasectl/output/json.h"
#include "chasectl/output/terminal.h"
#include "chasectl/sweep/sweep.h"
#include "lib/human.h"

#define BAR_WIDTH 24

static const struct kchase_settings *used(const struct sweep *sweep, u32 point)
{
	return SWEEP_SETTINGS(sweep, &sweep->results[point]->spec);
}

static double mean_ns(const struct sweep *sweep, u32 point, u32 job)
{
	return figure_of_ratio(sweep->results[point]->jobs[job].stats.mean_ns);
}

/* Marks the caches that the arena outgrows between the point before and this. */
static void print_caches(const struct sweep *sweep, u32 point)
{
	u32 i;

	for (i = 0; point && i < sweep->caches.count; i++) {
		const struct cache *cache = &sweep->caches.cache[i];

		if ((KNOB(used(sweep, point - 1), SIZE) > cache->size_bytes) !=
		    (KNOB(used(sweep, point), SIZE) > cache->size_bytes))
			printf("%12s L%u cache, %s\n", "--------", cache->level,
			       human_size(figure(cache->size_bytes)).text);
	}
}

static void print_job(const struct sweep *sweep, u32 job)
{
	const struct kchase_schema *schema =
		sweep->results[0]->spec.jobs[job].schema;
	bool bandwidth = kchase_figure_of_style(schema - kchase_schemas,
						KCHASE_STYLE_RATE);
	char buf[KCHASE_LIST_LEN];
	double slowest_ns = 0;
	u32 point;

	for (point = 0; point < sweep->nr_results; point++)
		slowest_ns = fmax(slowest_ns, mean_ns(sweep, point, job));
	printf("\njob %u: %s, in %s\n%12s %11s %9s %9s %6s  mean, to scale\n",
	       job, schema->name, schema->op_unit, sweep->knob->name,
	       "per second", "mean", "best", "stalls");
	for (point = 0; point < sweep->nr_results; point++) {
		const struct kchase_job_stats *stats =
			&sweep->results[point]->jobs[job].stats;
		struct human rate =
			bandwidth ?
				human_size(figure_of_ratio(
					sweep->results[point]
						->jobs[job]
						.figures.rate)) :
				human_count(figure_of_ratio(stats->ops_per_s));

		print_caches(sweep, point);
		printf("%12s %11s %9s %9s %6llu  ",
		       kchase_knob_text(buf, used(sweep, point), sweep->knob),
		       rate.text, human_time(mean_ns(sweep, point, job)).text,
		       human_time(figure_of_ratio(stats->best_ns)).text,
		       stats->stalls);
		terminal_print_bar(mean_ns(sweep, point, job) / slowest_ns,
				   BAR_WIDTH);
		putchar('\n');
	}
}

void sweep_print_text(const struct sweep *sweep)
{
	u32 job;

	terminal_print_environment(&sweep->results[0]->environment);
	for (job = 0; job < sweep->results[0]->spec.nr_jobs; job++)
		print_job(sweep, job);
}

void sweep_print_csv(const struct sweep *sweep)
{
	char buf[KCHASE_LIST_LEN];
	u32 point, job;

	fputs("knob,value,swept_job,", stdout);
	csv_print_job_names();
	for (point = 0; point < sweep->nr_results; point++) {
		const struct kchase_result *result = sweep->results[point];
		u64 value = used(sweep, point)->value[sweep->knob->id];

		for (job = 0; job < result->spec.nr_jobs; job++) {
			printf("%s,", sweep->knob->name);
			if (value == KCHASE_NONE ||
			    kchase_knob_is_text(sweep->knob))
				csv_print_cell(kchase_knob_text(
					buf, used(sweep, point), sweep->knob));
			else
				printf("%llu", value);
			putchar(',');
			if (sweep->job != SWEEP_RUN_OPTION)
				printf("%u", sweep->job);
			putchar(',');
			csv_print_job(result, job);
		}
	}
}

static const char *unit_of(const struct kchase_knob *knob)
{
	switch (knob->type) {
	case KCHASE_KNOB_SIZE:
		return "bytes";
	case KCHASE_KNOB_TIME:
		return "ns";
	case KCHASE_KNOB_COUNT:
		return "count";
	default:
		return "name";
	}
}

void sweep_print_json(const struct sweep *sweep)
{
	struct json_object *document = json_document(), *array, *item;
	u32 i;

	item = json_add_object(document, "sweep");
	json_add_text(item, "knob", sweep->knob->name);
	json_add_text(item, "unit", unit_of(sweep->knob));
	json_add_u64(item, "job",
		     sweep->job == SWEEP_RUN_OPTION ? KCHASE_NONE : sweep->job);

	array = json_add_array(document, "caches");
	for (i = 0; i < sweep->caches.count; i++) {
		item = json_add_element(array);
		json_add_u64(item, "level", sweep->caches.cache[i].level);
		json_add_u64(item, "size_bytes",
			     sweep->caches.cache[i].size_bytes);
	}
	array = json_add_array(document, "points");
	for (i = 0; i < sweep->nr_results; i++) {
		item = json_add_element(array);
		json_add_knob(item, "value", used(sweep, i), sweep->knob);
		json_add(item, "stats", json_of_result(sweep->results[i]));
	}
	json_print(document);
}
