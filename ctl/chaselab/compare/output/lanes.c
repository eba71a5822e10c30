// SPDX-License-Identifier: GPL-2.0-or-later
/* The picture of one repeat: lanes, and under them a heat map of the guests. */
#include <math.h>

#include "compare/output/cause_words.h"
#include "compare/output/figure.h"
#include "compare/output/plot.h"
#include "compare/output/report_parts.h"

#define WIDTH	     1000
#define LEFT	     70
#define RIGHT	     950
#define TITLE_HEIGHT 28
#define STACK_HEIGHT 90
#define HEAT_HEIGHT  256
#define MAX_ROW	     18
#define STALL_COLOUR "#d55e00"
#define EMPTY_COLOUR "#dedede"

/* What a cell of the heat map can show. */
#define SHADES	      8
#define LEVEL_STALLED SHADES
#define LEVEL_EMPTY   (SHADES + 1)

/* One hue, light to dark, so that the stalls' colour stands out for anyone. */
static const char *const shades[SHADES] = { "#eff6fc", "#d2e5f4", "#aed0e9",
					    "#83b6dc", "#5899ca", "#3579b6",
					    "#1a5a9c", "#0a3b75" };

static const struct style {
	const char *title;
	const char *colour;
	enum axis_unit unit;
	double height;
} styles[LANE_HOST] = {
	[LANE_RATE] = { "throughput", "#0072b2", AXIS_NUMBER, 90 },
	[LANE_STALLED] = { "stalled (guests)", STALL_COLOUR, AXIS_NUMBER, 36 },
	[LANE_GAP] = { "longest gap (time)", "#e69f00", AXIS_NANOSECONDS, 36 },
	[LANE_STEAL] = { "steal (% of vCPU time)", "#cc79a7", AXIS_NUMBER, 36 },
};

static struct style style_of(enum lane lane)
{
	if (lane < LANE_HOST)
		return styles[lane];
	return (struct style){ host_counters[lane - LANE_HOST].lane,
			       host_counters[lane - LANE_HOST].colour,
			       AXIS_NUMBER, 36 };
}

static double largest(const double *values, size_t count)
{
	double max = NAN;

	while (count--)
		max = fmax(max, values[count]);
	return max;
}

/* What a picture is drawn from. */
struct subject {
	const struct timeline *timeline;
	const struct lane_scale *scale;
	double column_width;
};

static void add_causes(const struct timeline *timeline, double *stack)
{
	unsigned int column;
	enum cause cause;

	for (cause = 0; cause < CAUSES; cause++)
		for (column = 0; column < timeline->columns; column++)
			stack[column] +=
				timeline->lanes[LANE_CAUSE + cause][column];
}

void lane_scale_include(struct lane_scale *scale,
			const struct timeline *timeline)
{
	g_autofree double *stack = g_new0(double, timeline->columns);
	size_t columns = timeline->columns;
	enum lane lane;

	for (lane = 0; lane < LANE_CAUSE; lane++)
		scale->lanes[lane] =
			fmax(scale->lanes[lane],
			     largest(timeline->lanes[lane], columns));
	add_causes(timeline, stack);
	scale->causes = fmax(scale->causes, largest(stack, columns));
	scale->heat = fmax(scale->heat, largest(timeline->rates,
						timeline->guests * columns));
	scale->length_ns =
		fmax(scale->length_ns, (double)columns * timeline->column_ns);
}

/* Makes x count columns, so that the paths inside hold short whole numbers. */
static void open_columns(GString *out, const struct subject *of, double top,
			 double y_scale)
{
	g_string_append_printf(out,
			       "<g transform=\"matrix(%.6f 0 0 %g %d %.0f)\">",
			       of->column_width, y_scale, LEFT, top);
}

static void draw_area(const struct plot *plot, const struct subject *of,
		      const double *values, const char *colour, long least)
{
	const struct timeline *timeline = of->timeline;
	long level = 0;
	unsigned int column;

	open_columns(plot->out, of, plot->y.start, -1);
	g_string_append_printf(plot->out, "<path fill=\"%s\" d=\"M0 0", colour);
	for (column = 0; column < timeline->columns; column++) {
		double value = values[column];
		long height =
			lround(plot->y.start - axis_position(&plot->y, value));

		if (value > 0)
			height = MAX(height, least);
		if (height != level)
			g_string_append_printf(plot->out, "H%uV%ld", column,
					       height);
		level = height;
	}
	g_string_append_printf(plot->out, "H%uV0Z\"/></g>\n",
			       timeline->columns);
}

/* What was not measured must not look like zero. */
static void draw_unknown(const struct plot *plot, const struct subject *of,
			 enum lane lane)
{
	const struct timeline *timeline = of->timeline;
	const double *values = timeline->lanes[lane];
	double height = plot->y.start - plot->y.end;
	unsigned int column, end;

	open_columns(plot->out, of, plot->y.end + height / 2, height);
	g_string_append(plot->out,
			"<path class=\"unknown\" stroke=\"" EMPTY_COLOUR
			"\" d=\"");
	for (column = 0; column < timeline->columns; column = end + 1) {
		for (end = column;
		     end < timeline->columns && isnan(values[end]); end++)
			;
		if (end > column)
			g_string_append_printf(plot->out, "M%u 0H%u", column,
					       end);
	}
	g_string_append(plot->out, "\"/></g>\n");
}

/* Returns where the lane ends. */
static double draw_lane(struct plot *plot, const struct subject *of,
			enum lane lane, double top)
{
	const struct timeline *timeline = of->timeline;
	double max = largest(timeline->lanes[lane], timeline->columns);
	g_autofree char *title =
		lane == LANE_RATE ?
			g_strdup_printf("%s (%s/s)", style_of(lane).title,
					timeline->op_unit ?: "ops") :
			g_strdup(style_of(lane).title);

	if (!(max > 0)) {
		g_autofree char *text = g_strconcat(
			title, isnan(max) ? ": n/a" : ": 0 throughout", NULL);

		svg_text(plot->out, LEFT, top + 20, "start", text);
		return top + 20;
	}
	top += TITLE_HEIGHT;
	plot->y = (struct axis){
		0,     of->scale->lanes[lane], top + style_of(lane).height, top,
		false, style_of(lane).unit,    lane == LANE_RATE ? 4 : 2
	};
	if (lane == LANE_STALLED && plot->y.max <= 1)
		plot->y.ticks = 1;
	axis_round(&plot->y);
	draw_unknown(plot, of, lane);
	/* One guest of many must show, and so must one page. */
	draw_area(plot, of, timeline->lanes[lane], style_of(lane).colour,
		  lane == LANE_STALLED ? 4 : 1);
	plot_x_grid(plot);
	plot_y_axis(plot, title);
	return plot->y.start;
}

static size_t level_of(const struct timeline *timeline, size_t cell, double max)
{
	if (timeline->stalled[cell])
		return LEVEL_STALLED;
	if (isnan(timeline->rates[cell]))
		return LEVEL_EMPTY;
	return (size_t)fmin(timeline->rates[cell] / max * SHADES, SHADES - 1);
}

/* One path for all cells of a level, as a stroke for each run in a row. */
static void draw_level(GString *out, const struct timeline *timeline,
		       size_t level, double max)
{
	unsigned int guest, column, end;

	if (level == LEVEL_STALLED)
		g_string_append(out,
				"<path class=\"stall\" stroke=\"" STALL_COLOUR
				"\" d=\"");
	else
		g_string_append_printf(out, "<path stroke=\"%s\" d=\"",
				       level < SHADES ? shades[level] :
							EMPTY_COLOUR);
	for (guest = 0; guest < timeline->guests; guest++) {
		size_t row = (size_t)guest * timeline->columns;

		for (column = 0; column < timeline->columns; column = end + 1) {
			for (end = column;
			     end < timeline->columns &&
			     level_of(timeline, row + end, max) == level;
			     end++)
				;
			if (end > column)
				g_string_append_printf(out, "M%u %uh%u", column,
						       guest, end - column);
		}
	}
	g_string_append(out, "\"/>\n");
}

static void draw_swatch(GString *out, double x, double y, const char *colour)
{
	g_string_append_printf(
		out,
		"<rect x=\"%.0f\" y=\"%.0f\" width=\"14\" height=\"11\" fill=\"%s\"/>",
		x, y - 10, colour);
}

/* The causes are stacked: each is drawn as the sum of itself and the later ones. */
static double draw_causes(struct plot *plot, const struct subject *of,
			  double top)
{
	const struct timeline *timeline = of->timeline;
	g_autofree double *stack = g_new0(double, timeline->columns);
	double key_x = LEFT;
	unsigned int column;
	enum cause cause;

	add_causes(timeline, stack);
	top += TITLE_HEIGHT;
	plot->y = (struct axis){ 0,
				 of->scale->causes,
				 top + STACK_HEIGHT,
				 top,
				 false,
				 AXIS_NANOSECONDS,
				 4 };
	axis_round(&plot->y);
	g_string_append(plot->out,
			"<g class=\"causes\" shape-rendering=\"crispEdges\">");
	for (cause = 0; cause < CAUSES; cause++) {
		const double *own = timeline->lanes[LANE_CAUSE + cause];
		const struct cause_words *words = &cause_words[cause];

		if (!(largest(own, timeline->columns) > 0))
			continue;
		draw_area(plot, of, stack, words->colour, 0);
		for (column = 0; column < timeline->columns; column++)
			stack[column] -= own[column];
		draw_swatch(plot->out, key_x, plot->y.start + 18,
			    words->colour);
		svg_text(plot->out, key_x + 17, plot->y.start + 18, "start",
			 words->label);
		key_x += 28 + 6.3 * (double)strlen(words->label);
	}
	g_string_append(plot->out, "</g>\n");
	plot_x_grid(plot);
	plot_y_axis(plot,
		    "time lost in a second, by cause (all measured threads)");
	return plot->y.start + 20;
}

static void draw_heat_key(GString *out, double max, double y)
{
	double x = RIGHT - 380;
	size_t i;

	svg_text(out, x - 4, y, "end", "0");
	for (i = 0; i < SHADES; i++)
		draw_swatch(out, x + 14.0 * i, y, shades[i]);
	svg_text(out, x + 14.0 * SHADES + 4, y, "start", human_count(max).text);
	draw_swatch(out, RIGHT - 185, y, STALL_COLOUR);
	svg_text(out, RIGHT - 167, y, "start", "a stall");
	draw_swatch(out, RIGHT - 100, y, EMPTY_COLOUR);
	svg_text(out, RIGHT - 82, y, "start", "no samples");
}

static double draw_heat(struct plot *plot, const struct subject *of, double top)
{
	const struct timeline *timeline = of->timeline;
	unsigned int guest, guests = timeline->guests;
	unsigned int row = CLAMP(HEAT_HEIGHT / guests, 2, MAX_ROW);
	double max = of->scale->heat;
	g_autofree char *title = g_strdup_printf("each guest (%s/s)",
						 timeline->op_unit ?: "ops");
	size_t level;

	if (isnan(largest(timeline->rates, (size_t)guests * timeline->columns)))
		return top;
	top += TITLE_HEIGHT;
	svg_text(plot->out, LEFT, top - 8, "start title", title);
	draw_heat_key(plot->out, max, top - 8);
	open_columns(plot->out, of, top + row / 2.0, row);
	g_string_append(plot->out, "<g shape-rendering=\"crispEdges\">\n");
	for (level = 0; level <= LEVEL_EMPTY; level++)
		draw_level(plot->out, timeline, level, max);
	g_string_append(plot->out, "</g></g>\n");
	for (guest = 0; guest < guests; guest += (15 + row) / row)
		svg_text(plot->out, LEFT - 6, top + (guest + 0.5) * row + 4,
			 "end", figure(timeline->first_guest + guest, 1).text);
	return top + guests * row;
}

/* Sets the x axis in a unit that suits its length, and returns its title. */
static char *choose_time_axis(struct axis *axis, double ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "days", 86400e9 },
		      { "hours", 3600e9 },
		      { "minutes", 60e9 },
		      { "seconds", 1e9 } };
	size_t i = 0;

	while (i < ARRAY_SIZE(units) - 1 && ns < 3 * units[i].ns)
		i++;
	*axis = (struct axis){ 0,     ns / units[i].ns, LEFT, RIGHT,
			       false, AXIS_NUMBER,	12 };
	return g_strdup_printf("time since the window opened (%s)",
			       units[i].name);
}

void part_lanes(GString *out, const struct timeline *timeline,
		const struct lane_scale *scale)
{
	const struct subject *of =
		&(struct subject){ timeline, scale,
				   (RIGHT - LEFT) * timeline->column_ns /
					   scale->length_ns };
	g_autoptr(GString) body = g_string_new(NULL);
	struct plot plot = { .out = body };
	g_autofree char *title = choose_time_axis(&plot.x, scale->length_ns);
	double bottom = 0;
	enum lane lane;

	for (lane = 0; lane < LANE_CAUSE; lane++)
		if (style_of(lane).title)
			bottom = draw_lane(&plot, of, lane, bottom);
	if (timeline->slice_ns > 0)
		bottom = draw_causes(&plot, of, bottom);
	bottom = draw_heat(&plot, of, bottom);
	plot.y.end = bottom;
	plot.y.start = bottom + 4;
	plot_x_axis(&plot, title);
	plot.y.end = TITLE_HEIGHT;
	part_events(&plot, &timeline, 1, scale->length_ns / plot.x.max);

	svg_open(out, WIDTH, bottom + 46, "the repeat over time");
	g_string_append_printf(out, "%s</svg>\n", body->str);
}
