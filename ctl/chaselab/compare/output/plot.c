// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include <kchase/base.h>

#include "compare/output/figure.h"
#include "compare/output/plot.h"

#define MAX_TICKS 24

struct scale {
	double factor;
	const char *suffix;
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const colours[] = { "#0072b2", "#e69f00", "#009e73",
				       "#cc79a7", "#56b4e9", "#d55e00",
				       "#000000" };
static const char *const dashes[] = { "none", "7 3", "2 3", "9 3 2 3" };

double axis_measure(struct axis *axis, const struct measure *measure)
{
	bool time = measure->unit.of == QUANTITY_TIME && measure->unit.whole;

	axis->unit = time		      ? AXIS_NANOSECONDS :
		     figure_has_unit(measure) ? AXIS_BYTES :
						AXIS_NUMBER;
	return time ? measure->unit.scale * 1e9 : 1;
}

void axis_include(struct axis *axis, double value)
{
	if (!isfinite(value) || (axis->log && value <= 0))
		return;
	axis->min = fmin(axis->min, value);
	axis->max = fmax(axis->max, value);
}

/* Ticks are the multiples of a step, of the values or of their logarithms. */
static double to_scale(const struct axis *axis, double value)
{
	if (!axis->log)
		return value;
	return axis->unit == AXIS_BYTES ? log2(value) : log10(value);
}

static double from_scale(const struct axis *axis, double value)
{
	return axis->log ? pow(axis->unit == AXIS_BYTES ? 2 : 10, value) :
			   value;
}

static double tick_step(const struct axis *axis)
{
	double rough = (to_scale(axis, axis->max) - to_scale(axis, axis->min)) /
		       axis->ticks;
	double power = pow(10, floor(log10(rough)));

	if (axis->log)
		return ceil(rough);
	if (axis->unit == AXIS_BYTES)
		return exp2(ceil(log2(rough)));
	if (rough <= power)
		return power;
	return power * (rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

void axis_round(struct axis *axis)
{
	double step;

	if (isnan(axis->min))
		axis->min = axis->log ? 1 : 0;
	if (!(axis->max - axis->min > fabs(axis->min) * 1e-9 + 1e-200))
		axis->max = axis->min + (axis->min ? fabs(axis->min) : 1);
	step = tick_step(axis);
	axis->min = from_scale(
		axis, floor(to_scale(axis, axis->min) / step + 1e-9) * step);
	axis->max = from_scale(
		axis, ceil(to_scale(axis, axis->max) / step - 1e-9) * step);
}

double axis_position(const struct axis *axis, double value)
{
	double low = to_scale(axis, axis->min);
	double share = (to_scale(axis, value) - low) /
		       (to_scale(axis, axis->max) - low);

	return axis->start +
	       fmin(fmax(share, 0), 1) * (axis->end - axis->start);
}

static unsigned int list_ticks(const struct axis *axis, double ticks[MAX_TICKS])
{
	double step = tick_step(axis);
	double first = ceil(to_scale(axis, axis->min) / step - 1e-9);
	double last = to_scale(axis, axis->max) / step + 1e-9;
	unsigned int count;

	for (count = 0; count < MAX_TICKS && first + count <= last; count++)
		ticks[count] = from_scale(axis, (first + count) * step) + 0.0;
	return count;
}

/* Ticks are round, so unlike a measurement they need no trailing zeros. */
static struct human tick_label(enum axis_unit unit, double value)
{
	static const struct scale scales[][5] = {
		[AXIS_NUMBER] = { { 1, "" },
				  { 1e3, "k" },
				  { 1e6, "M" },
				  { 1e9, "G" },
				  { 1e12, "T" } },
		[AXIS_NANOSECONDS] = { { 1, " ns" },
				       { 1e3, " µs" },
				       { 1e6, " ms" },
				       { 1e9, " s" } },
		[AXIS_BYTES] = { { 1, " B" },
				 { 0x1p10, " KiB" },
				 { 0x1p20, " MiB" },
				 { 0x1p30, " GiB" } },
		[AXIS_FRACTION] = { { 0.01, "%" } },
	};
	const struct scale *scale = scales[unit];
	struct human label;
	size_t i;

	for (i = 1; i < ARRAY_SIZE(scales[0]) && scales[unit][i].suffix; i++)
		if (fabs(value) >= scales[unit][i].factor * (1 - 1e-9))
			scale = &scales[unit][i];
	g_snprintf(label.text, sizeof(label.text), "%.5g%s",
		   value / scale->factor, value ? scale->suffix : "");
	return label;
}

void svg_open(GString *out, double width, double height, const char *label)
{
	g_string_append_printf(
		out,
		"<svg role=\"img\" width=\"%.0f\" viewBox=\"0 0 %.0f %.0f\"",
		width, width, height);
	html_element(out, " aria-label=\"", label, "\">\n");
}

void svg_text(GString *out, double x, double y, const char *style,
	      const char *text)
{
	g_string_append_printf(out, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\"",
			       style, x, y);
	html_element(out, ">", text, "</text>");
}

void plot_x_grid(const struct plot *plot)
{
	double ticks[MAX_TICKS];
	unsigned int i, count = list_ticks(&plot->x, ticks);

	g_string_append(plot->out, "<path class=\"grid\" d=\"");
	for (i = 0; i < count; i++)
		g_string_append_printf(plot->out, "M%.1f %.0fV%.0f",
				       axis_position(&plot->x, ticks[i]),
				       plot->y.start, plot->y.end);
	g_string_append(plot->out, "\"/>\n");
}

void plot_x_axis(const struct plot *plot, const char *title)
{
	double ticks[MAX_TICKS];
	unsigned int i, count = list_ticks(&plot->x, ticks);

	plot_x_grid(plot);
	for (i = 0; i < count; i++)
		svg_text(plot->out, axis_position(&plot->x, ticks[i]),
			 plot->y.start + 16, "middle",
			 tick_label(plot->x.unit, ticks[i]).text);
	if (title)
		svg_text(plot->out, (plot->x.start + plot->x.end) / 2,
			 plot->y.start + 34, "middle title", title);
}

void plot_y_axis(const struct plot *plot, const char *title)
{
	double ticks[MAX_TICKS];
	unsigned int i, count = list_ticks(&plot->y, ticks);

	g_string_append(plot->out, "<path class=\"grid\" d=\"");
	for (i = 0; i < count; i++)
		g_string_append_printf(plot->out, "M%.0f %.1fH%.0f",
				       plot->x.start,
				       axis_position(&plot->y, ticks[i]),
				       plot->x.end);
	g_string_append(plot->out, "\"/>\n");
	for (i = 0; i < count; i++)
		svg_text(plot->out, plot->x.start - 6,
			 axis_position(&plot->y, ticks[i]) + 4, "end",
			 tick_label(plot->y.unit, ticks[i]).text);
	if (title)
		svg_text(plot->out, plot->x.start, plot->y.end - 8,
			 "start title", title);
}

static const char *plot_colour(unsigned int series)
{
	return colours[series % ARRAY_SIZE(colours)];
}

static void open_path(GString *out, unsigned int series)
{
	g_string_append_printf(
		out,
		"<path class=\"line\" stroke=\"%s\" stroke-dasharray=\"%s\" d=\"",
		plot_colour(series), dashes[series % ARRAY_SIZE(dashes)]);
}

void plot_line_open(const struct plot *plot, unsigned int series)
{
	open_path(plot->out, series);
}

void plot_line_to(const struct plot *plot, struct pen *pen, double x, double y)
{
	struct pen next = { isfinite(x) && isfinite(y),
			    round(axis_position(&plot->x, x)),
			    round(axis_position(&plot->y, y)) };

	if (next.down && !(pen->down && next.x == pen->x && next.y == pen->y))
		g_string_append_printf(plot->out, "%c%.0f %.0f",
				       pen->down ? 'L' : 'M', next.x, next.y);
	*pen = next;
}

void plot_line_close(const struct plot *plot)
{
	g_string_append(plot->out, "\"/>\n");
}

void plot_dot(const struct plot *plot, unsigned int series, double x, double y)
{
	if (isfinite(x) && isfinite(y))
		g_string_append_printf(
			plot->out,
			"<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"%s\"/>",
			axis_position(&plot->x, x), axis_position(&plot->y, y),
			plot_colour(series));
}

void plot_key(GString *out, unsigned int series, const char *name)
{
	g_string_append(out,
			"<span class=\"key\"><svg width=\"30\" height=\"10\">");
	open_path(out, series);
	html_element(out, "M0 5H30\"/></svg> ", name, "</span>\n");
}
