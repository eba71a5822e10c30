/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The figures that only some workloads have. Each is declared once, and the
 * module's interfaces, chasectl's output and chaselab's tables work from that.
 */
#ifndef KCHASE_FIGURE_H
#define KCHASE_FIGURE_H

#include <kchase/math.h>
#include <kchase/record.h>
#include <kchase/schemas.h>

#define KCHASE_FIGURE_TEXT_LEN (KCHASE_MAX_NODES * 22)

/**
 * struct kchase_figures - the values of one job's own figures
 * @value: by KCHASE_A_JOB_* attribute; KCHASE_NONE where unmeasured
 * @text: a workload may have one figure that is text
 * @rate: and one that is another figure times the operations a second
 */
struct kchase_figures {
	u64 value[KCHASE_A_JOB_MAX + 1];
	char text[KCHASE_FIGURE_TEXT_LEN];
	struct kchase_ratio rate;
};

/* A value, named by the end of its attribute: FIGURE(figures, LOST_NS). */
#define FIGURE(figures, name) ((figures)->value[KCHASE_A_JOB_##name])

enum kchase_style {
	KCHASE_STYLE_PLAIN,
	KCHASE_STYLE_SIZE,
	KCHASE_STYLE_RATE, /* of bytes; more is better, and of all else less */
	KCHASE_STYLE_PERCENTILE, /* a fleet's is that of its worst guest */
	/*
	 * The median of the operations that are timed singly. The attributes
	 * that follow are the rest of a struct kchase_tail. The core sets them.
	 */
	KCHASE_STYLE_MEDIAN,
	/* Times that are also shown as a share of the window. */
	KCHASE_STYLE_THREAD_TIME,
	KCHASE_STYLE_LOCK_TIME,
};

/**
 * struct kchase_figure - the declaration of a figure
 * @field: its name and attribute, and its place in struct kchase_figures
 * @style: what it is
 * @label: its line in chasectl's summary, or NULL for none
 * @optional: that line is left out if there is no value
 * @events: the attribute that counts the events of which it is the time
 * @counted: it adds up over the window, so it is unknown before that opens
 * @alarm: if set, a value above 0 draws a warning, of which this is the text
 * @fault: if set, such a value fails the repeat, and this is the cause
 * @swept: a sweep of this knob is meant to raise that alarm
 * @method: it says how the job was measured, so arms should have it alike
 * @metric: its name in chaselab's tables, or NULL for none
 * @unit: of that metric
 * @share: the name of the metric that is its share of the window, or NULL
 * @headline: @share, or else @metric, is what the workload is run for
 */
struct kchase_figure {
	struct kchase_field field;
	enum kchase_style style;
	const char *label;
	bool optional;
	u16 events;
	bool counted;
	void (*alarm)(struct kchase_error *text,
		      const struct kchase_figures *figures);
	const char *fault;
	u16 swept;
	bool method;
	const char *metric;
	const char *unit;
	const char *share;
	bool headline;
};

#define KCHASE_DIGEST_COLUMNS 6

/* The table of metrics with which chaselab explains a workload's headline. */
struct kchase_digest {
	const char *title;
	struct kchase_column {
		const char *heading;
		const char *metric;
	} columns[KCHASE_DIGEST_COLUMNS + 1];
	const char *note;
};

/*
 * @figures ends with an entry that has no name. @digest may be NULL. @timed is
 * what the histogram is of, if the workload times single operations. Raise
 * @method when its figures come to mean something else: chaselab then does not
 * judge them against older ones.
 */
extern const struct kchase_results_schema {
	const struct kchase_figure *figures;
	const struct kchase_digest *digest;
	const char *timed;
	unsigned int method;
} kchase_results_schemas[KCHASE_NR_WORKLOADS];

#define kchase_for_each_figure(figure, workload)                  \
	for ((figure) = kchase_results_schemas[workload].figures; \
	     (figure)->field.name; (figure)++)

/* Marks every figure as unmeasured. */
void kchase_figures_clear(struct kchase_figures *figures);

/* The first figure of @style that @workload has, or NULL. */
const struct kchase_figure *kchase_figure_of_style(unsigned int workload,
						   enum kchase_style style);

/* Some workload's figure with that attribute, its rate if @rate; or NULL. */
const struct kchase_figure *kchase_figure_by_attr(unsigned int attr, bool rate);

#endif /* KCHASE_FIGURE_H */
