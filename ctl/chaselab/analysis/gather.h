/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What figures.c shares with the files that work out each kind of figure. */
#ifndef ANALYSIS_GATHER_H
#define ANALYSIS_GATHER_H

#include "analysis/figures.h"

#define MAX_UNIT_CHARS 24

/* Where figures go. Each name gets @prefix, and none of a @load is a headline. */
struct figure_list {
	GArray *all;
	const char *prefix;
	bool load;
	GError **error; /* for a file that is damaged, which fails the repeat */
};

/* Returns its metric, or NULL if @value is not finite and so is left out. */
struct metric *figure_give(const struct figure_list *to, const char *name,
			   const char *unit, enum better better, bool headline,
			   double value);

/* What each guest of a group got, for Jain's index. */
struct shares {
	unsigned int count;
	double sum;
	double squares;
};

void shares_add(struct shares *shares, double share);
void shares_give(const struct shares *shares, const struct figure_list *to);

/**
 * struct gatherer - makes one kind of figure from the guests of one group
 * @start: a new state, or NULL if the group's @settings have nothing for it
 * @add: takes guest number @index; returns NULL, or what is wrong with it
 * @give: gives the figures
 * @free: frees the state
 */
struct gatherer {
	void *(*start)(json_object *settings, const struct repeat *repeat);
	const char *(*add)(void *state, json_object *guest, unsigned int index);
	void (*give)(void *state, const struct figure_list *to);
	void (*free)(void *state);
};

extern const struct gatherer job_gatherer, command_gatherer, cost_gatherer,
	event_gatherer;

/* From a state of the job_gatherer. */
void job_gatherer_context(const void *state, struct profile_context *context);

/* The figures of the repeat as a whole. */
void host_figures_give(const struct figure_list *to,
		       const struct repeat *repeat);
void event_figures_give(const struct figure_list *to,
			const struct repeat *repeat);

#endif /* ANALYSIS_GATHER_H */
