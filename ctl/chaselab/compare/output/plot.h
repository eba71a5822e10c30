/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Axes, lines and legends in inline SVG. */
#ifndef OUTPUT_PLOT_H
#define OUTPUT_PLOT_H

#include "compare/output/document.h"

/* An axis whose values span more than this ratio is logarithmic. */
#define AXIS_LOG_SPAN 20

enum axis_unit {
	AXIS_NUMBER,
	AXIS_NANOSECONDS,
	AXIS_BYTES,
	AXIS_FRACTION, /* shown as a percentage */
};

/* Maps @min to @start and @max to @end, in the picture's coordinates. */
struct axis {
	double min;
	double max;
	double start;
	double end;
	bool log;
	enum axis_unit unit;
	unsigned int ticks; /* roughly how many */
};

struct plot {
	GString *out;
	struct axis x;
	struct axis y;
};

/* A line in the making; zero it to start. */
struct pen {
	bool down;
	double x;
	double y;
};

/* Sets the unit of @axis, and returns what turns a value of @measure into that. */
double axis_measure(struct axis *axis, const struct measure *measure);

/* Widens an axis to hold @value, if that is finite. Start from NAN and NAN. */
void axis_include(struct axis *axis, double value);

/* Widens it to the next ticks; an axis with no range gets one. */
void axis_round(struct axis *axis);

double axis_position(const struct axis *axis, double value);

/* Opens an svg element. @label is what a screen reader says of it. */
void svg_open(GString *out, double width, double height, const char *label);

/* @style is a class: "start", "middle" or "end", and perhaps more. */
void svg_text(GString *out, double x, double y, const char *style,
	      const char *text);

/* Grid lines, labels, and the title if it is not NULL. */
void plot_x_axis(const struct plot *plot, const char *title);
void plot_y_axis(const struct plot *plot, const char *title);

/* The grid lines of the x axis alone. */
void plot_x_grid(const struct plot *plot);

/* Each @series has a colour, and with it a pattern of dashes. */
void plot_line_open(const struct plot *plot, unsigned int series);
void plot_line_to(const struct plot *plot, struct pen *pen, double x, double y);
void plot_line_close(const struct plot *plot);

void plot_dot(const struct plot *plot, unsigned int series, double x, double y);

/* A legend's entry, as HTML to go above the picture. */
void plot_key(GString *out, unsigned int series, const char *name);

#endif /* OUTPUT_PLOT_H */
