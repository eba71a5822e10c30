// SPDX-License-Identifier: GPL-2.0-or-later
/* The plots and the table of "chasectl sweep --json". */

#include "compare/import/sweep.h"
#include "compare/output/report_parts.h"
#include "compare/output/tables.h"
#include "util/text.h"

#define WIDTH	   1000
#define HEIGHT	   330
#define MAX_CACHES 8

#define FIGURE_AT(member) offsetof(struct job_stats, member)

/* One @job of a sweep. With @named, the points are not on a scale. */
struct view {
	struct sweep sweep;
	bool named;
	enum axis_unit unit;
	const char *label;
	size_t job;
};

/* The last has no @name. */
struct curve {
	const char *name;
	size_t figure;
};

static const struct sweep_point *point_at(const struct view *view, size_t point)
{
	return &g_array_index(view->sweep.points, struct sweep_point, point);
}

static double y_at(const struct view *view, size_t point, size_t figure)
{
	const struct job_stats *job =
		run_stats_job(&point_at(view, point)->stats, view->job);

	return job ? G_STRUCT_MEMBER(double, job, figure) : NAN;
}

static double x_at(const struct view *view, size_t point)
{
	return view->named ? (double)point : point_at(view, point)->value;
}

static char *value_text(const struct view *view, size_t index)
{
	const struct sweep_point *point = point_at(view, index);

	if (isnan(point->value))
		return text_excerpt(
			json_object_get_string(point->given) ?: "auto", 16);
	if (view->unit == AXIS_BYTES)
		return g_strdup(human_size(point->value).text);
	if (view->unit == AXIS_NANOSECONDS)
		return g_strdup(human_time(point->value).text);
	return g_strdup(figure(point->value, 4).text);
}

static void choose_scale(struct axis *axis)
{
	axis->log = axis->min > 0 && (axis->unit == AXIS_BYTES ||
				      axis->max > AXIS_LOG_SPAN * axis->min);
	axis_include(axis, 0);
	axis_round(axis);
}

static void draw_x_axis(struct plot *plot, const struct view *view)
{
	size_t i, points = view->sweep.points->len;

	if (view->named) {
		plot->x.min = -0.5;
		plot->x.max = (double)points - 0.5;
		for (i = 0; i < points; i++) {
			g_autofree char *name = value_text(view, i);

			svg_text(plot->out, axis_position(&plot->x, (double)i),
				 plot->y.start + 16, "middle", name);
		}
		return;
	}
	plot->x.unit = view->unit;
	for (i = 0; i < points; i++)
		axis_include(&plot->x, x_at(view, i));
	choose_scale(&plot->x);
	plot_x_axis(plot, view->sweep.knob);
}

static void mark_caches(const struct plot *plot, const struct sweep *sweep)
{
	size_t i;

	if (strcmp(sweep->knob, "size") != 0)
		return;
	for (i = 0; i < MIN(array_length(sweep->caches), MAX_CACHES); i++) {
		const struct sweep_cache *cache =
			&g_array_index(sweep->caches, struct sweep_cache, i);
		double size = cache->size_bytes,
		       x = axis_position(&plot->x, size);

		if (!(size >= plot->x.min && size <= plot->x.max))
			continue;
		g_string_append_printf(
			plot->out,
			"<path class=\"mark\" d=\"M%.1f %.0fV%.0f\"/>", x,
			plot->y.start, plot->y.end);
		svg_text(plot->out, x - 5, plot->y.end + 14, "end",
			 text_intern("L%g, %s", cache->level,
				     human_size(size).text));
	}
}

static void draw_curve(const struct plot *plot, const struct view *view,
		       size_t figure, unsigned int series)
{
	struct pen pen = {};
	size_t i;

	plot_line_open(plot, series);
	for (i = 0; i < view->sweep.points->len && !view->named; i++)
		plot_line_to(plot, &pen, x_at(view, i), y_at(view, i, figure));
	plot_line_close(plot);
	for (i = 0; i < view->sweep.points->len; i++)
		plot_dot(plot, series, x_at(view, i), y_at(view, i, figure));
}

static void draw_plot(GString *out, const struct view *view, const char *title,
		      enum axis_unit unit, const struct curve *curves)
{
	struct plot plot = {
		out,
		{ NAN, NAN, 76, WIDTH - 40, false, AXIS_NUMBER, 10 },
		{ NAN, NAN, HEIGHT - 42, 26, false, unit, 6 },
	};
	unsigned int series;
	size_t i;

	g_string_append(out, "<figure class=\"sweep\"><figcaption>");
	for (series = 0; curves[series].name; series++) {
		plot_key(out, series, curves[series].name);
		for (i = 0; i < view->sweep.points->len; i++)
			axis_include(&plot.y,
				     y_at(view, i, curves[series].figure));
	}
	html_element(out, "", view->label, "</figcaption>\n");
	choose_scale(&plot.y);
	svg_open(out, WIDTH, HEIGHT, title);
	draw_x_axis(&plot, view);
	plot_y_axis(&plot, title);
	mark_caches(&plot, &view->sweep);
	while (series--)
		draw_curve(&plot, view, curves[series].figure, series);
	g_string_append(out, "</svg></figure>\n");
}

static void write_table(GString *out, const struct view *view, const char *rate)
{
	const struct curve columns[] = { { "mean (ns)", FIGURE_AT(ns_per_op) },
					 { "best (ns)",
					   FIGURE_AT(best_ns_per_op) },
					 { rate, FIGURE_AT(ops_per_s) },
					 { "stalls", FIGURE_AT(stalls) } };
	g_autoptr(GPtrArray) document = document_new();
	struct block *table =
		document_add(document, BLOCK_TABLE, "Points%s", view->label);
	size_t i, column;

	table_row(table, view->sweep.knob);
	for (column = 0; column < ARRAY_SIZE(columns); column++)
		table_text(table, columns[column].name);
	for (i = 0; i < view->sweep.points->len; i++) {
		g_autofree char *value = value_text(view, i);

		table_row(table, value);
		for (column = 0; column < ARRAY_SIZE(columns); column++)
			table_number(table,
				     y_at(view, i, columns[column].figure), 4);
	}
	document_to_html(document, out);
}

/* A sweep of sizes is meant to take its own job through the caches. */
static bool is_moot(const struct sweep *sweep,
		    const struct saved_warning *warning)
{
	return !strcmp(sweep->knob, "size") &&
	       !strcmp(warning->code, "fits_in_cache") &&
	       warning->job == sweep->job;
}

static void write_warnings(GString *out, const struct sweep *sweep)
{
	g_autoptr(dataset_t) said = dataset_new(NULL, NULL);
	g_autoptr(GPtrArray) document = document_new();
	const struct saved_warning *warning;
	const struct sweep_point *point;

	for_each_element(point, sweep->points)
		for_each_element(warning, point->stats.warnings)
			if (!is_moot(sweep, warning))
				dataset_pass_warning(said, warning, "");
	section_problems(document, said);
	document_to_html(document, out);
}

static void write_job(GString *out, const struct view *view,
		      const struct job_stats *job)
{
	static const struct curve times[] = { { "mean", FIGURE_AT(ns_per_op) },
					      { "best interval",
						FIGURE_AT(best_ns_per_op) },
					      {} };
	static const struct curve rates[] = {
		{ "all threads", FIGURE_AT(ops_per_s) }, {}
	};
	const struct run_stats *stats = &point_at(view, 0)->stats;
	const char *rate = text_intern("%s/s", job->op_unit);

	html_element(out, "<h2>",
		     text_intern("%s by %s%s", job->workload, view->sweep.knob,
				 view->label),
		     "</h2>\n");
	html_element(out, "<p class=\"note\">",
		     text_intern("kernel %s, CPU %s, hypervisor %s",
				 stats->kernel ?: "n/a",
				 stats->cpu_model ?: "n/a",
				 stats->hypervisor ?: "n/a"),
		     "</p>\n");
	if (!view->job)
		write_warnings(out, &view->sweep);
	draw_plot(out, view, "time per operation", AXIS_NANOSECONDS, times);
	draw_plot(out, view, rate, AXIS_NUMBER, rates);
	write_table(out, view, rate);
}

bool part_sweep(GString *out, json_object *json, GError **error)
{
	g_auto(sweep_t) sweep = {};
	const struct sweep_point *point;
	const struct run_stats *stats;
	const struct job_stats *job;
	struct view view = {};

	if (!sweep_load(&sweep, json, error))
		return false;
	view.sweep = sweep;
	/* One value such as "auto" takes the numbers beside it off their scale too. */
	for_each_element(point, sweep.points)
		view.named |= isnan(point->value);
	view.unit = !g_strcmp0(sweep.unit, "bytes") ? AXIS_BYTES :
		    !g_strcmp0(sweep.unit, "ns")    ? AXIS_NANOSECONDS :
						      AXIS_NUMBER;
	stats = &point_at(&view, 0)->stats;
	view.label = stats->emulated ? " [emulated]" : "";
	for (; (job = run_stats_job(stats, view.job)); view.job++)
		write_job(out, &view, job);
	return true;
}
