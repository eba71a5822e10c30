// SPDX-License-Identifier: GPL-2.0-or-later
/* A comparison as JSON. */
#include <math.h>

#include "analysis/comparison.h"
#include "analysis/leads.h"
#include "analysis/losses.h"
#include "analysis/profile.h"
#include "output/compare.h"

#define SCHEMA 1

/* One metric of one group. */
struct subject {
	const struct dataset *dataset;
	const struct row *row;
	const struct metric *metric;
	unsigned int arm;
};

static unsigned int count_failed(const struct group *group)
{
	return group->repeats->len ? group->repeats->len - group->good : 0;
}

static void set_conditions(json_object *entry, const struct group *group,
			   const struct group *base)
{
	unsigned int i;

	for (i = 0; i < CONDITIONS; i++)
		json_set_bool(entry, condition_names[i].key,
			      group->under[i] || base->under[i]);
}

static json_object *start_group(json_object *list, const struct subject *of)
{
	json_object *entry = json_append_object(list);

	json_set_text(entry, "case", of->row->name);
	json_set_text(entry, "arm", of->dataset->arms->pdata[of->arm]);
	return entry;
}

static json_object *start_entry(json_object *list, const struct subject *of,
				struct summary summary)
{
	const struct group *group = of->row->groups->pdata[of->arm];
	json_object *entry = start_group(list, of);

	json_set_text(entry, "metric", of->metric->name);
	json_set_text(entry, "unit",
		      *of->metric->unit ? of->metric->unit : NULL);
	json_set_text(entry, "better",
		      of->metric->better == BETTER_LOWER ? "lower" : "higher");
	json_set_bool(entry, "headline", of->metric->headline);
	json_set_u64(entry, "n", summary.n);
	json_set_u64(entry, "failed", count_failed(group));
	json_set_number(entry, "mean", summary.mean);
	json_set_number(entry, "median", summary.median);
	json_set_number(entry, "stddev", summary.stddev);
	return entry;
}

static void add_summary(json_object *list, const struct subject *of)
{
	const struct group *group = of->row->groups->pdata[of->arm];
	const GArray *values = group_values(group, of->metric->name);
	const struct origin *origins = group_origins(group, of->metric->name);
	bool has_rounds = of->dataset->directories->len ||
			  (values && origins->round != ROUND_UNKNOWN);
	json_object *entry =
		start_entry(list, of, group_summary(group, of->metric->name));
	json_object *array = json_add_array(entry, "values");
	json_object *indexes = json_set_new(
		entry, "rounds", has_rounds ? json_object_new_array() : NULL);
	unsigned int i;

	for (i = 0; values && i < values->len; i++)
		json_object_array_add(array, json_new_number(g_array_index(
						     values, double, i)));
	for (i = 0; indexes && values && i < values->len; i++)
		json_object_array_add(indexes,
				      json_object_new_uint64(origins[i].round));
	json_set_bool(entry, "incomplete",
		      group_is_incomplete(group, of->metric->name));
	set_conditions(entry, group, group);
}

static void set_interval(json_object *entry, const char *key,
			 const struct contrast *contrast)
{
	json_object *interval = json_set_new(
		entry, key,
		isnan(contrast->low_pct) ? NULL : json_object_new_array());

	if (!interval)
		return;
	json_object_array_add(interval, json_new_number(contrast->low_pct));
	json_object_array_add(interval, json_new_number(contrast->high_pct));
}

static void set_contrast(json_object *entry, const struct contrast *contrast)
{
	json_set_number(entry, "improvement_pct", contrast->improvement_pct);
	set_interval(entry, "ci95_pct", contrast);
	json_set_number(entry, "p", contrast->p);
	json_set_ref(entry, "significant", NULL);
	if (!isnan(contrast->p))
		json_set_bool(entry, "significant", contrast->p < STATS_ALPHA);
}

static void add_row(json_object *list, const struct subject *of)
{
	const struct group *base = of->row->groups->pdata[0];
	const struct group *group = of->row->groups->pdata[of->arm];
	struct comparison comparison =
		comparison_of(of->row, of->metric->name, of->arm);
	struct summary before = comparison.base;
	json_object *entry = start_entry(list, of, comparison.arm);
	const char *part;

	json_set_text(entry, "base", of->dataset->arms->pdata[0]);
	json_set_u64(entry, "base_n", before.n);
	json_set_u64(entry, "base_failed", count_failed(base));
	json_set_number(entry, "base_mean", before.mean);
	json_set_number(entry, "base_median", before.median);
	json_set_number(entry, "base_stddev", before.stddev);
	set_contrast(entry, &comparison.contrast);
	json_set_number(entry, "p_adjusted", comparison.p_adjusted);
	json_set_text(entry, "verdict", verdict_names[comparison.verdict]);
	json_set_number(entry, "level", 1 - comparison.alpha);
	set_interval(entry, "ci_pct", &comparison.strict);
	json_set_text(entry, "test", comparison.paired ? "paired" : "welch");
	json_set_bool(entry, "incomplete",
		      group_is_incomplete(base, of->metric->name) ||
			      group_is_incomplete(group, of->metric->name));
	set_conditions(entry, group, base);
	for_each_item(part, of->dataset->parts) {
		g_autofree char *samples =
			g_strconcat(part, "total_samples", NULL);

		if (!strcmp(of->metric->name, samples))
			json_set_bool(entry, "nothing_stalled",
				      group_never_stalled(base, part) &&
					      group_never_stalled(group, part));
	}
}

static void add_failures(json_object *list, const struct subject *of)
{
	const struct group *group = of->row->groups->pdata[of->arm];
	const struct repeat *repeat;

	for_each_item(repeat, group->repeats) {
		json_object *entry;

		if (!repeat->failure)
			continue;
		entry = start_group(list, of);
		json_set_u64(entry, "repeat", repeat->index);
		json_set_text(entry, "cause", repeat->failure);
	}
}

static void set_rates(json_object *entry, const struct profile_sum *sum,
		      double count)
{
	json_set_number(entry, "per_s", count / sum->seconds);
	json_set_number(entry, "per_op", count / sum->ops);
}

static void add_tally(json_object *list, const struct row *row,
		      const struct profile_sum *sum, enum tally tally)
{
	g_autoptr(GPtrArray) names = profile_rank(row, tally);
	const char *name;

	for_each_item(name, names) {
		const struct counted *counted =
			g_hash_table_lookup(sum->tallies[tally], name);
		json_object *entry;

		if (!counted || !counted->count)
			continue;
		entry = json_append_object(list);
		if (tally != TALLY_EXITS) {
			json_set_text(entry, "name", counted->name);
			json_set_text(entry, "module", counted->module);
			json_set_number(entry, "pct",
					profile_sum_weight(sum, tally, name));
		} else {
			json_set_text(entry, "reason", name);
			set_rates(entry, sum, counted->count);
		}
	}
}

static void add_profile(json_object *list, const struct subject *of)
{
	const struct group *group = of->row->groups->pdata[of->arm];
	const struct profile_sum *sum = group->profile;
	struct profile_shares shares;
	json_object *entry, *check;

	if (!sum)
		return;
	shares = profile_sum_shares(sum);
	entry = start_group(list, of);
	json_set_text(entry, "event", sum->event);
	json_set_number(entry, "samples", sum->samples);
	json_set_number(entry, "named_pct", shares.named);
	json_set_number(entry, "user_pct", shares.user);
	add_tally(json_add_array(entry, "symbols"), of->row, sum,
		  TALLY_SYMBOLS);
	json_set_ref(entry, "host", NULL);
	if (!isnan(sum->host_samples)) {
		json_object *host = json_add_object(entry, "host");

		json_set_number(host, "samples", sum->host_samples);
		json_set_number(host, "samples_per_s",
				sum->host_samples / sum->host_seconds);
		json_set_number(host, "named_pct", shares.host_named);
		json_set_number(host, "qemu_pct", shares.host_qemu);
		add_tally(json_add_array(host, "symbols"), of->row, sum,
			  TALLY_HOST_SYMBOLS);
	}
	json_set_ref(entry, "exits", NULL);
	if (!isnan(sum->exits))
		add_tally(json_add_array(entry, "exits"), of->row, sum,
			  TALLY_EXITS);
	set_rates(json_add_object(entry, "pause_exits"), sum, sum->pause_exits);
	set_rates(json_add_object(entry, "ple_window_changes"), sum,
		  sum->window_changes);
	json_set_number(entry, "ple_window_min", sum->window_min);
	json_set_number(entry, "ple_window_max", sum->window_max);

	check = json_add_object(entry, "cross_check");
	json_set_number(check, "module_wait_pct", shares.wait);
	json_set_number(check, "perf_slow_path_pct", shares.slow_path);
	json_set_number(check, "halted_pct", shares.halted);
	json_set_number(check, "descheduled_pct", shares.descheduled);
	json_set_number(check, "in_host_pct", shares.in_host);
}

static void add_causes(json_object *list, const struct subject *of,
		       const struct losses *sum, enum cause cause)
{
	g_autoptr(GList) details = losses_details(sum, cause);
	const GList *each;

	for (each = details; each; each = each->next) {
		json_object *entry = start_group(list, of);
		const char *detail = each->data;
		double ns = losses_ns(sum, cause, detail);

		json_set_text(entry, "cause", cause_names[cause]);
		json_set_text(entry, "detail", *detail ? detail : NULL);
		json_set_number(entry, "lost_ns", ns / sum->repeats);
		json_set_number(entry, "pct", 100 * ns / sum->lost_ns);
	}
}

static void set_yields(json_object *yields, const struct losses *sum)
{
	enum yield_target target;

	json_set_number(yields, "count", sum->yields / sum->repeats);
	for (target = 0; target < YIELD_TARGETS; target++) {
		g_autofree char *key =
			g_strconcat(yield_target_names[target], "_pct", NULL);

		json_set_number(yields, key,
				100 * sum->targets[target] / sum->yields);
	}
	json_set_text(yields, "reason", losses_why_no_yields(sum));
}

static void add_trace(json_object *root, const struct subject *of)
{
	const struct group *group = of->row->groups->pdata[of->arm];
	const struct losses *sum = group->losses;
	json_object *entry;
	enum cause cause;

	if (!sum)
		return;
	for (cause = 0; cause < CAUSES; cause++)
		add_causes(json_get(root, "causes"), of, sum, cause);
	entry = start_group(json_get(root, "traces"), of);
	json_set_u64(entry, "n", sum->repeats);
	json_set_number(entry, "lost_ns", sum->lost_ns / sum->repeats);
	json_set_number(entry, "module_lost_ns",
			sum->module_lost_ns / sum->repeats);
	json_set_number(entry, "unseen_ns", sum->unseen_ns / sum->repeats);
	json_set_number(entry, "clock_error_ns", sum->clock_error_ns);
	json_set_number(entry, "events", sum->events);
	json_set_number(entry, "lost_events", sum->lost_events);
	json_set_number(entry, "gaps", sum->gaps);
	json_set_number(entry, "dropped_gaps", sum->dropped_gaps);
	set_yields(json_add_object(entry, "yields"), sum);
}

static void add_leads(json_object *list, const struct subject *of)
{
	g_autoptr(GArray) leads = leads_find(of->row, of->arm);
	const struct lead *lead;

	for_each_element(lead, leads) {
		json_object *entry = start_group(list, of);

		json_set_text(entry, "metric", lead->name);
		json_set_number(entry, "base_mean", lead->base_mean);
		json_set_number(entry, "mean", lead->mean);
		json_set_number(entry, "p", lead->p);
		json_set_number(entry, "q", lead->q);
	}
}

static void add_case(json_object *root, struct subject *of)
{
	unsigned int i, arms = of->dataset->arms->len;

	for (i = 0; i < of->row->metrics->len; i++) {
		of->metric = of->row->metrics->pdata[i];
		if (of->dataset->chosen && !of->metric->headline)
			continue;
		for (of->arm = 0; of->arm < arms; of->arm++) {
			add_summary(json_get(root, "summaries"), of);
			if (of->arm)
				add_row(json_get(root, "rows"), of);
		}
	}
	for (of->arm = 0; of->arm < arms; of->arm++) {
		add_failures(json_get(root, "failures"), of);
		add_profile(json_get(root, "profiles"), of);
		add_trace(root, of);
		if (of->arm)
			add_leads(json_get(root, "leads"), of);
	}
}

json_object *export_json(const struct dataset *dataset)
{
	json_object *root = json_object_new_object();
	unsigned int i;

	json_set_u64(root, "schema", SCHEMA);
	json_add_array(root, "rows");
	json_add_array(root, "summaries");
	json_add_array(root, "failures");
	json_add_array(root, "profiles");
	json_add_array(root, "leads");
	json_add_array(root, "causes");
	json_add_array(root, "traces");
	warnings_save(root, dataset->warnings);

	for (i = 0; i < dataset->rows->len; i++) {
		struct subject of = { dataset, dataset->rows->pdata[i], NULL,
				      0 };

		add_case(root, &of);
	}
	return root;
}
