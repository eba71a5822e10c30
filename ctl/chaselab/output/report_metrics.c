// SPDX-License-Identifier: GPL-2.0-or-later
/* A plot for each case and metric: arms down the side, a dot a repeat. */
#include <math.h>

#include "output/plot.h"
#include "output/report_parts.h"
#include "output/sections.h"
#include "util/text.h"

#define WIDTH	   484
#define NAME_WIDTH 120
#define NAME_CHARS 14
#define ARM_HEIGHT 34
/* Dots that fall on the same spot are drawn once. */
#define DOT_ROWS 3

static void fit_axis(struct axis *axis, const struct row *row,
		     const struct metric *metric)
{
	const struct group *group;
	unsigned int i;

	/* From zero, so that the picture shows the size of a change. */
	axis_include(axis, 0);
	for_each_item(group, row->groups) {
		const GArray *values = group_values(group, metric->name);
		struct summary summary = group_summary(group, metric->name);

		axis_include(axis, summary.mean + stats_margin(&summary));
		for (i = 0; values && i < values->len; i++)
			axis_include(axis, g_array_index(values, double, i));
	}
	axis_round(axis);
}

static void draw_arm(const struct plot *plot, const struct group *group,
		     const struct metric *metric, unsigned int arm)
{
	const GArray *values = group_values(group, metric->name);
	struct summary summary = group_summary(group, metric->name);
	double margin = fmax(stats_margin(&summary), 0);
	double y = axis_position(&plot->y, arm + 0.76);
	bool taken[DOT_ROWS][WIDTH] = {};
	unsigned int i;

	if (!values || isnan(summary.mean)) {
		svg_text(plot->out, plot->x.start + 6, y - 4, "start", "n/a");
		return;
	}
	for (i = 0; i < values->len; i++) {
		double value = g_array_index(values, double, i);
		bool *spot = &taken[i % DOT_ROWS]
				   [(int)axis_position(&plot->x, value)];

		if (!*spot)
			plot_dot(plot, arm, value,
				 arm + 0.26 + i % DOT_ROWS * 0.1);
		*spot = true;
	}
	g_string_append_printf(
		plot->out,
		"<path class=\"mean\" d=\"M%.1f %.0fH%.1fM%.1f %.0fv10\"/>\n",
		axis_position(&plot->x, summary.mean - margin), y,
		axis_position(&plot->x, summary.mean + margin),
		axis_position(&plot->x, summary.mean), y - 5);
}

static char *caption(const struct row *row, const struct metric *metric)
{
	g_autofree char *label = metric_label(metric);
	unsigned int arm;

	for (arm = 0; arm < row->groups->len; arm++)
		if (group_is_incomplete(row->groups->pdata[arm], metric->name))
			return g_strconcat(label, ", unknown in some repeats",
					   NULL);
	return g_steal_pointer(&label);
}

static void draw_metric(GString *out, const struct dataset *dataset,
			const struct row *row, const struct metric *metric)
{
	unsigned int arm, arms = dataset->arms->len;
	bool times = !strcmp(metric->unit, "ns");
	struct plot plot = {
		out,
		{ NAN, NAN, NAME_WIDTH, WIDTH - 28, false,
		  times ? AXIS_NANOSECONDS : AXIS_NUMBER, 5 },
		{ arms, 0, 4 + arms * ARM_HEIGHT, 4, false, AXIS_NUMBER, 1 },
	};
	g_autofree char *what = caption(row, metric);
	g_autofree char *label = conditions_label(dataset);
	g_autofree char *title =
		dataset->rows->len > 1 ?
			g_strconcat(row->name, ": ", what, label, NULL) :
			g_strconcat(what, label, NULL);

	fit_axis(&plot.x, row, metric);
	html_element(out, "<figure class=\"metric\"><figcaption>", title,
		     "</figcaption>\n");
	svg_open(out, WIDTH, plot.y.start + 40, title);
	plot_x_axis(&plot, times	 ? "time" :
			   *metric->unit ? metric->unit :
					   metric->name);
	for (arm = 0; arm < arms; arm++) {
		g_autofree char *name =
			text_excerpt(dataset->arms->pdata[arm], NAME_CHARS);

		svg_text(out, NAME_WIDTH - 10,
			 axis_position(&plot.y, arm + 0.62), "end title", name);
		draw_arm(&plot, row->groups->pdata[arm], metric, arm);
	}
	g_string_append(out, "</svg></figure>\n");
}

/* Returns how many plots found no room before @limit. */
static unsigned int draw_metrics(GString *out, const struct dataset *dataset,
				 bool headline, size_t limit)
{
	const struct row *row;
	const struct metric *metric;
	unsigned int left_out = 0;

	g_string_append(out, "<div class=\"plots\">\n");
	for_each_item(row, dataset->rows) {
		for_each_item(metric, row->metrics) {
			if (metric->headline != headline)
				continue;
			if (out->len < limit)
				draw_metric(out, dataset, row, metric);
			else
				left_out++;
		}
	}
	g_string_append(out, "</div>\n");
	return left_out;
}

/* Names that a plot cuts short may look alike there. */
static void draw_key(GString *out, const GPtrArray *arms)
{
	bool cut = false;
	unsigned int arm;

	for (arm = 0; arm < arms->len; arm++)
		cut |= g_utf8_strlen(arms->pdata[arm], -1) > NAME_CHARS;
	for (arm = 0; cut && arm < arms->len; arm++)
		plot_key(out, arm, arms->pdata[arm]);
}

void part_metrics(GString *out, const struct dataset *dataset)
{
	size_t limit = out->len + REPORT_METRIC_BYTES;
	unsigned int left_out;

	if (!dataset->good)
		return;
	html_element(
		out,
		"<h2>Metrics by arm</h2>\n<p class=\"note\">A dot is a repeat. ",
		dataset->under[CONDITION_INSTRUCTION_CLOCK] ?
			"The mark under the dots is their mean. Where time is counted in instructions, it has no 95% interval." :
			"The cross under the dots is their mean, and its 95% interval.",
		"</p>\n");
	draw_key(out, dataset->arms);
	left_out = draw_metrics(out, dataset, true, limit);
	if (dataset->directories->len) {
		g_string_append(
			out, "<details><summary>All other metrics</summary>\n");
		left_out += draw_metrics(out, dataset, false, limit);
		g_string_append(out, "</details>\n");
	}
	if (left_out)
		g_string_append_printf(
			out,
			"<p class=\"warning\">%u more plots would make this page too large; chaselab compare --json has their values.</p>\n",
			left_out);
}
