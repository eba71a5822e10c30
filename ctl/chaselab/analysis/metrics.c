// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include <kchase/spec.h>

#include "analysis/metrics.h"
#include "util/text.h"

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

struct rule {
	const char *name;
	const char *field;
	enum fold fold;
	enum better better;
	const char *unit; /* NULL: the job's operations a second */
};

static const struct rule job_rules[] = {
	{ "ops_per_s", "ops_per_s", FOLD_SUM, BETTER_HIGHER, NULL },
	{ "total_samples", "samples", FOLD_SUM, BETTER_HIGHER, "samples" },
	{ "stalls", "stalls", FOLD_SUM, BETTER_LOWER, "intervals" },
	{ "ns_per_op", "ops", FOLD_THREAD_TIME_PER, BETTER_LOWER, "ns" },
	{ "bytes_per_s", "bytes_per_s", FOLD_SUM, BETTER_HIGHER, "bytes/s" },
	{ "max_gap_ns", "max_gap_ns", FOLD_MAX, BETTER_LOWER, "ns" },
	{ "steal_ns", "steal_ns", FOLD_SUM, BETTER_LOWER, "ns" },
	{ "steal_pct", "steal_ns", FOLD_PCT_OF_CPU_TIME, BETTER_LOWER,
	  "% of vCPU time" },
	{ "holder_preemptions", "holder_preemptions", FOLD_SUM, BETTER_LOWER,
	  "holds" },
	{ "holder_lost_ns", "holder_lost_ns", FOLD_SUM, BETTER_LOWER, "ns" },
	{ "holder_lost_pct", "holder_lost_ns", FOLD_PCT_OF_LOCK_TIME,
	  BETTER_LOWER, "% of lock time" },
	{ "waiter_lost_ns", "waiter_lost_ns", FOLD_SUM, BETTER_LOWER, "ns" },
	{ "waiter_lost_pct", "waiter_lost_ns", FOLD_PCT_OF_LOCK_TIME,
	  BETTER_LOWER, "% of lock time" },
	{ "wait_pct", "wait_ns.total", FOLD_PCT_OF_THREAD_TIME, BETTER_LOWER,
	  "% of thread time" },
	{ "wait_p99_ns", "wait_ns.p99", FOLD_MAX, BETTER_LOWER, "ns" },
	{ "latency_p99_ns", "latency_ns.p99", FOLD_MAX, BETTER_LOWER, "ns" },
	{ "interruptions", "interruptions", FOLD_SUM, BETTER_LOWER, "gaps" },
	{ "lost_pct", "lost_ns", FOLD_PCT_OF_THREAD_TIME, BETTER_LOWER,
	  "% of thread time" },
	{ "fairness", "fairness", FOLD_MEAN, BETTER_HIGHER, "Jain's index" },
	{ "violations", "violations", FOLD_SUM, BETTER_LOWER, "violations" },
};

/*
 * The host's window opens only once the last guest has answered, so under load
 * it is shorter than the guests'. Rates allow for that, and totals cannot.
 */
static const struct host_rule {
	const char *name;
	const char *counter;
	const char *unit;
	double per_ns; /* what to divide by the window; 0 for the total */
} host_rules[] = {
	{ "swap_ins", "swap_ins", "pages", 0 },
	{ "swap_ins_per_s", "swap_ins", "pages/s", NSEC_PER_SEC },
	{ "refaults", "refaults", "pages", 0 },
	{ "refaults_per_s", "refaults", "pages/s", NSEC_PER_SEC },
	{ "exits", "exits", "exits", 0 },
	{ "exits_per_s", "exits", "exits/s", NSEC_PER_SEC },
	{ "run_delay_ns", "run_delay_ns", "ns", 0 },
	{ "memory_pressure_pct", "memory_pressure_ns", "% of the time", 100 },
	{ "cpu_pressure_pct", "cpu_pressure_ns", "% of the time", 100 },
};

/* One guest's NAN makes the fleet's figure NAN, and not too small. */
struct fraction {
	double top;
	double bottom;
};

struct job_sums {
	char *op_unit;
	struct fraction of[ARRAY_SIZE(job_rules)];
};

struct fleet_metrics {
	json_object *settings;
	unsigned int guests;
	double value;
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

struct fleet_metrics *fleet_metrics_new(json_object *settings)
{
	struct fleet_metrics *fleet = g_new0(struct fleet_metrics, 1);

	fleet->settings = settings;
	return fleet;
}

void fleet_metrics_free(struct fleet_metrics *fleet)
{
	size_t i;

	for (i = 0; i < fleet->job_count; i++)
		g_free(fleet->jobs[i].op_unit);
	g_free(fleet);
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

static void add_job(struct fleet_metrics *fleet, struct job_sums *sums,
		    json_object *job, double elapsed_ns)
{
	size_t i;

	if (!sums->op_unit)
		sums->op_unit = metric_op_unit(job);
	for (i = 0; i < ARRAY_SIZE(job_rules); i++) {
		const struct rule *rule = &job_rules[i];
		struct fraction part = share_of(rule, job, elapsed_ns);
		struct fraction *sum = &sums->of[i];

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

bool fleet_metrics_add(struct fleet_metrics *fleet, json_object *guest)
{
	fleet->guests++;
	if (json_get(fleet->settings, "job"))
		return add_stats(fleet, json_get(guest, "stats"));
	fleet->value += json_get_number(guest, "command.value");
	fleet->seconds += json_get_number(guest, "command.seconds");
	return isfinite(fleet->value);
}

unsigned int fleet_metrics_jobs(const struct fleet_metrics *fleet)
{
	return fleet->job_count;
}

double fleet_metrics_rate(const struct fleet_metrics *fleet)
{
	return fleet->job_count ? fleet->ops_per_s : NAN;
}

double fleet_metrics_wait_pct(const struct fleet_metrics *fleet)
{
	return fleet->waited.top > 0 ?
		       fleet->waited.top / fleet->waited.bottom :
		       NAN;
}

bool fleet_metrics_stalled(const struct fleet_metrics *fleet)
{
	return fleet->stalled;
}

struct target {
	struct row *row;
	struct group *group;
	GError **error;
};

static bool give(const struct target *to, const struct metric *metric,
		 double value)
{
	return !isfinite(value) ||
	       row_add_value(to->row, to->group, metric, value, to->error);
}

/* A stream's operations are blocks, and nobody counts a clock's readings. */
static const char *choose_headline(const struct job_sums *sums)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(job_rules); i++)
		if (!isnan(sums->of[i].top) &&
		    (!strcmp(job_rules[i].name, "bytes_per_s") ||
		     !strcmp(job_rules[i].name, "lost_pct")))
			return job_rules[i].name;
	return "ops_per_s";
}

static bool give_job(const struct target *to, const struct job_sums *sums,
		     unsigned int index)
{
	g_autofree char *rate = g_strconcat(sums->op_unit, "/s", NULL);
	const char *headline = choose_headline(sums);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(job_rules); i++) {
		const struct rule *rule = &job_rules[i];
		g_autofree char *name = metric_name_for_job(rule->name, index);
		struct metric metric = { name, (char *)rule->unit ?: rate,
					 rule->better,
					 !strcmp(rule->name, headline) };

		if (!give(to, &metric, sums->of[i].top / sums->of[i].bottom))
			return false;
	}
	return true;
}

/* Rates add up over the guests, and times do not. */
static bool give_command(const struct target *to,
			 const struct fleet_metrics *fleet)
{
	static const struct metric rate = { "value", "sum over guests",
					    BETTER_HIGHER, true };
	static const struct metric time = { "value", "mean over guests",
					    BETTER_LOWER, true };
	struct metric seconds = { "seconds", "s", BETTER_LOWER, true };
	const char *better = json_get_text(fleet->settings, "better", "");
	double mean = fleet->value / fleet->guests;

	if (!json_get(fleet->settings, "metric"))
		return give(to, &seconds, mean);
	seconds.headline = false;
	return (!strcmp(better, "lower") ? give(to, &time, mean) :
					   give(to, &rate, fleet->value)) &&
	       give(to, &seconds, fleet->seconds / fleet->guests);
}

static bool give_host(const struct target *to, json_object *record)
{
	double window_ns = json_get_number(record, "window.end_ns") -
			   json_get_number(record, "window.start_ns");
	const struct host_rule *rule;

	for (rule = host_rules; rule < host_rules + ARRAY_SIZE(host_rules);
	     rule++) {
		struct metric metric = { (char *)rule->name, (char *)rule->unit,
					 BETTER_LOWER, false };
		double value = json_get_number(json_get(record, "counters"),
					       rule->counter);

		if (!give(to, &metric,
			  rule->per_ns ? value * rule->per_ns / window_ns :
					 value))
			return false;
	}
	return true;
}

bool fleet_metrics_commit(const struct fleet_metrics *fleet,
			  json_object *record, struct row *row,
			  struct group *group, GError **error)
{
	const struct target to = { row, group, error };
	size_t i;

	if (!fleet->job_count && !give_command(&to, fleet))
		return false;
	for (i = 0; i < fleet->job_count; i++)
		if (!give_job(&to, &fleet->jobs[i], i))
			return false;
	return give_host(&to, record);
}
