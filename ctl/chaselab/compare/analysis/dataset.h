/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What compare and report work on: a value of each metric for each repeat,
 * arranged by case and arm. It comes from results directories or from files.
 */
#ifndef ANALYSIS_DATASET_H
#define ANALYSIS_DATASET_H

#include "compare/analysis/distances.h"
#include "compare/analysis/figures.h"
#include "compare/analysis/stats.h"
#include "compare/analysis/tail.h"
#include "results/reader.h"

#define DATASET_MAX_CASES    4096
#define DATASET_MAX_ARMS     64
#define DATASET_MAX_WARNINGS 100

/* The round of a value from a file that gives none; and the first that has a label. */
#define ROUND_UNKNOWN UINT_MAX
#define ROUND_LABELS  (1U << 31)

/* Where a value is from. Only one from a CSV file has a @line. */
struct origin {
	unsigned int round;
	unsigned int line;
};

/**
 * struct values - one metric in one cell
 * @numbers: of double, one for each good repeat that has it; or NULL
 * @origins: a struct origin for each
 * @absent: how many rows of a file had none
 * @method: of the first
 * @digits: likewise
 * @stood: the mean of their figures'
 */
struct values {
	GArray *numbers;
	GArray *origins;
	unsigned int absent;
	const char *method;
	unsigned int digits;
	double stood;
};

/**
 * struct measure - one metric in one case
 * @metric: as it first came; all values are in its unit
 * @unit: that unit, as a type
 * @arms: a struct values for each, as far as they have any
 * @judgements: one for each arm, if it is a main metric
 * @doubt: why none of its rows can be judged, or NULL
 * @heading: as in its first struct figure
 * @rough: as in any of them
 * @converted: a value came in another unit
 * @unitless: one came from results that kept no units
 * @contested: its values came with both directions, and neither was declared
 */
struct measure {
	struct metric metric;
	struct unit unit;
	GArray *arms;
	struct judgement *judgements;
	const char *doubt;
	const char *heading;
	bool rough;
	bool converted;
	bool unitless;
	bool contested;
};

/* One job of a cell. @prefix is from job_prefix(), and @workload as in job_stats. */
struct job_data {
	const char *prefix;
	const char *group;
	unsigned int index;
	int workload;
	bool load;
	struct tail tail;
	struct distances *distances; /* a pingpong's, or NULL */
};

/* What the surveys of a cell found: the first @text with its @code, and how many had that. */
struct cell_finding {
	const char *code;
	const char *text;
	unsigned int count;
};

/**
 * struct cell_data - the repeats of one case under one arm
 * @row: the case
 * @arm: its place among the dataset's
 * @saved: its settings, or NULL if it is from a file
 * @repeats: of struct repeat, good and failed; empty for a file
 * @planned: how many there should be
 * @sequential: they were looked at as they came, and could stop early
 * @paired: its rounds differ, in the same way as the baseline's
 * @good: how many count
 * @under: how many of those ran under each condition
 * @doubt: why none of its rows can be judged, or NULL
 * @jobs: of struct job_data
 * @surveys: how many its guests have run in all
 * @findings: theirs, of struct cell_finding
 * @paused: a guest's clock stood still, which hides a stall from it
 * @facts: their circumstances; see facts.h
 * @profile: the sum of their profiles, or NULL
 * @losses: the sum of their traces, or NULL
 */
struct cell_data {
	struct row *row;
	unsigned int arm;
	const struct saved_cell *saved;
	GPtrArray *repeats;
	unsigned int planned;
	bool sequential;
	bool paired;
	unsigned int good;
	unsigned int under[CONDITIONS];
	const char *doubt;
	GArray *jobs;
	unsigned int surveys;
	GArray *findings;
	bool paused;
	GTree *facts;
	struct profile_sum *profile;
	struct losses *losses;
};

/* A case: a row of the table. Its @cells are in the order of the dataset's arms. */
struct row {
	struct dataset *dataset;
	char *name;
	GPtrArray *measures; /* less the counters that are no main metric */
	GPtrArray *counters;
	GHashTable *by_name; /* both */
	GPtrArray *cells;
};

/**
 * struct judging - what the user asked of a comparison; zero is nothing
 * @metrics: patterns for the main metrics, or NULL
 * @better: for the metrics that have no declared direction
 * @gate_pct: that of --fail-on-regression, or NULL
 */
struct judging {
	const char *const *metrics;
	enum better better;
	const double *gate_pct;
};

/**
 * struct dataset - it
 * @title: the experiment's name, or the first file's
 * @asked: borrowed
 * @gate_pct: the one that was asked for, or else the run's own; or NAN
 * @arms: their names; the first is the baseline
 * @rows: of struct row
 * @places: the name of an arm, and of a case, to its index
 * @directories: of struct results
 * @groups: the name of each group, or "" for an experiment without; interned
 * @jobs: of struct job_data: the first with each prefix, less its tail
 * @aliases: what scrub() hides; see privacy.h
 * @warnings: of struct saved_warning
 * @good: the sum over all cells
 * @under: likewise
 */
struct dataset {
	char *title;
	struct judging asked;
	double gate_pct;
	GPtrArray *arms;
	GPtrArray *rows;
	GHashTable *places[2];
	GPtrArray *directories;
	GPtrArray *groups;
	GArray *jobs;
	GPtrArray *aliases;
	GArray *warnings;
	unsigned int good;
	unsigned int under[CONDITIONS];
};

/* @asked may be NULL. */
struct dataset *dataset_new(const char *title, const struct judging *asked);
void dataset_free(struct dataset *dataset);

typedef struct dataset dataset_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset_t, dataset_free)

/* The cell at @index, counted case by case; or NULL. */
struct cell_data *dataset_cell(const struct dataset *dataset,
			       unsigned int index);

#define for_each_cell_data(cell, dataset)                                      \
	for (guint cell##_at = 0; ((cell) = dataset_cell(dataset, cell##_at)); \
	     cell##_at++)

/* Sets @measure to each main one of @row. */
#define for_each_main(measure, row)             \
	for_each_item(measure, (row)->measures) \
		if ((measure)->metric.main)

/* Finds a case and an arm by name, and adds them if they are new. NULL past the limits. */
struct cell_data *dataset_place(struct dataset *dataset, const char *case_name,
				const char *arm_name, GError **error);

/* Keeps a warning, unless its text is there. warnings.md lists the codes. */
void dataset_warn(struct dataset *dataset, const char *code, const char *format,
		  ...) G_GNUC_PRINTF(3, 4);

/* The same for a @warning from elsewhere, with @suffix after its text. */
void dataset_pass_warning(struct dataset *dataset,
			  const struct saved_warning *warning,
			  const char *suffix);

/* The measure of that @name, or NULL. */
struct measure *row_measure(const struct row *row, const char *name);

unsigned int row_count_mains(const struct row *row);

static inline struct cell_data *cell_base(const struct cell_data *cell)
{
	return cell->row->cells->pdata[0];
}

static inline const char *cell_arm_name(const struct cell_data *cell)
{
	return cell->row->dataset->arms->pdata[cell->arm];
}

/* "2x/base", or "base" if there is one case. It is interned. */
const char *cell_name(const struct cell_data *cell);

/* Counts a good repeat, which ran @under those conditions. */
void cell_count(struct cell_data *cell, const bool under[CONDITIONS]);

/* Fails if the case has the metric of @figure in a unit of another kind. */
bool cell_accepts(const struct cell_data *cell, const struct figure *figure,
		  GError **error);

/* Adds one repeat's @figure, whose value is NAN for a row of a file that has none. */
bool cell_add(struct cell_data *cell, const struct figure *figure,
	      struct origin origin, GError **error);

/* Never NULL. @measure may be. */
const struct values *cell_values(const struct cell_data *cell,
				 const struct measure *measure);

struct summary cell_summary(const struct cell_data *cell,
			    const struct measure *measure);

/* Half the width of the 95% interval of that mean. An instruction clock has none. */
double cell_margin(const struct cell_data *cell, const struct summary *summary);

/* The mean of the metric @prefix@name, or NAN. */
double cell_mean(const struct cell_data *cell, const char *prefix,
		 const char *name);

/* How many of its repeats should have @measure. */
unsigned int cell_expected(const struct cell_data *cell,
			   const struct measure *measure);

/*
 * Whether some good repeats have @measure, and others do not. It is the worst
 * ones that lack it, such as those that froze, so the mean flatters the arm.
 */
bool cell_is_incomplete(const struct cell_data *cell,
			const struct measure *measure);

/* Its first repeat that counts, or NULL. */
const struct repeat *cell_first_good(const struct cell_data *cell);

/* The job with that @prefix among @jobs, or NULL. */
struct job_data *jobs_find(const GArray *jobs, const char *prefix);

/* Whether any of its measured jobs is of that workload. */
bool cell_runs(const struct cell_data *cell, int workload);

/* Whether it is known that the job with that @prefix never stalled. */
bool cell_never_stalled(const struct cell_data *cell, const char *prefix);

#endif /* ANALYSIS_DATASET_H */
