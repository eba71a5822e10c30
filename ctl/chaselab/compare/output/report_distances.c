// SPDX-License-Identifier: GPL-2.0-or-later
/* For each cell with a pingpong, the time from each CPU to each other, as a heat map. */

#include "compare/output/report_parts.h"
#include "compare/output/sections.h"
#include "lib/human.h"
#include "util/text.h"

#define SIDE   420
#define MARGIN 40
#define SHADES 8

/* Up to so many threads, a square has room for its figure; or for its CPU's number. */
#define MOST_FIGURES 8
#define MOST_LABELS  16

/* The arms of a case share a scale. */
static struct axis scale_of(const struct row *row, const char *prefix)
{
	struct axis scale = { .min = NAN, .max = NAN };
	const struct cell_data *cell;
	unsigned int i;

	for_each_item(cell, row->cells) {
		const struct job_data *job = jobs_find(cell->jobs, prefix);
		const struct distances *sum = job ? job->distances : NULL;

		for (i = 0; sum && i < sum->threads * sum->threads; i++)
			axis_include(&scale, distances_ns(sum, i / sum->threads,
							  i % sum->threads));
	}
	return scale;
}

/* From 1 for the nearest; 0 if there is no time. */
static int shade_of(const struct axis *scale, double ns)
{
	double share = log(ns / scale->min) / log(scale->max / scale->min);

	return isnan(ns) ? 0 :
			   1 + (int)fmin(fmax(share, 0) * SHADES, SHADES - 1);
}

/* One stroke for each run of squares in a row that have that @shade. */
static void draw_shade(GString *out, const struct distances *sum,
		       const struct axis *scale, int shade)
{
	unsigned int a, b, run;

	g_string_append_printf(out, "<path stroke-opacity=\"%.2f\" d=\"",
			       0.8 * shade / SHADES);
	for (a = 0; a < sum->threads; a++) {
		for (b = 0; b < sum->threads; b += run + 1) {
			for (run = 0;
			     b + run < sum->threads &&
			     shade_of(scale, distances_ns(sum, a, b + run)) ==
				     shade;)
				run++;
			if (run)
				g_string_append_printf(out, "M%u %uh%u", b, a,
						       run);
		}
	}
	g_string_append(out, "\"/>\n");
}

static void draw_labels(GString *out, const struct distances *sum)
{
	double step = (double)SIDE / sum->threads;
	unsigned int a, b;

	for (a = 0; a < sum->threads;
	     a += (sum->threads - 1) / MOST_LABELS + 1) {
		const char *cpu = text_intern(
			"%llu", sum->cpus[a] == U64_MAX ? a : sum->cpus[a]);
		double middle = MARGIN + (a + 0.5) * step;

		svg_text(out, middle, MARGIN - 8, "middle", cpu);
		svg_text(out, MARGIN - 8, middle + 4, "end", cpu);
		for (b = 0; sum->threads <= MOST_FIGURES && b < sum->threads;
		     b++)
			if (a != b)
				svg_text(out, MARGIN + (b + 0.5) * step,
					 middle + 4, "middle title",
					 human_time(distances_ns(sum, a, b))
						 .text);
	}
}

static void draw_map(GString *out, const struct cell_data *cell,
		     const struct job_data *job)
{
	const struct axis scale = scale_of(cell->row, job->prefix);
	const struct distances *sum = job->distances;
	const char *which = job_title(job);
	const char *title = text_intern("%s%s%s: from %s (pale) to %s",
					cell_name(cell), *which ? ", " : "",
					which, human_time(scale.min).text,
					human_time(scale.max).text);
	int shade;

	html_element(out, "<figure class=\"distances\"><figcaption>", title,
		     "</figcaption>\n");
	svg_open(out, MARGIN + SIDE + 24, MARGIN + SIDE + 4, title);
	g_string_append_printf(
		out,
		"<g stroke=\"#d55e00\" shape-rendering=\"crispEdges\" transform=\"translate(%d %d) scale(%.4f) translate(0 .5)\">\n",
		MARGIN, MARGIN, (double)SIDE / sum->threads);
	for (shade = 1; shade <= SHADES; shade++)
		draw_shade(out, sum, &scale, shade);
	g_string_append(out, "</g>\n");
	draw_labels(out, sum);
	g_string_append(out, "</svg></figure>\n");
}

void part_distances(GString *out, const struct dataset *dataset)
{
	g_autoptr(GString) maps = g_string_new(NULL);
	const struct cell_data *cell;
	const struct job_data *job;
	unsigned int left_out = 0;

	for_each_cell_data(cell, dataset) {
		for_each_element(job, cell->jobs) {
			if (job->distances && maps->len < REPORT_DISTANCE_BYTES)
				draw_map(maps, cell, job);
			else if (job->distances)
				left_out++;
		}
	}
	if (maps->len)
		g_string_append_printf(
			out,
			"<p class=\"note\">The mean time for a cache line to go one way between two CPUs. A white square has none.</p>\n<div class=\"plots\">\n%s</div>\n",
			maps->str);
	part_cases_left_out(out, left_out);
}
