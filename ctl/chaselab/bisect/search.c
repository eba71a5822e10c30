// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "compare/analysis/stats.h"
#include "bisect/search.h"
#include "util/array.h"

/* The chance at which a suspect is measured afresh, and at which it is then named. */
#define SUSPECT 0.75
#define CERTAIN 0.8

/* That of a range, where none can be named. */
#define COVERED 0.97

/* A commit that parts less than this from the rest is not worth a run. */
#define LEAST_SPLIT  0.005
#define MAX_SUSPECTS 6

/* As shares of the step: how far past either end a value counts, and the least noise. */
#define REACH	    0.5
#define LEAST_NOISE 0.1

#define WORD_BITS 64

struct reading {
	unsigned int commit;
	double value;
};

struct node {
	guint64 *ancestors; /* a bit for each, and for itself */
	GArray *parents;
	bool skipped;
	bool outside; /* it is no suspect, and its readings say nothing of the step */
	double chance;
};

/* @start and @step are from the medians of the two ends. */
struct search {
	unsigned int count;
	struct node *nodes;
	GArray *readings;
	double start;
	double step;
};

struct search *search_new(unsigned int commits)
{
	struct search *self = g_new0(struct search, 1);
	unsigned int i;

	self->count = commits;
	self->nodes = g_new0(struct node, commits);
	self->readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	for (i = 0; i < commits; i++) {
		self->nodes[i].ancestors = g_new0(guint64, i / WORD_BITS + 1);
		self->nodes[i].ancestors[i / WORD_BITS] = 1ULL << i % WORD_BITS;
		self->nodes[i].parents = g_array_new(FALSE, FALSE, sizeof(i));
	}
	return self;
}

void search_free(struct search *search)
{
	unsigned int i;

	if (!search)
		return;
	for (i = 0; i < search->count; i++) {
		g_free(search->nodes[i].ancestors);
		g_array_unref(search->nodes[i].parents);
	}
	g_array_unref(search->readings);
	g_free(search->nodes);
	g_free(search);
}

void search_link(struct search *search, unsigned int commit,
		 unsigned int parent)
{
	unsigned int word;

	g_array_append_val(search->nodes[commit].parents, parent);
	for (word = 0; word <= parent / WORD_BITS; word++)
		search->nodes[commit].ancestors[word] |=
			search->nodes[parent].ancestors[word];
}

void search_add(struct search *search, unsigned int commit, double value)
{
	g_array_append_vals(search->readings,
			    &(struct reading){ commit, value }, 1);
}

void search_skip(struct search *search, unsigned int commit)
{
	search->nodes[commit].skipped = true;
}

void search_exclude(struct search *search, unsigned int commit)
{
	search->nodes[commit].outside = true;
}

double search_chance(const struct search *search, unsigned int commit)
{
	return search->nodes[commit].chance;
}

static bool contains(const struct search *self, unsigned int commit,
		     unsigned int change)
{
	return change <= commit &&
	       self->nodes[commit].ancestors[change / WORD_BITS] >>
			       change % WORD_BITS &
		       1;
}

/* Of the readings @from there on. */
static struct summary summary_of(const struct search *self, unsigned int commit,
				 unsigned int from)
{
	g_autofree double *values = g_new(double, self->readings->len);
	const struct reading *all = (void *)self->readings->data;
	size_t count = 0;

	for (; from < self->readings->len; from++)
		if (all[from].commit == commit)
			values[count++] = all[from].value;
	return stats_summarize(values, count);
}

/* Of the readings, if @culprit made the step: with both means and the noise unknown. */
static double log_likelihood(const struct search *self, unsigned int culprit)
{
	double n[2] = {}, sum[2] = {}, squares = 0, total;
	const struct reading *reading;

	for_each_element(reading, self->readings) {
		double value =
			CLAMP((reading->value - self->start) / self->step,
			      -REACH, 1 + REACH);
		bool after = contains(self, reading->commit, culprit);

		if (self->nodes[reading->commit].outside)
			continue;
		n[after]++;
		sum[after] += value;
		squares += value * value;
	}
	total = n[0] + n[1];
	squares += total * LEAST_NOISE * LEAST_NOISE - sum[0] * sum[0] / n[0] -
		   sum[1] * sum[1] / n[1];
	return -(log(n[0] * n[1]) + (total - 2) * log(squares)) / 2;
}

/* Returns the likeliest commit. */
static unsigned int weigh(struct search *self)
{
	struct node *nodes = self->nodes;
	unsigned int i, best = 1;
	double top, total = 0;

	for (i = 1; i < self->count; i++) {
		nodes[i].chance = nodes[i].outside ? -INFINITY :
						     log_likelihood(self, i);
		if (nodes[i].chance > nodes[best].chance)
			best = i;
	}
	top = nodes[best].chance;
	for (i = 1; i < self->count; i++) {
		nodes[i].chance = exp(nodes[i].chance - top);
		total += nodes[i].chance;
	}
	for (i = 1; i < self->count; i++)
		nodes[i].chance /= total;
	return best;
}

/* The chance that @commit has the change. A linear history needs no bits. */
static double chance_within(const struct search *self, unsigned int commit,
			    const double *known)
{
	const GArray *parents = self->nodes[commit].parents;
	double chance = 0;
	unsigned int i;

	if (parents->len == 1)
		return known[g_array_index(parents, unsigned int, 0)] +
		       self->nodes[commit].chance;
	for (i = 1; i <= commit; i++)
		chance += contains(self, commit, i) ? self->nodes[i].chance : 0;
	return chance;
}

/* The commit that parts the chances most evenly, or 0 if none is worth a run. */
static unsigned int choose(const struct search *self)
{
	g_autofree double *within = g_new0(double, self->count);
	double widest = LEAST_SPLIT;
	unsigned int i, best = 0;

	for (i = 1; i < self->count; i++) {
		within[i] = chance_within(self, i, within);
		if (!self->nodes[i].skipped && !self->nodes[i].outside &&
		    fmin(within[i], 1 - within[i]) > widest) {
			widest = fmin(within[i], 1 - within[i]);
			best = i;
		}
	}
	return best;
}

static bool find_parent(const struct search *self, unsigned int commit,
			unsigned int *parent)
{
	const unsigned int *each;

	for_each_element(each, self->nodes[commit].parents) {
		*parent = *each;
		if (!self->nodes[*each].skipped)
			return !self->nodes[commit].skipped;
	}
	return false;
}

/* The likeliest commits, which together have that chance. */
static GArray *list_suspects(const struct search *self)
{
	GArray *left = g_array_new(FALSE, FALSE, sizeof(unsigned int));
	double least = 1, total = 0;
	unsigned int i;

	while (total < COVERED) {
		least /= 2;
		g_array_set_size(left, 0);
		for (i = 1, total = 0; i < self->count; i++) {
			if (self->nodes[i].chance < least)
				continue;
			total += self->nodes[i].chance;
			g_array_append_val(left, i);
		}
	}
	return left;
}

/* How far the mean of @commit's readings, @from there on, is along the step. */
static double level_of(const struct search *self, unsigned int commit,
		       unsigned int from)
{
	return (summary_of(self, commit, from).mean - self->start) / self->step;
}

/*
 * A branch may have forked before the good end, from a commit that was bad for a
 * reason that was mended later. It is bad throughout, and hides nothing.
 */
static void exclude_branch(struct search *self, unsigned int fork)
{
	unsigned int i;

	for (i = fork; i < self->count; i++)
		if (contains(self, i, fork) && !contains(self, i, 0))
			search_exclude(self, i);
}

/* False if the probe has failed. Sets *@confirmed to @commit, or to 0. */
static bool confirm(struct search *self, const struct probe *probe,
		    unsigned int parent, unsigned int commit,
		    unsigned int *confirmed)
{
	unsigned int from = self->readings->len;
	bool differ = false;
	double before;

	if (!probe->afresh(probe->data, parent, commit, &differ))
		return false;
	before = level_of(self, parent, from);
	*confirmed = differ && level_of(self, commit, from) - before >=
					     SEARCH_HALF ?
			     commit :
			     0;
	if (!*confirmed && self->nodes[parent].outside && before >= SEARCH_HALF)
		exclude_branch(self, parent);
	return true;
}

GArray *search_run(struct search *search, const struct probe *probe,
		   bool *found)
{
	unsigned int confirmed = 0, suspects = 0;

	search->start = summary_of(search, 0, 0).median;
	search->step =
		summary_of(search, search->count - 1, 0).median - search->start;
	/* Medians can agree where means do not. */
	search->step = search->step ?: fabs(search->start) ?: 1;
	for (;;) {
		unsigned int best = weigh(search), next = choose(search),
			     from = search->readings->len, parent;
		double chance = search->nodes[best].chance;

		*found = best == confirmed && chance >= CERTAIN;
		if (*found)
			return g_array_append_val(
				g_array_new(FALSE, FALSE, sizeof(best)), best);
		if (from >= SEARCH_MAX_RUNS)
			break;
		if (best != confirmed && chance >= SUSPECT &&
		    suspects < MAX_SUSPECTS &&
		    find_parent(search, best, &parent)) {
			/* One that has never run may not build. */
			next = !summary_of(search, parent, 0).n ? parent :
			       !summary_of(search, best, 0).n	? best :
								  0;
			if (!next) {
				suspects++;
				if (!confirm(search, probe, parent, best,
					     &confirmed))
					return NULL;
				continue;
			}
		}
		if (!next)
			break;
		if (!probe->once(probe->data, next))
			return NULL;
	}
	return list_suspects(search);
}
