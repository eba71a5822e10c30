/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What keeps an experiment from running, found before the first boot: each cell
 * against the table of runner/checks.h.
 */
#ifndef RUN_PREFLIGHT_H
#define RUN_PREFLIGHT_H

#include "run/site/site.h"

/**
 * struct preflight - the checks of one experiment
 * @experiment: it
 * @site: where it is to run
 * @options: how
 * @problems: from argv_new(); gets a sentence for each, with the remedy
 * @cell: the one in hand; this and the rest are the preflight's own
 * @settings: the group in hand
 * @host: the cell's
 * @guests: its number of them, or 0 if that is a problem
 * @image: what they boot from, in the second stage
 * @kvm: the guests of the last cell in that stage are not emulated
 * @chosen: there has been such a cell
 */
struct preflight {
	const struct experiment *experiment;
	const struct site *site;
	const struct repeat_options *options;
	GPtrArray *problems;

	const struct settings *cell;
	const struct settings *settings;
	struct site_host host;
	unsigned int guests;
	const struct guest_image *image;
	bool kvm;
	bool chosen;
};

/* The first stage: all that needs no kernel. Give it each cell, in order. */
void preflight_cell(struct preflight *pre, const struct settings *settings);

/* The second, for each group with guests. For a plan, @image has only its kernel. */
bool preflight_image(struct preflight *pre, const struct settings *cell,
		     const struct settings *group,
		     const struct guest_image *image, GError **error);

/* A new sentence if the fleet may not fit in memory and swap, or NULL. */
char *preflight_memory_warning(const struct site *site,
			       const struct settings *settings);

#endif /* RUN_PREFLIGHT_H */
