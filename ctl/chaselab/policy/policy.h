/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What runs next, given the results so far. */
#ifndef POLICY_POLICY_H
#define POLICY_POLICY_H

#include "analysis/figures.h"

/**
 * struct policy - a way to choose trials
 * @expected: of struct trial: those that it expects to ask for, in order
 * @next: the next trial, which lasts until free(); NULL when it has enough
 * @learn: gets that trial's figures_of_repeat(), or NULL if it failed. A resumed
 *         run tells it of the saved repeats too, so it chooses as it did before.
 * @conclude: fails if the outcome should make chaselab fail
 * @free: ends it
 */
struct policy {
	GArray *expected;
	const struct trial *(*next)(struct policy *self);
	void (*learn)(struct policy *self, const struct trial *trial,
		      const GArray *figures);
	bool (*conclude)(struct policy *self, GError **error);
	void (*free)(struct policy *self);
};

/*
 * Each repeat of @shard, less those that a verdict has made needless. It reads the
 * verdicts from the results directory @dir, on @metrics if that is not NULL. It
 * fails as schedule_new().
 */
struct policy *policy_rounds(const struct experiment *experiment,
			     struct shard shard, const char *dir,
			     const char *const *metrics, GError **error);

static inline void policy_free(struct policy *policy)
{
	policy->free(policy);
}

typedef struct policy policy_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(policy_t, policy_free)

#endif /* POLICY_POLICY_H */
