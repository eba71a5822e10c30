// SPDX-License-Identifier: GPL-2.0-or-later
/* The plots and the table of "chasectl sweep --json". */
#include <math.h>

#include <kchase/spec.h>

#include "analysis/figures.h"
#include "output/figure.h"
#include "output/plot.h"
#include "output/report_parts.h"
#include "output/sections.h"
#include "util/error.h"
#include "util/text.h"

#define WIDTH	   1000
#define HEIGHT	   330
#define MAX_POINTS 4096

struct sweep {
	json_object *root;
	size_t points;
	const char *knob;
	const char *unit;
	const char *label;
	bool named;
	size_t job;
};

struct curve {
	const char *field;
	const char *name;
};

static json_object *point_at(const struct sweep *sweep, size_t point)
{
	return json_at(sweep->root, "points", point);
}

static json_object *job_at(const struct sweep *sweep, size_t point)
{
	return json_at(point_at(sweep, point), "stats.jobs", sweep->job);
}

/* One value such as "auto" takes the numbers beside it off their scale too. */
static bool has_names(const struct sweep *sweep)
{
	size_t i;

	for (i = 0; i < sweep->points; i++)
		if (isnan(json_get_number(point_at(sweep, i), "value")))
			return true;
	return false;
}

static double x_at(const struct sweep *sweep, size_t point)
{
	return sweep->named ? (double)point :
			      json_get_number(point_at(sweep, point), "value");
}

static char *value_text(const struct sweep *sweep, size_t point)
{
	json_object *given = json_get(point_at(sweep, point), "value");
	double value = json_get_number(given, "");

	if (isnan(value))
		return text_excerpt(json_object_get_string(given) ?: "auto",
				    16);
	if (!strcmp(sweep->unit, "bytes"))
		return g_strdup(human_size(value).text);
	if (!strcmp(sweep->unit, "ns"))
		return g_strdup(human_time(value).text);
	return g_strdup(figure(value, 4).text);
}

static void choose_scale(struct axis *axis)
{
	axis->log = axis->min > 0 && (axis->unit == AXIS_BYTES ||
				      axis->max > AXIS_LOG_SPAN * axis->min);
	axis_include(axis, 0);
	axis_round(axis);
}

static void draw_x_axis(struct plot *plot, const struct sweep *sweep)
{
	size_t i;

	if (sweep->named) {
		plot->x.min = -0.5;
		plot->x.max = (double)sweep->points - 0.5;
		for (i = 0; i < sweep->points; i++) {
			g_autofree char *name = value_text(sweep, i);

			svg_text(plot->out, axis_position(&plot->x, (double)i),
				 plot->y.start + 16, "middle", name);
		}
		return;
	}
	if (!strcmp(sweep->unit, "bytes"))
		plot->x.unit = AXIS_BYTES;
	else if (!strcmp(sweep->unit, "ns"))
		plot->x.unit = AXIS_NANOSECONDS;
	for (i = 0; i < sweep->points; i++)
		axis_include(&plot->x, x_at(sweep, i));
	choose_scale(&plot->x);
	plot_x_axis(plot, sweep->knob);
}

static void mark_caches(const struct plot *plot, const struct sweep *sweep)
{
	size_t i;

	if (strcmp(sweep->knob, "size") != 0)
		return;
	for (i = 0; i < MIN(json_count(sweep->root, "caches"), 8); i++) {
		json_object *cache = json_at(sweep->root, "caches", i);
		double size = json_get_number(cache, "size_bytes");
		double x = axis_position(&plot->x, size);
		g_autofree char *name = g_strdup_printf(
			"L%llu, %s", json_get_u64(cache, "level", 0),
			human_size(size).text);

		if (!(size >= plot->x.min && size <= plot->x.max))
			continue;
		g_string_append_printf(
			plot->out,
			"<path class=\"mark\" d=\"M%.1f %.0fV%.0f\"/>", x,
			plot->y.start, plot->y.end);
		svg_text(plot->out, x - 5, plot->y.end + 14, "end", name);
	}
}

static void draw_curve(const struct plot *plot, const struct sweep *sweep,
		       const char *field, unsigned int series)
{
	struct pen pen = {};
	size_t i;

	plot_line_open(plot, series);
	for (i = 0; i < sweep->points && !sweep->named; i++)
		plot_line_to(plot, &pen, x_at(sweep, i),
			     json_get_number(job_at(sweep, i), field));
	plot_line_close(plot);
	for (i = 0; i < sweep->points; i++)
		plot_dot(plot, series, x_at(sweep, i),
			 json_get_number(job_at(sweep, i), field));
}

static void draw_plot(GString *out, const struct sweep *sweep,
		      const char *title, enum axis_unit unit,
		      const struct curve *curves)
{
	struct plot plot = {
		out,
		{ NAN, NAN, 76, WIDTH - 40, false, AXIS_NUMBER, 10 },
		{ NAN, NAN, HEIGHT - 42, 26, false, unit, 6 },
	};
	unsigned int series;
	size_t i;

	g_string_append(out, "<figure class=\"sweep\"><figcaption>");
	for (series = 0; curves[series].field; series++) {
		plot_key(out, series, curves[series].name);
		for (i = 0; i < sweep->points; i++)
			axis_include(&plot.y,
				     json_get_number(job_at(sweep, i),
						     curves[series].field));
	}
	html_element(out, "", sweep->label, "</figcaption>\n");
	choose_scale(&plot.y);
	svg_open(out, WIDTH, HEIGHT, title);
	draw_x_axis(&plot, sweep);
	plot_y_axis(&plot, title);
	mark_caches(&plot, sweep);
	while (series--)
		draw_curve(&plot, sweep, curves[series].field, series);
	g_string_append(out, "</svg></figure>\n");
}

static void write_table(GString *out, const struct sweep *sweep,
			const char *rate)
{
	static const char *const fields[] = { "ns_per_op.mean",
					      "ns_per_op.best", "ops_per_s",
					      "stalls" };
	g_autoptr(GPtrArray) document = document_new();
	struct block *table =
		document_add(document, BLOCK_TABLE, "Points%s", sweep->label);
	size_t i, field;

	table_row(table, sweep->knob);
	table_cell(table, "mean (ns)");
	table_cell(table, "best (ns)");
	table_cell(table, rate);
	table_cell(table, "stalls");
	for (i = 0; i < sweep->points; i++) {
		g_autofree char *value = value_text(sweep, i);

		table_row(table, value);
		for (field = 0; field < ARRAY_SIZE(fields); field++) {
			double number = json_get_number(job_at(sweep, i),
							fields[field]);

			table_cell(table, figure(number, 4).text);
		}
	}
	document_to_html(document, out);
}

/* A sweep of sizes is meant to take its own job through the caches. */
static bool is_moot(const struct sweep *sweep, json_object *warning)
{
	return !strcmp(sweep->knob, "size") &&
	       warning_is(warning, "fits_in_cache") &&
	       json_get_u64(warning, "job", U64_MAX) ==
		       json_get_u64(sweep->root, "sweep.job", 0);
}

static void write_warnings(GString *out, const struct sweep *sweep)
{
	g_autoptr(dataset_t) said = dataset_new(NULL);
	g_autoptr(GPtrArray) document = document_new();
	size_t point, i;

	for (point = 0; point < sweep->points; point++) {
		g_autoptr(json_object) warnings = warnings_load(
			json_get(point_at(sweep, point), "stats"));

		for (i = 0; i < json_count(warnings, ""); i++)
			if (!is_moot(sweep, json_at(warnings, "", i)))
				dataset_pass_warning(
					said, json_at(warnings, "", i), "");
	}
	section_problems(document, said);
	document_to_html(document, out);
}

static void write_job(GString *out, const struct sweep *sweep)
{
	static const struct curve times[] = { { "ns_per_op.mean", "mean" },
					      { "ns_per_op.best",
						"best interval" },
					      {} };
	static const struct curve rates[] = { { "ops_per_s", "all threads" },
					      {} };
	json_object *stats = json_get(point_at(sweep, 0), "stats");
	g_autofree char *unit = metric_op_unit(job_at(sweep, 0));
	g_autofree char *rate = g_strconcat(unit, "/s", NULL);

	html_element(out, "<h2>",
		     json_get_text(job_at(sweep, 0), "workload", "?"), " by ");
	html_element(out, "", sweep->knob, "");
	html_element(out, "", sweep->label, "</h2>\n");
	html_element(out, "<p class=\"note\">kernel ",
		     json_get_text(stats, "environment.kernel", "n/a"),
		     ", CPU ");
	html_element(out, "",
		     json_get_text(stats, "environment.cpu_model", "n/a"),
		     ", hypervisor ");
	html_element(out, "",
		     json_get_text(stats, "environment.hypervisor", "n/a"),
		     "</p>\n");
	if (!sweep->job)
		write_warnings(out, sweep);
	draw_plot(out, sweep, "time per operation", AXIS_NANOSECONDS, times);
	draw_plot(out, sweep, rate, AXIS_NUMBER, rates);
	write_table(out, sweep, rate);
}

bool part_sweep(GString *out, json_object *root, GError **error)
{
	struct sweep sweep = {
		.root = root,
		.points = json_count(root, "points"),
		.knob = json_get_text(root, "sweep.knob", NULL),
		.unit = json_get_text(root, "sweep.unit", ""),
	};
	json_object *stats = json_get(point_at(&sweep, 0), "stats");
	size_t jobs = json_count(stats, "jobs");

	if (!sweep.knob || !jobs || jobs > KCHASE_MAX_JOBS)
		return lab_fail(error,
				"not what 'chasectl sweep --json' prints");
	if (sweep.points > MAX_POINTS)
		return lab_fail(error, "the limit is %d points", MAX_POINTS);
	sweep.named = has_names(&sweep);
	sweep.label = json_get_bool(stats, "environment.emulated") ?
			      " [emulated]" :
			      "";
	for (sweep.job = 0; sweep.job < jobs; sweep.job++)
		write_job(out, &sweep);
	return true;
}
