// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy.h"
#include "util/error.h"

struct fixed {
	struct policy policy;
	unsigned int done;
	unsigned int failed;
};

static const struct trial *next(struct policy *policy)
{
	const struct fixed *self = (struct fixed *)policy;

	if (self->done == policy->expected->len)
		return NULL;
	return &g_array_index(policy->expected, struct trial, self->done);
}

static void learn(struct policy *policy,
		  const struct trial *trial G_GNUC_UNUSED,
		  const GArray *figures)
{
	struct fixed *self = (struct fixed *)policy;

	self->done++;
	self->failed += !figures;
}

/* A script must not take a table with holes in it for a whole one. */
static bool conclude(struct policy *policy, GError **error)
{
	const struct fixed *self = (struct fixed *)policy;

	return !self->failed || lab_fail(error, "%u of %u repeats failed",
					 self->failed, self->done);
}

static void release(struct policy *policy)
{
	g_array_unref(policy->expected);
	g_free(policy);
}

struct policy *policy_fixed(const struct experiment *experiment,
			    struct shard shard, GError **error)
{
	const struct fixed self = {
		.policy = { schedule_new(experiment, shard, error), next, learn,
			    conclude, release }
	};

	return self.policy.expected ? g_memdup2(&self, sizeof(self)) : NULL;
}
