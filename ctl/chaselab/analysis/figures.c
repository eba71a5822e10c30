// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include <kchase/figure.h>
#include <kchase/spec.h>

#include "analysis/figures.h"
#include "util/text.h"
#include "util/unit.h"

#define MAX_UNIT_CHARS 24

/* How a field of the guests' jobs becomes a figure for the fleet. */
enum fold {
	FOLD_SUM,
	FOLD_MAX,
	FOLD_MEAN,
	FOLD_THREAD_TIME_PER, /* threads x elapsed, over the field */
	FOLD_PCT_OF_THREAD_TIME,
	FOLD_PCT_OF_CPU_TIME,
	FOLD_PCT_OF_LOCK_TIME,
};

/* The last @headline that a job has is its own. */
struct rule {
	bool headline;
	const char *name;
	const char *field;
	enum fold fold;
	enum better better;
	const char *unit; /* NULL: the job's operations a second */
};

/* What every job has. Its workload declares the rest. */
static const struct rule common_rules[] = {
	{ true, "ops_per_s", "ops_per_s", FOLD_SUM, BETTER_HIGHER, NULL },
	{ false, "total_samples", "samples", FOLD_SUM, BETTER_HIGHER,
	  "samples" },
	{ false, "stalls", "stalls", FOLD_SUM, BETTER_LOWER, "intervals" },
	{ false, "ns_per_op", "ops", FOLD_THREAD_TIME_PER, BETTER_LOWER, "ns" },
	{ false, "max_gap_ns", "max_gap_ns", FOLD_MAX, BETTER_LOWER, "ns" },
	{ false, "steal_ns", "steal_ns", FOLD_SUM, BETTER_LOWER, "ns" },
	{ false, "steal_pct", "steal_ns", FOLD_PCT_OF_CPU_TIME, BETTER_LOWER,
	  "% of vCPU time" },
	{ false, "fairness", "fairness", FOLD_MEAN, BETTER_HIGHER,
	  "Jain's index" },
};

/* One guest's NAN makes the fleet's figure NAN, and not too small. */
struct fraction {
	double top;
	double bottom;
};

struct sum {
	struct rule rule;
	struct fraction of;
};

struct job_sums {
	char *op_unit;
	GArray *sums;
};

struct fleet_metrics {
	json_object *settings;
	unsigned int guests;
	double value;
	char *unit; /* of the value, as guest 0 printed it */
	enum unit_match match; /* the worst of the other guests' units */
	double seconds;
	double ops_per_s;
	bool stalled;
	struct fraction waited;
	size_t job_count;
	struct job_sums jobs[KCHASE_MAX_JOBS];
};

char *metric_name_for_job(const char *metric, unsigned int index)
{
	return index ? g_strdup_printf("job%u.%s", index, metric) :
		       g_strdup(metric);
}

char *metric_op_unit(json_object *job)
{
	return text_excerpt(json_get_text(job, "op_unit", "ops"),
			    MAX_UNIT_CHARS);
}

static double distinct_cpus(json_object *job)
{
	g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);
	size_t i, threads = json_count(job, "threads");

	for (i = 0; i < threads; i++)
		g_hash_table_add(
			cpus, GSIZE_TO_POINTER(json_get_u64(
				      json_at(job, "threads", i), "cpu", 0)));
	return g_hash_table_size(cpus);
}

static struct fraction share_of(const struct rule *rule, json_object *job,
				double elapsed_ns)
{
	double value = json_get_number(job, rule->field);
	double thread_ns = (double)json_count(job, "threads") * elapsed_ns;
	double locks = (double)json_get_u64(job, "knobs.locks", 1);

	switch (rule->fold) {
	case FOLD_THREAD_TIME_PER:
		return (struct fraction){ thread_ns, value };
	case FOLD_PCT_OF_THREAD_TIME:
		return (struct fraction){ 100 * value, thread_ns };
	case FOLD_PCT_OF_CPU_TIME:
		return (struct fraction){ 100 * value,
					  distinct_cpus(job) * elapsed_ns };
	case FOLD_PCT_OF_LOCK_TIME:
		return (struct fraction){ 100 * value, locks * elapsed_ns };
	default:
		return (struct fraction){ value, 1 };
	}
}

int metric_workload(json_object *job)
{
	struct kchase_error unused;
	const struct kchase_schema *schema =
		kchase_schema_find(json_get_text(job, "workload", ""), &unused);

	return schema ? (int)(schema - kchase_schemas) : -1;
}

static void add_rule(GArray *sums, struct rule rule)
{
	struct sum sum = { .rule = rule };

	if (rule.name)
		g_array_append_val(sums, sum);
}

static void add_own_rules(GArray *sums, const struct kchase_figure *own)
{
	bool worst = own->style == KCHASE_STYLE_MEDIAN ||
		     own->style == KCHASE_STYLE_PERCENTILE;
	bool of_locks = own->style == KCHASE_STYLE_LOCK_TIME;

	add_rule(sums, (struct rule){
			       own->headline && !own->share, own->metric,
			       own->field.name, worst ? FOLD_MAX : FOLD_SUM,
			       own->style == KCHASE_STYLE_RATE ? BETTER_HIGHER :
								 BETTER_LOWER,
			       own->unit });
	add_rule(sums,
		 (struct rule){ own->headline, own->share, own->field.name,
				of_locks ? FOLD_PCT_OF_LOCK_TIME :
					   FOLD_PCT_OF_THREAD_TIME,
				BETTER_LOWER,
				of_locks ? "% of lock time" :
					   "% of thread time" });
}

static void begin_job(struct job_sums *sums, json_object *job)
{
	int workload = metric_workload(job);
	const struct kchase_figure *own;
	size_t i;

	sums->op_unit = metric_op_unit(job);
	sums->sums = g_array_new(FALSE, FALSE, sizeof(struct sum));
	for (i = 0; i < ARRAY_SIZE(common_rules); i++)
		add_rule(sums->sums, common_rules[i]);
	if (workload >= 0)
		kchase_for_each_figure(own, workload)
			add_own_rules(sums->sums, own);
}

static void add_job(struct fleet_metrics *fleet, struct job_sums *sums,
		    json_object *job, double elapsed_ns)
{
	struct sum *each;

	if (!sums->sums)
		begin_job(sums, job);
	for_each_element(each, sums->sums) {
		const struct rule *rule = &each->rule;
		struct fraction part = share_of(rule, job, elapsed_ns);
		struct fraction *sum = &each->of;

		if (rule->fold != FOLD_MAX)
			sum->top += part.top;
		else if (isnan(part.top) || part.top > sum->top)
			sum->top = part.top;
		if (rule->fold == FOLD_SUM || rule->fold == FOLD_MAX)
			sum->bottom = 1;
		else
			sum->bottom += part.bottom;
	}
	fleet->waited.top +=
		100 * fmax(json_get_number(job, "wait_ns.total"), 0);
	/* perf sees every thread, so the share to set beside it must too. */
	fleet->waited.bottom += (double)json_count(job, "threads") * elapsed_ns;
}

static bool add_stats(struct fleet_metrics *fleet, json_object *stats)
{
	double elapsed_ns = json_get_number(stats, "elapsed_ns");
	size_t i, jobs = json_count(stats, "jobs");

	if (!jobs || jobs > KCHASE_MAX_JOBS ||
	    (fleet->job_count && jobs != fleet->job_count))
		return false;
	fleet->job_count = jobs;
	for (i = 0; i < jobs; i++) {
		json_object *job = json_at(stats, "jobs", i);

		if (!(json_get_number(job, "ops_per_s") >= 0))
			return false;
		add_job(fleet, &fleet->jobs[i], job, elapsed_ns);
		fleet->stalled |= json_get_number(job, "stalls") > 0;
	}
	fleet->ops_per_s +=
		json_get_number(json_at(stats, "jobs", 0), "ops_per_s");
	return true;
}

/* These return NULL, or what is wrong with the guest. */
static const char *add_command(struct fleet_metrics *fleet,
			       json_object *command)
{
	const char *saved = json_get_text(command, "unit", NULL);
	g_autofree char *unit = saved ? text_excerpt(saved, MAX_UNIT_CHARS) :
					NULL;
	double value = json_get_number(command, "value");
	enum unit_match match;

	if (!fleet->unit)
		fleet->unit = g_strdup(unit);
	match = unit ? unit_convert(&value, unit, fleet->unit) : UNIT_EXACT;
	fleet->match = MAX(fleet->match, match);
	if (match > UNIT_ROUGH &&
	    (unit_is_known(unit) || unit_is_known(fleet->unit)))
		return "gave its metric in a unit that cannot be added to guest 0's";
	fleet->value += value;
	fleet->seconds += json_get_number(command, "seconds");
	return isfinite(fleet->value) ? NULL : "has no result";
}

static const char *add_guest(struct fleet_metrics *fleet, json_object *guest)
{
	fleet->guests++;
	if (!json_get(fleet->settings, "job"))
		return add_command(fleet, json_get(guest, "command"));
	return add_stats(fleet, json_get(guest, "stats")) ? NULL :
							    "has no result";
}

/* Nothing of a repeat may count until all its guests are known to be there. */
static void add_guests(struct fleet_metrics *fleet, struct repeat *repeat)
{
	unsigned int i;

	for (i = 0; i < repeat->guests && !repeat->failure; i++) {
		g_autoptr(GError) error = NULL;
		g_autoptr(json_object) guest =
			repeat_read_guest(repeat, i, &error);
		const char *fault = guest ? add_guest(fleet, guest) : NULL;

		if (!guest)
			repeat->failure = g_strdup(error->message);
		else if (fault)
			repeat->failure =
				g_strdup_printf("guest %u %s", i, fault);
	}
	repeat->stalled = fleet->stalled;
}

static void figure_clear(void *data)
{
	struct figure_value *figure = data;

	g_free(figure->metric.name);
	g_free(figure->metric.unit);
	g_free(figure->metric.printed);
}

static void give(GArray *figures, const char *name, const char *unit,
		 enum better better, bool headline, double value)
{
	struct figure_value figure = { { .name = g_strdup(name),
					 .unit = g_strdup(unit),
					 .better = better,
					 .headline = headline },
				       value };

	if (isfinite(value))
		g_array_append_val(figures, figure);
	else
		figure_clear(&figure);
}

static void give_job(GArray *to, const struct job_sums *sums,
		     unsigned int index)
{
	g_autofree char *rate = g_strconcat(sums->op_unit, "/s", NULL);
	const struct sum *sum, *headline = NULL;

	for_each_element(sum, sums->sums)
		if (sum->rule.headline)
			headline = sum;
	for_each_element(sum, sums->sums) {
		const struct rule *rule = &sum->rule;
		g_autofree char *name = metric_name_for_job(rule->name, index);

		give(to, name, rule->unit ?: rate, rule->better,
		     sum == headline, sum->of.top / sum->of.bottom);
	}
}

/* Rates add up over the guests, and times do not. */
static void give_command(GArray *to, const struct fleet_metrics *fleet)
{
	const char *better = json_get_text(fleet->settings, "better", "");
	double mean = fleet->value / fleet->guests;
	struct metric *value;

	if (!json_get(fleet->settings, "metric")) {
		give(to, "seconds", "s", BETTER_LOWER, true, mean);
		return;
	}
	if (!strcmp(better, "lower"))
		give(to, "value", "mean over guests", BETTER_LOWER, true, mean);
	else
		give(to, "value", "sum over guests", BETTER_HIGHER, true,
		     fleet->value);
	value = &g_array_index(to, struct figure_value, to->len - 1).metric;
	value->printed = g_strdup(fleet->unit);
	value->among_guests = fleet->match;
	give(to, "seconds", "s", BETTER_LOWER, false,
	     fleet->seconds / fleet->guests);
}

/*
 * The host's window opens only once the last guest has answered, so under load
 * it is shorter than the guests'. Rates allow for that, and totals cannot.
 */
static void give_counter(GArray *to, const struct host_counter *counter,
			 json_object *record)
{
	double window_ns = json_get_number(record, "window.end_ns") -
			   json_get_number(record, "window.start_ns");
	double total =
		json_get_number(json_get(record, "counters"), counter->name);
	g_autofree char *name = g_strconcat(counter->name, "_per_s", NULL);
	g_autofree char *unit = g_strconcat(counter->unit, "/s", NULL);

	if (counter->unit)
		give(to, counter->name, counter->unit, BETTER_LOWER, false,
		     total);
	if (counter->rate)
		give(to, name, unit, BETTER_LOWER, false,
		     total * NSEC_PER_SEC / window_ns);
	if (counter->share)
		give(to, counter->share, "% of the time", BETTER_LOWER, false,
		     total * 100 / window_ns);
}

static void give_host(GArray *to, json_object *record)
{
	unsigned int rank;

	for (rank = 0; rank <= G_MAXUINT8; rank++)
		for_each_counter(counter)
			if (counter->rank == rank)
				give_counter(to, counter, record);
}

GArray *figures_measure(struct repeat *repeat, json_object *settings,
			struct profile_context *context)
{
	struct fleet_metrics fleet = { .settings = settings };
	GArray *figures = NULL;
	size_t i;

	add_guests(&fleet, repeat);
	if (!repeat->failure) {
		figures =
			g_array_new(FALSE, FALSE, sizeof(struct figure_value));
		g_array_set_clear_func(figures, figure_clear);
		if (!fleet.job_count)
			give_command(figures, &fleet);
		for (i = 0; i < fleet.job_count; i++)
			give_job(figures, &fleet.jobs[i], i);
		give_host(figures, repeat->record);

		context->jobs = fleet.job_count;
		context->ops_per_s = fleet.job_count ? fleet.ops_per_s : NAN;
		context->wait_pct =
			fleet.waited.top > 0 ?
				fleet.waited.top / fleet.waited.bottom :
				NAN;
	}
	for (i = 0; i < fleet.job_count; i++) {
		g_free(fleet.jobs[i].op_unit);
		g_clear_pointer(&fleet.jobs[i].sums, g_array_unref);
	}
	g_free(fleet.unit);
	return figures;
}

GArray *figures_of_repeat(const char *dir, const struct trial *trial)
{
	const struct cell *cell = trial->cell;
	g_autoptr(json_object) settings = settings_save(&cell->settings);
	struct repeat *repeat = repeat_read(dir, cell->case_index,
					    cell->arm_index, trial->round);
	struct profile_context context;
	GArray *figures;

	repeat_check_place(repeat, cell->case_name, cell->arm_name);
	figures = figures_measure(repeat, settings, &context);
	repeat_free(repeat);
	return figures;
}
