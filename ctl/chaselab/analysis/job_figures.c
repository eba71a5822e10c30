// SPDX-License-Identifier: GPL-2.0-or-later
/* The figures of the module's jobs, over the guests of a group. */
#include <math.h>

#include <kchase/figure.h>
#include <kchase/spec.h>

#include "analysis/gather.h"
#include "util/text.h"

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

struct jobs {
	struct shares rates; /* of the first job */
	struct fraction waited;
	size_t count;
	struct job_sums sums[KCHASE_MAX_JOBS];
};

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

static void add_job(struct jobs *all, struct job_sums *sums, json_object *job,
		    double elapsed_ns)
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
	all->waited.top += 100 * fmax(json_get_number(job, "wait_ns.total"), 0);
	/* perf sees every thread, so the share to set beside it must too. */
	all->waited.bottom += (double)json_count(job, "threads") * elapsed_ns;
}

static void *start(json_object *settings,
		   const struct repeat *repeat G_GNUC_UNUSED)
{
	return json_get(settings, "job") ? g_new0(struct jobs, 1) : NULL;
}

static const char *add(void *state, json_object *guest,
		       unsigned int index G_GNUC_UNUSED)
{
	double elapsed_ns = json_get_number(guest, "stats.elapsed_ns");
	size_t i, count = json_count(guest, "stats.jobs");
	struct jobs *all = state;

	if (!count || count > KCHASE_MAX_JOBS ||
	    (all->count && count != all->count))
		return "has no result";
	all->count = count;
	for (i = 0; i < count; i++) {
		json_object *job = json_at(guest, "stats.jobs", i);

		if (!(json_get_number(job, "ops_per_s") >= 0) &&
		    !guest_is_load(guest))
			return "has no result";
		add_job(all, &all->sums[i], job, elapsed_ns);
	}
	shares_add(&all->rates, json_get_number(json_at(guest, "stats.jobs", 0),
						"ops_per_s"));
	return NULL;
}

static void give_job(const struct figure_list *to, const struct job_sums *sums,
		     unsigned int index)
{
	g_autofree char *rate = g_strconcat(sums->op_unit, "/s", NULL);
	g_autofree char *part = part_new("", index);
	const struct sum *sum, *headline = NULL;

	for_each_element(sum, sums->sums)
		if (sum->rule.headline)
			headline = sum;
	for_each_element(sum, sums->sums) {
		const struct rule *rule = &sum->rule;
		g_autofree char *name = g_strconcat(part, rule->name, NULL);

		figure_give(to, name, rule->unit ?: rate, rule->better,
			    sum == headline, sum->of.top / sum->of.bottom);
	}
}

static void give(void *state, const struct figure_list *to)
{
	const struct jobs *all = state;
	size_t i;

	for (i = 0; i < all->count; i++)
		give_job(to, &all->sums[i], i);
	shares_give(&all->rates, to);
}

void job_gatherer_context(const void *state, struct profile_context *context)
{
	const struct jobs *all = state;

	context->jobs = all->count;
	context->ops_per_s = all->rates.sum;
	context->wait_pct = all->waited.top > 0 ?
				    all->waited.top / all->waited.bottom :
				    NAN;
}

static void free_state(void *state)
{
	struct jobs *all = state;
	size_t i;

	for (i = 0; i < all->count; i++) {
		g_free(all->sums[i].op_unit);
		g_clear_pointer(&all->sums[i].sums, g_array_unref);
	}
	g_free(all);
}

const struct gatherer job_gatherer = { start, add, give, free_state };
