// SPDX-License-Identifier: GPL-2.0-or-later
/* The arms of a case over time, on one scale. */
#include <math.h>

#include "compare/output/report_parts.h"
#include "compare/output/sections.h"

#define WIDTH	1000
#define HEIGHT	260
#define COLUMNS 220

static void draw_rate(const struct plot *plot, const struct timeline *timeline,
		      unsigned int arm)
{
	struct pen pen = {};
	unsigned int i;

	plot_line_open(plot, arm);
	for (i = 0; i < timeline->columns; i++)
		plot_line_to(plot, &pen, (i + 0.5) * timeline->column_ns,
			     timeline->lanes[LANE_RATE][i]);
	plot_line_close(plot);
}

/* Leaves NULL for an arm with no rate, or with one of other things. Returns the unit. */
static const char *read_arms(GPtrArray *timelines, const struct row *row,
			     struct plot *plot)
{
	const struct cell_data *cell;
	unsigned int i, drawn = 0;
	const char *unit = NULL;

	for_each_item(cell, row->cells) {
		const struct repeat *repeat = cell_first_good(cell);
		struct timeline *timeline =
			repeat ? timeline_read(repeat, cell->saved, COLUMNS,
					       NULL) :
				 NULL;

		if (timeline && !unit)
			unit = timeline->op_unit;
		if (timeline &&
		    (!unit || g_strcmp0(unit, timeline->op_unit) != 0))
			g_clear_pointer(&timeline, timeline_free);
		g_ptr_array_add(timelines, timeline);
		if (!timeline)
			continue;
		drawn++;
		axis_include(&plot->x, timeline->columns * timeline->column_ns);
		for (i = 0; i < timeline->columns; i++)
			axis_include(&plot->y, timeline->lanes[LANE_RATE][i]);
	}
	return drawn > 1 ? unit : NULL;
}

static void draw_case(GString *out, const struct dataset *dataset,
		      const struct row *row)
{
	g_autoptr(GPtrArray) timelines =
		g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free);
	struct plot plot = { out,
			     { 0, 0, 70, WIDTH - 50, false, AXIS_NANOSECONDS,
			       12 },
			     { 0, 0, HEIGHT - 42, 26, false, AXIS_NUMBER, 5 } };
	const char *unit = read_arms(timelines, row, &plot);
	g_autofree char *title =
		g_strdup_printf("throughput (%s/s)", unit ?: "");
	unsigned int arm;

	if (!unit)
		return;
	axis_round(&plot.y);
	html_element(out, "<figure class=\"overlay\"><figcaption>",
		     dataset->rows->len > 1 ? row->name : "", " ");
	for (arm = 0; arm < timelines->len; arm++)
		if (timelines->pdata[arm])
			plot_key(out, arm, dataset->arms->pdata[arm]);
	g_string_append(out, "</figcaption>\n");
	svg_open(out, WIDTH, HEIGHT, title);
	plot_x_axis(&plot, "time since the window opened");
	plot_y_axis(&plot, title);
	part_events(&plot, (const struct timeline *const *)timelines->pdata,
		    timelines->len, 1);
	for (arm = 0; arm < timelines->len; arm++)
		if (timelines->pdata[arm])
			draw_rate(&plot, timelines->pdata[arm], arm);
	g_string_append(out, "</svg></figure>\n");
}

void part_overlays(GString *out, const struct dataset *dataset)
{
	g_autoptr(GString) plots = g_string_new(NULL);
	unsigned int i;

	if (dataset->arms->len < 2)
		return;
	for (i = 0; i < dataset->rows->len && plots->len < REPORT_OVERLAY_BYTES;
	     i++)
		draw_case(plots, dataset, dataset->rows->pdata[i]);
	if (plots->len)
		g_string_append_printf(
			out,
			"<p class=\"note\">The first good repeat of each arm.</p>\n%s",
			plots->str);
	part_cases_left_out(out, dataset->rows->len - i);
}
