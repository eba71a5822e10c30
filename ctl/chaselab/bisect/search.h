/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the commit at which a noisy value steps. method.md has the method. */
#ifndef BISECT_SEARCH_H
#define BISECT_SEARCH_H

#include <glib.h>
#include <stdbool.h>

#define SEARCH_MAX_COMMITS 32768
#define SEARCH_MAX_RUNS	   300

/* Rounds of the two ends, and of a suspect and its parent. */
#define SEARCH_LEAST	  3
#define SEARCH_END_MOST	  14
#define SEARCH_CHECK_MOST 20

/* What a culprit must have of the step. */
#define SEARCH_HALF 0.5

/* Commit 0 is the good one, and the last is the bad one. Parents come first. */
struct search;

/**
 * struct probe - measures; each passes its values to search_add()
 * @once: one run of @commit, or else search_skip(). False ends the search.
 * @afresh: new runs of a suspect and of its @parent, by turns; sets *@differ if
 *          the judgement of those alone is that they do
 * @data: for both
 */
struct probe {
	bool (*once)(void *data, unsigned int commit);
	bool (*afresh)(void *data, unsigned int parent, unsigned int commit,
		       bool *differ);
	void *data;
};

struct search *search_new(unsigned int commits);
void search_free(struct search *search);

/* In order of @commit, and for each its first parent first. */
void search_link(struct search *search, unsigned int commit,
		 unsigned int parent);

/* @commit is a parent from before the range, and so not the culprit. */
void search_exclude(struct search *search, unsigned int commit);

void search_add(struct search *search, unsigned int commit, double value);
void search_skip(struct search *search, unsigned int commit);

/*
 * Both ends must have values, which differ. Returns a new array of the commits
 * that are left, or NULL if the probe has failed. *@found says whether there is
 * one, and it has been seen to differ from its parent by half the step or more.
 */
GArray *search_run(struct search *search, const struct probe *probe,
		   bool *found);

/* How likely @commit is, once that has returned. */
double search_chance(const struct search *search, unsigned int commit);

#endif /* BISECT_SEARCH_H */
