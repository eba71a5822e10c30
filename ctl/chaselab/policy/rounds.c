// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/comparison.h"
#include "import/load.h"
#include "policy/policy.h"
#include "results/writer.h"
#include "util/error.h"

/**
 * struct rounds - the policy
 * @policy: first, so that its functions can find the rest
 * @experiment: what it runs
 * @dir: its results
 * @metrics: as for dataset_choose(), or NULL
 * @next: the place in the schedule
 * @round: the one that @stopped is up to date for
 * @stopped: for each cell
 * @done: repeats
 * @failed: of those
 */
struct rounds {
	struct policy policy;
	const struct experiment *experiment;
	const char *dir;
	const char *const *metrics;
	unsigned int next;
	unsigned int round;
	bool *stopped;
	unsigned int done;
	unsigned int failed;
};

/* A resumed run goes on wherever the first one did. */
static bool is_up_for_a_look(const struct rounds *self, const struct cell *cell)
{
	const struct looks looks = { cell->settings.least_repeats,
				     cell->settings.repeats, 0 };

	return cell->arm_index && looks.least &&
	       looks_include(&looks, self->round) &&
	       !repeat_is_saved(self->dir,
				&(struct trial){ .cell = cell,
						 .round = self->round });
}

/* A metric that does not exist is for the table to refuse. */
static struct dataset *load(const struct rounds *self)
{
	struct dataset *dataset = dataset_load(&self->dir, 1, NULL);

	if (dataset && self->metrics)
		dataset_choose(dataset, self->metrics, NULL);
	return dataset;
}

/* The verdicts are those that compare gives. */
static void look(struct rounds *self)
{
	const struct experiment *experiment = self->experiment;
	g_autoptr(dataset_t) dataset = NULL;
	unsigned int i;

	for (i = 0; i < experiment->cell_count; i++) {
		const struct cell *cell = &experiment->cells[i];

		if (self->stopped[i] || !is_up_for_a_look(self, cell))
			continue;
		dataset = dataset ?: load(self);
		self->stopped[i] =
			dataset &&
			row_is_decided(dataset->rows->pdata[cell->case_index],
				       cell->arm_index);
	}
}

static bool is_needed(const struct rounds *self, const struct cell *cell)
{
	const bool *stopped = &self->stopped[cell - self->experiment->cells];
	unsigned int arm;

	if (cell->arm_index || !cell->settings.least_repeats)
		return !*stopped;
	for (arm = 1; arm < self->experiment->arm_count; arm++)
		if (!stopped[arm] && self->round < cell[arm].settings.repeats)
			return true;
	return false;
}

static const struct trial *next(struct policy *policy)
{
	struct rounds *self = (struct rounds *)policy;

	for (; self->next < policy->expected->len; self->next++) {
		const struct trial *trial = &g_array_index(
			policy->expected, struct trial, self->next);

		if (trial->round != self->round) {
			self->round = trial->round;
			look(self);
		}
		if (is_needed(self, trial->cell))
			return trial;
	}
	return NULL;
}

static void learn(struct policy *policy,
		  const struct trial *trial G_GNUC_UNUSED,
		  const GArray *figures)
{
	struct rounds *self = (struct rounds *)policy;

	self->next++;
	self->done++;
	self->failed += !figures;
}

/* A script must not take a table with holes in it for a whole one. */
static bool conclude(struct policy *policy, GError **error)
{
	const struct rounds *self = (struct rounds *)policy;

	return !self->failed || lab_fail(error, "%u of %u repeats failed",
					 self->failed, self->done);
}

static void release(struct policy *policy)
{
	g_free(((struct rounds *)policy)->stopped);
	g_array_unref(policy->expected);
	g_free(policy);
}

struct policy *policy_rounds(const struct experiment *experiment,
			     struct shard shard, const char *dir,
			     const char *const *metrics, GError **error)
{
	struct rounds self = {
		.policy = { schedule_new(experiment, shard, error), next, learn,
			    conclude, release },
		.experiment = experiment,
		.dir = dir,
		.metrics = metrics,
	};

	if (!self.policy.expected)
		return NULL;
	self.stopped = g_new0(bool, experiment->cell_count);
	return g_memdup2(&self, sizeof(self));
}
