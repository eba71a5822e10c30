/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Short jobs, one after another; the lines that they give; and what those prove. */
#ifndef SURVEY_SURVEY_H
#define SURVEY_SURVEY_H

#include "chasectl/caches.h"
#include "chasectl/remote.h"

/* In the order in which they run. */
enum step_id {
	STEP_JITTER,
	STEP_TOUCH,
	STEP_L1,
	STEP_L2,
	STEP_L3,
	STEP_MEMORY,
	STEP_TLB,
	STEP_STREAM,
	STEP_STREAM_ALL,
	STEP_EXIT,
	STEP_CACHED = STEP_EXIT + KCHASE_NR_EXIT_KINDS,
	STEP_STALLS,
	STEP_CACHED_AGAIN,
	STEP_STALLS_AGAIN,
	STEP_IPI_BUSY,
	STEP_IPI_HALTED,
	STEP_WAKE,
	STEP_LOCK,
	STEP_PINGPONG,
	NR_STEPS
};

/* A step has a @result, or else says why it was @skipped. */
struct outcome {
	struct kchase_result *result;
	struct kchase_error skipped;
};

/**
 * struct survey - one, as far as it has got
 * @knobs: as really used
 * @environment: the machine
 * @available_bytes: its memory for a run
 * @cpu: the one that a lone thread gets
 * @caches: that one's
 * @pause_period_ns: of the long gaps of a spinning thread, if they have one; or 0
 * @elapsed_ns: how long it took
 * @steps: by enum step_id
 */
struct survey {
	struct kchase_settings knobs;
	struct kchase_environment environment;
	u64 available_bytes;
	u32 cpu;
	struct caches caches;
	double pause_period_ns;
	u64 elapsed_ns;
	struct outcome steps[NR_STEPS];
};

/* plan.c: gives the knobs their defaults. */
void survey_settle(struct survey *survey);

/* plan.c: returns NULL, or why that step is left out. It goes by the steps before. */
const char *survey_plan(const struct survey *survey, enum step_id id,
			struct kchase_spec *spec);

/* plan.c: returns NULL, or why the @result of that step is of no use. */
const char *survey_check(enum step_id id, const struct kchase_result *result);

/* plan.c: the warm-ups and windows of all steps. */
u64 survey_planned_ns(void);

enum line_unit {
	UNIT_NS,
	UNIT_PCT,
	UNIT_BYTES_PER_S,
	UNIT_PER_S
};

/**
 * struct line - one figure; for a rate more is better, and else less
 * @name: in JSON
 * @label: on the screen
 * @unit: of its value
 * @step: whose result it is from
 * @value: works it out from that; NAN if there was too little to go by
 * @needs: another step that must have a result, or 0
 * @thresholded: it counts only the delays beyond preempt_threshold
 */
struct line {
	const char *name;
	const char *label;
	enum line_unit unit;
	enum step_id step;
	double (*value)(const struct survey *survey,
			const struct kchase_result *result);
	enum step_id needs;
	bool thresholded;
};

/* lines.c: ends with one that has no name. */
extern const struct line survey_lines[];

/* lines.c: the value of @line; or NAN, and the reason in @skipped. */
double survey_value(const struct survey *survey, const struct line *line,
		    const char **skipped);

/* Shares of the time in percent, each NAN if it is unknown. */
struct evidence {
	double steal_pct; /* of the vCPU that had most */
	double stopped_pct; /* in long gaps of a spinning thread, with no other task run */
	double tasks_pct; /* in which the guest ran another task in its place */
	double stall_pct; /* in slow loads from memory, beyond those from the cache */
	double pause_period_ns; /* as in struct survey */
	bool confirmed; /* stall_pct is the lesser of two tries */
};

/* lines.c */
struct evidence survey_evidence(const struct survey *survey);

/* lines.c: the usual time between the ends of the longest @gaps, if they keep it; or 0. */
double survey_period_ns(const struct kchase_gap *gaps, u32 count);

/* A smaller share of stalls may be chance, and is not measured again. */
#define SURVEY_STALL_PCT 20

/* Two lines of the screen hold each text. */
typedef void finding_fn(const char *code, const char *text, void *context);

/* findings.c */
void findings_list(const struct kchase_environment *environment,
		   const struct evidence *evidence, finding_fn *on_finding,
		   void *context);

/* print.c: @whole is false after Ctrl-C. */
void survey_print_text(const struct survey *survey);
void survey_print_json(const struct survey *survey, bool whole);

#endif /* SURVEY_SURVEY_H */
