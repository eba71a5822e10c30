// SPDX-License-Identifier: GPL-2.0-or-later
/* Curves, where the arms or the cases are a list of numbers. */
#include <math.h>

#include <kchase/units.h>

#include "experiment/sections.h"
#include "compare/output/report_parts.h"
#include "compare/output/sections.h"
#include "util/argv.h"
#include "util/text.h"

#define WIDTH  484
#define HEIGHT 290

/* The settings into which others' values are put. */
#define DERIVED "(^|\\.)(job|command|setup|before|after|at\\..*)$"

/* @points are cells, one for each arm or case. They differ in @setting. */
struct scale {
	GPtrArray *points;
	const char *setting;
	enum axis_unit unit;
};

static const char *text_of(const struct cell_data *cell, const char *key)
{
	return (cell->saved ? saved_cell_value(cell->saved, key) : NULL) ?: "";
}

/* "2m" may be a time or a size. A variable has no type, so its other values tell. */
static bool is_time(const struct scale *scale)
{
	const struct cell_data *cell;
	const char *name;
	const struct setting *setting = key_setting(scale->setting, &name);
	u64 value;

	for_each_item(cell, scale->points) {
		const char *text = text_of(cell, scale->setting);

		if (!kchase_parse_time(text, &value) &&
		    kchase_parse_size(text, &value))
			return true;
	}
	return setting && setting->type == SETTING_TIME;
}

static double number_of(struct scale *scale, const struct cell_data *cell)
{
	const char *text = text_of(cell, scale->setting);
	bool time = is_time(scale);
	char *end;
	double plain = g_ascii_strtod(text, &end);
	u64 value;

	if (end != text && (!*end || !strcmp(end, "x")))
		return plain;
	scale->unit = time ? AXIS_NANOSECONDS : AXIS_BYTES;
	if ((time ? kchase_parse_time : kchase_parse_size)(text, &value))
		return NAN;
	return (double)value;
}

static bool varies(const struct scale *scale, const char *key)
{
	const struct cell_data *cell;

	for_each_item(cell, scale->points)
		if (strcmp(text_of(cell, key),
			   text_of(scale->points->pdata[0], key)) != 0)
			return true;
	return false;
}

static bool go_together(const struct scale *scale, const char *key)
{
	const struct cell_data *cell;

	for_each_item(cell, scale->points)
		if (strcmp(text_of(cell, key), text_of(cell, scale->setting)) !=
		    0)
			return false;
	return true;
}

/* One line of the file may set a key in each group. */
static bool find_setting(struct scale *scale)
{
	const struct cell_data *cell = scale->points->pdata[0];
	struct json_object_iter it;

	if (scale->points->len < 2 || !cell->saved)
		return false;
	json_object_object_foreachC(cell->saved->settings, it) {
		if (!varies(scale, it.key) ||
		    g_regex_match_simple(DERIVED, it.key, G_REGEX_RAW, 0))
			continue;
		if (scale->setting && !go_together(scale, it.key))
			return false;
		scale->setting = scale->setting ?: it.key;
	}
	for_each_item(cell, scale->points)
		if (!scale->setting || !isfinite(number_of(scale, cell)))
			return false;
	return true;
}

struct point {
	double x;
	double y;
	double margin;
};

static int by_x(const void *a, const void *b)
{
	double left = ((const struct point *)a)->x,
	       right = ((const struct point *)b)->x;

	return (left > right) - (left < right);
}

static GArray *line_new(struct scale *scale, const GPtrArray *cells,
			const char *metric, struct plot *plot)
{
	GArray *line = g_array_new(FALSE, FALSE, sizeof(struct point));
	unsigned int i;

	for (i = 0; i < cells->len; i++) {
		const struct cell_data *cell = cells->pdata[i];
		const struct measure *measure = row_measure(cell->row, metric);
		struct summary summary = cell_summary(cell, measure);
		double factor = measure ? axis_measure(&plot->y, measure) : NAN;
		struct point point = { number_of(scale,
						 scale->points->pdata[i]),
				       factor * summary.mean,
				       factor * cell_margin(cell, &summary) };

		axis_include(&plot->x, point.x);
		axis_include(&plot->y, point.y + point.margin);
		g_array_append_val(line, point);
	}
	g_array_sort(line, by_x);
	return line;
}

static void draw_line(const struct plot *plot, const GArray *line,
		      unsigned int series)
{
	const struct point *point;
	struct pen pen = {};

	plot_line_open(plot, series);
	for_each_element(point, line)
		plot_line_to(plot, &pen, point->x, point->y);
	plot_line_close(plot);
	for_each_element(point, line) {
		double margin = point->margin;

		plot_dot(plot, series, point->x, point->y);
		if (margin > 0)
			g_string_append_printf(
				plot->out,
				"<path class=\"mean\" d=\"M%.1f %.1fV%.1f\"/>",
				axis_position(&plot->x, point->x),
				axis_position(&plot->y, point->y - margin),
				axis_position(&plot->y, point->y + margin));
	}
}

/* @series holds a list of cells for each line, and @names their names. */
static void draw(GString *out, struct scale *scale,
		 const struct measure *measure, const GPtrArray *series,
		 const char *const *names)
{
	g_autoptr(GPtrArray) lines =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	struct plot plot = { out,
			     { NAN, NAN, 76, WIDTH - 28, false, scale->unit,
			       6 },
			     { 0, 0, HEIGHT - 42, 12, false, AXIS_NUMBER, 6 } };
	g_autofree char *axis = text_excerpt(
		scale->setting +
			(g_str_has_prefix(scale->setting, "var.") ? 4 : 0),
		60);
	const char *title = measure_label(measure);
	unsigned int i;

	for (i = 0; i < series->len; i++)
		g_ptr_array_add(lines, line_new(scale, series->pdata[i],
						measure->metric.name, &plot));
	plot.x.log = plot.x.min > 0 && plot.x.max > AXIS_LOG_SPAN * plot.x.min;
	axis_round(&plot.x);
	axis_round(&plot.y);
	html_element(out, "<figure class=\"curve\"><figcaption>", title,
		     "<br>\n");
	for (i = 0; names[i]; i++)
		plot_key(out, i, names[i]);
	g_string_append(out, "</figcaption>\n");
	svg_open(out, WIDTH, HEIGHT, title);
	plot_x_axis(&plot, axis);
	plot_y_axis(&plot, NULL);
	for (i = 0; i < lines->len; i++)
		draw_line(&plot, lines->pdata[i], i);
	g_string_append(out, "</svg></figure>\n");
}

static void draw_by_arm(GString *out, const struct dataset *dataset,
			const struct row *row)
{
	g_autoptr(GPtrArray) series = g_ptr_array_new();
	struct scale scale = { .points = row->cells };
	const struct measure *measure;

	g_ptr_array_add(series, row->cells);
	if (find_setting(&scale))
		for_each_main(measure, row)
			if (out->len < REPORT_CURVE_BYTES)
				draw(out, &scale, measure, series,
				     ARGV(dataset->rows->len > 1 ? row->name :
								   NULL));
}

/* A lock's rate and a chase's have one name, and make no curve together. */
static bool cases_agree(const struct dataset *dataset,
			const struct measure *measure)
{
	const struct row *row;

	for_each_item(row, dataset->rows) {
		const struct measure *own =
			row_measure(row, measure->metric.name);

		if (own && measure_label(own) != measure_label(measure))
			return false;
	}
	return true;
}

static void draw_by_case(GString *out, const struct dataset *dataset)
{
	g_autoptr(GPtrArray) series = g_ptr_array_new_with_free_func(
		(GDestroyNotify)g_ptr_array_unref);
	const struct row *row, *first = dataset->rows->pdata[0];
	const struct measure *measure;
	struct scale scale = {};
	unsigned int arm;

	for (arm = 0; arm < dataset->arms->len; arm++) {
		g_ptr_array_add(series, g_ptr_array_new());
		for_each_item(row, dataset->rows)
			g_ptr_array_add(series->pdata[arm],
					row->cells->pdata[arm]);
	}
	scale.points = series->pdata[0];
	if (find_setting(&scale))
		for_each_main(measure, first)
			if (cases_agree(dataset, measure) &&
			    out->len < REPORT_CURVE_BYTES)
				draw(out, &scale, measure, series,
				     STRV(dataset->arms));
}

void part_curves(GString *out, const struct dataset *dataset)
{
	g_autoptr(GString) plots = g_string_new(NULL);
	const struct row *row;

	if (!dataset->directories->len || !dataset->good)
		return;
	draw_by_case(plots, dataset);
	for_each_item(row, dataset->rows)
		draw_by_arm(plots, dataset, row);
	if (plots->len)
		g_string_append_printf(
			out,
			"<p class=\"note\">Means, with their 95%% intervals.%s</p>\n<div class=\"plots\">\n%s</div>\n",
			plots->len < REPORT_CURVE_BYTES ?
				"" :
				" More would make this page too large.",
			plots->str);
}
