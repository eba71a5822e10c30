/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What compare and report work on: a value of each metric for each repeat,
 * arranged by case and arm. It comes from results directories or from a CSV file.
 */
#ifndef ANALYSIS_DATASET_H
#define ANALYSIS_DATASET_H

#include <kchase/spec.h>

#include "analysis/stats.h"
#include "analysis/tail.h"
#include "analysis/verdict.h"
#include "results/reader.h"
#include "results/warning.h"
#include "util/array.h"
#include "util/unit.h"

#define DATASET_MAX_CASES    4096
#define DATASET_MAX_ARMS     64
#define DATASET_MAX_METRICS  256
#define DATASET_MAX_FIGURES  8192 /* the same, of results directories */
#define DATASET_MAX_WARNINGS 100

/* The round of a value from a CSV file that gives none. */
#define ROUND_UNKNOWN UINT_MAX

/* Where a value is from. Only one from a CSV file has a @line. */
struct origin {
	unsigned int round;
	unsigned int line;
};

/* How a repeat ran, which every figure from it must say. */
enum condition {
	CONDITION_EMULATED,
	CONDITION_NESTED,
	CONDITION_PROFILED,
	CONDITION_TRACED,
	CONDITION_INSTRUCTION_CLOCK,
	CONDITIONS,
};

/* @key is a condition's name in JSON, and @label in a title or a sentence. */
extern const struct condition_name {
	const char *key;
	const char *label;
} condition_names[CONDITIONS];

/*
 * @headline marks what was measured, as against what explains it. @printed is
 * the unit that another program gave, or NULL if that was not recorded. A
 * @counter is one of the kernel's many, and is shown only as a lead or on request.
 */
struct metric {
	char *name;
	char *unit;
	enum better better;
	bool headline;
	bool counter;
	char *printed;
	enum unit_match among_guests; /* how well theirs turned into it */
	/* The rest is for the metrics of a struct row. */
	bool converted; /* some value had another unit than @printed */
	bool bare; /* some value had none recorded */
	struct comparison *comparisons; /* of a headline, by arm */
};

/* One job of one [group]. @workloads has a bit for each that it ran. */
struct part {
	bool load;
	unsigned int workloads;
	struct tail tail;
};

/**
 * struct group - the repeats of one case under one arm
 * @values: a metric's name to a GArray of double, one for each good repeat
 * @origins: the same, to a struct origin for each
 * @absent: the same, to how many rows of a CSV file had no value
 * @paired: whether its rounds differ, in the same way as the baseline's
 * @repeats: of struct repeat, good and failed; empty for a CSV file
 * @planned: how many there should be
 * @looks: how it is judged against the baseline
 * @good: how many count
 * @under: how many of those ran under each condition
 * @settings: from results.json, or NULL
 * @parts: a job's part_new() to its struct part
 * @paused: whether a guest's clock stood still, which hides a stall from it
 * @facts: their circumstances; see analysis/facts.h
 * @profile: the sum of their profiles, or NULL
 * @losses: the sum of their traces, or NULL
 */
struct group {
	GHashTable *values;
	GHashTable *origins;
	GHashTable *absent;
	bool paired;
	GPtrArray *repeats;
	unsigned int planned;
	struct looks looks;
	unsigned int good;
	unsigned int under[CONDITIONS];
	json_object *settings;
	GHashTable *parts;
	bool paused;
	GTree *facts;
	struct profile_sum *profile;
	struct losses *losses;
};

/* A case. Its @groups are in the order of the dataset's arms. */
struct row {
	char *name;
	GPtrArray *metrics; /* less the counters */
	GPtrArray *counters;
	GHashTable *by_name; /* both */
	GPtrArray *groups;
};

/*
 * The first of @arms is the baseline. @directories holds struct results. @good and
 * @under are the sums over all groups. @warnings is as from warnings_load().
 * @parts has the key of every struct part, and @parties every [group]'s name.
 */
struct dataset {
	char *title;
	GPtrArray *arms;
	GPtrArray *rows;
	GPtrArray *directories;
	GPtrArray *parts;
	GPtrArray *parties;
	bool chosen; /* the headlines are those that the user asked for */
	json_object *warnings;
	unsigned int good;
	unsigned int most_good; /* in any one group */
	unsigned int under[CONDITIONS];
};

/* Makes the metrics that match @patterns the headlines. Fails if one matches none. */
bool dataset_choose(struct dataset *dataset, const char *const *patterns,
		    GError **error);

struct dataset *dataset_new(const char *title);
void dataset_free(struct dataset *dataset);

typedef struct dataset dataset_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset_t, dataset_free)

/*
 * Finds a case and an arm by name, adds them if they are new, and returns
 * their group and its @row. NULL past the limits.
 */
struct group *dataset_place(struct dataset *dataset, const char *case_name,
			    const char *arm_name, struct row **row,
			    GError **error);

/* Keeps a warning, unless its text is there. compare.md lists the codes. */
void dataset_warn(struct dataset *dataset, const char *code, const char *format,
		  ...) G_GNUC_PRINTF(3, 4);

/* The same for a @warning from elsewhere, with @suffix after its text. */
void dataset_pass_warning(struct dataset *dataset, json_object *warning,
			  const char *suffix);

/* A new string that names a group: "2x/base", or "base" if there is one case. */
char *dataset_group_name(const struct dataset *dataset, const struct row *row,
			 unsigned int arm);

/*
 * Adds one repeat's @value of @metric, which is copied. Fails if the case has
 * that metric with the other direction.
 */
bool row_add_value(struct row *row, struct group *group,
		   const struct metric *metric, double value,
		   struct origin origin, GError **error);

/*
 * Before that, brings @value to the unit that the case's first one had. Fails if
 * they measure other things, and warns if they may.
 */
bool row_convert(struct dataset *dataset, struct row *row,
		 const struct metric *metric, double *value, GError **error);

/* The metric of that @name, or NULL. */
struct metric *row_metric(const struct row *row, const char *name);

unsigned int row_count_headlines(const struct row *row);

/* Its first repeat that counts, or NULL. */
const struct repeat *group_first_good(const struct group *group);

/* The values of @metric; NULL if there are none. */
const GArray *group_values(const struct group *group, const char *metric);

/* The origin of each of those values. */
const struct origin *group_origins(const struct group *group,
				   const char *metric);

/* Untestable if any repeat counted its time in instructions. */
struct summary group_summary(const struct group *group, const char *metric);

/* Whether any of the group's measured jobs is of that workload. */
bool group_runs(const struct group *group, enum kchase_workload_id workload);

/* Whether it is known that the job @part never stalled. */
bool group_never_stalled(const struct group *group, const char *part);

/* The summary of @part's @metric. */
struct summary part_summary(const struct group *group, const char *part,
			    const char *metric);

/* How many of the group's repeats should have @metric. */
unsigned int group_expected(const struct group *group, const char *metric);

/*
 * Whether some good repeats have @metric, and others do not. It is the worst
 * ones that lack it, such as those that froze, so the mean flatters the arm.
 */
bool group_is_incomplete(const struct group *group, const char *metric);

#endif /* ANALYSIS_DATASET_H */
