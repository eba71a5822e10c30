// SPDX-License-Identifier: GPL-2.0-or-later
/* A plot for each case and metric: arms down the side, a dot a repeat. */
#include <math.h>

#include "compare/output/figure.h"
#include "compare/output/report_parts.h"
#include "compare/output/sections.h"
#include "util/text.h"

#define WIDTH	   484
#define NAME_WIDTH 120
#define NAME_CHARS 14
#define ARM_HEIGHT 34
/* Dots that fall on the same spot are drawn once. */
#define DOT_ROWS 3

/* Any more are folded away, so that the tables are not far down the page. */
#define FIRST_PLOTS 4

/* @factor turns a value into the axis's unit. */
struct picture {
	struct plot plot;
	const struct measure *measure;
	double factor;
};

static void fit_axis(struct picture *of, const struct row *row)
{
	struct axis *axis = &of->plot.x;
	const struct cell_data *cell;

	/* From zero, so that the picture shows the size of a change. */
	axis_include(axis, 0);
	for_each_item(cell, row->cells) {
		struct summary summary = cell_summary(cell, of->measure);

		axis_include(axis, of->factor * summary.least);
		axis_include(axis, of->factor * summary.most);
		axis_include(axis, of->factor * (summary.mean +
						 cell_margin(cell, &summary)));
	}
	axis_round(axis);
}

static void draw_arm(const struct picture *of, const struct cell_data *cell)
{
	const GArray *values = cell_values(cell, of->measure)->numbers;
	struct summary summary = cell_summary(cell, of->measure);
	double margin = of->factor * cell_margin(cell, &summary);
	const struct plot *plot = &of->plot;
	double y = axis_position(&plot->y, cell->arm + 0.76);
	double mean = of->factor * summary.mean;
	bool taken[DOT_ROWS][WIDTH] = {};
	unsigned int i;

	if (isnan(mean)) {
		svg_text(plot->out, plot->x.start + 6, y - 4, "start", "n/a");
		return;
	}
	for (i = 0; i < values->len; i++) {
		double value = of->factor * g_array_index(values, double, i);
		bool *spot = &taken[i % DOT_ROWS]
				   [(int)axis_position(&plot->x, value)];

		if (!*spot)
			plot_dot(plot, cell->arm, value,
				 cell->arm + 0.26 + i % DOT_ROWS * 0.1);
		*spot = true;
	}
	g_string_append_printf(
		plot->out,
		"<path class=\"mean\" d=\"M%.1f %.0fH%.1fM%.1f %.0fv10\"/>\n",
		axis_position(&plot->x, mean - margin), y,
		axis_position(&plot->x, mean + margin),
		axis_position(&plot->x, mean), y - 5);
}

static char *caption(const struct row *row, const struct measure *measure)
{
	bool several = row->dataset->rows->len > 1, incomplete = false;
	const struct cell_data *cell;

	for_each_item(cell, row->cells)
		incomplete |= cell_is_incomplete(cell, measure);
	return g_strconcat(several ? row->name : "", several ? ": " : "",
			   measure_label(measure),
			   incomplete ? ", unknown in some repeats" : "", NULL);
}

static void draw_metric(GString *out, const struct row *row,
			const struct measure *measure)
{
	const struct metric *metric = &measure->metric;
	g_autofree char *title = caption(row, measure);
	unsigned int arms = row->cells->len;
	struct picture of = { { out,
				{ NAN, NAN, NAME_WIDTH, WIDTH - 28, false,
				  AXIS_NUMBER, 5 },
				{ arms, 0, 4 + arms * ARM_HEIGHT, 4, false,
				  AXIS_NUMBER, 1 } },
			      .measure = measure };
	const struct cell_data *cell;

	of.factor = axis_measure(&of.plot.x, measure);
	fit_axis(&of, row);
	html_element(out, "<figure class=\"metric\"><figcaption>", title,
		     "</figcaption>\n");
	svg_open(out, WIDTH, of.plot.y.start + 40, title);
	plot_x_axis(&of.plot, of.plot.x.unit == AXIS_NANOSECONDS ? "time" :
			      metric->unit && *metric->unit ? metric->unit :
							      metric->name);
	for_each_item(cell, row->cells) {
		g_autofree char *name =
			text_excerpt(cell_arm_name(cell), NAME_CHARS);

		svg_text(out, NAME_WIDTH - 10,
			 axis_position(&of.plot.y, cell->arm + 0.62),
			 "end title", name);
		draw_arm(&of, cell);
	}
	g_string_append(out, "</svg></figure>\n");
}

static void draw_metrics(GString *out, const struct dataset *dataset,
			 bool mains)
{
	unsigned int drawn = 0, left_out = 0;
	const struct measure *measure;
	const struct row *row;

	g_string_append(out, "<div class=\"plots\">\n");
	for_each_item(row, dataset->rows) {
		for_each_item(measure, row->measures) {
			if (measure->metric.main != mains)
				continue;
			if (mains && drawn++ == FIRST_PLOTS)
				g_string_append(
					out,
					"</div><details><summary>More plots</summary><div class=\"plots\">\n");
			if (out->len < REPORT_METRIC_BYTES)
				draw_metric(out, row, measure);
			else
				left_out++;
		}
	}
	g_string_append(out, drawn > FIRST_PLOTS ? "</div></details>\n" :
						   "</div>\n");
	if (left_out)
		g_string_append_printf(
			out,
			"<p class=\"warning\">%u more plots would make this page too large; chaselab compare --json has their values.</p>\n",
			left_out);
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

void part_mains(GString *out, const struct dataset *dataset)
{
	if (!dataset->good)
		return;
	draw_key(out, dataset->arms);
	draw_metrics(out, dataset, true);
	html_element(
		out, "<p class=\"note\">A dot is a repeat. ",
		dataset->under[CONDITION_INSTRUCTION_CLOCK] ?
			"The mark under the dots is their mean. Where time is counted in instructions, it has no 95% interval." :
			"The cross under the dots is their mean, and its 95% interval.",
		"</p>\n");
}

void part_metrics(GString *out, const struct dataset *dataset)
{
	if (!dataset->good || !dataset->directories->len)
		return;
	g_string_append(out, "<details><summary>All other metrics</summary>\n");
	draw_metrics(out, dataset, false);
	g_string_append(out, "</details>\n");
}
