/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Headings, rows and cells that the tables of a comparison share. */
#ifndef OUTPUT_TABLES_H
#define OUTPUT_TABLES_H

#include "output/figure.h"
#include "output/sections.h"

/* Adds a table of one case, with a column for each arm after @heading. */
struct block *table_of_arms(GPtrArray *document, const struct dataset *dataset,
			    const struct row *row, const char *title,
			    const char *heading);

/* Adds a table of means, whose @headings end with NULL. @note may be NULL. */
struct block *table_of_means(GPtrArray *document, const struct dataset *dataset,
			     const char *title, const char *const *headings,
			     const char *note);

/* Starts a row of it for a case and arm. @party and @detail may be empty. */
void table_party_row(struct block *table, const struct dataset *dataset,
		     const struct row *row, unsigned int arm, const char *party,
		     const char *detail);

/* @value, in the unit that the name of @metric ends in. */
struct human figure_of_metric(const char *metric, double value);

/* If some repeats lack @metric, adds a cell that says so. */
bool table_incomplete(struct block *table, const struct group *group,
		      const char *metric);

/* Adds that cell, or one with the mean. */
void table_mean(struct block *table, const struct group *group,
		const char *metric);

/* The same for each of @metrics, whose names follow @prefix. */
void table_means(struct block *table, const struct group *group,
		 const char *prefix, const char *const *metrics);

/*
 * Adds the improvement of @arm, for a table that shows means of all repeats. If
 * it is from fewer, a note gives their means.
 */
void table_change(struct block *table, const struct dataset *dataset,
		  const struct row *row, const char *metric, unsigned int arm);

#endif /* OUTPUT_TABLES_H */
