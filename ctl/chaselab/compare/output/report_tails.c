// SPDX-License-Identifier: GPL-2.0-or-later
/* For each case and job, the share of timings that were longer than a time. */
#include <math.h>

#include "lib/human.h"
#include "compare/output/plot.h"
#include "compare/output/report_parts.h"
#include "compare/output/sections.h"

#define WIDTH  484
#define HEIGHT 290

static const struct tail *any_tail_of(const struct row *row, unsigned int arm,
				      const char *prefix)
{
	const struct cell_data *cell = row->cells->pdata[arm];
	const struct job_data *own = jobs_find(cell->jobs, prefix);

	return own && !own->load && own->tail.buckets->len ? &own->tail : NULL;
}

/* One axis serves the arms that timed the same thing as the first. */
static const struct tail *tail_of(const struct row *row, unsigned int arm,
				  const char *prefix)
{
	const struct tail *tail = any_tail_of(row, arm, prefix), *first = NULL;
	unsigned int i;

	for (i = 0; !first && i <= arm; i++)
		first = any_tail_of(row, i, prefix);
	return tail && !g_strcmp0(tail->subject, first->subject) ? tail : NULL;
}

static const struct bucket *bucket_at(const struct tail *tail, unsigned int i)
{
	return &g_array_index(tail->buckets, struct bucket, i);
}

static double total_of(const struct tail *tail)
{
	double total = 0;
	unsigned int i;

	for (i = 0; i < tail->buckets->len; i++)
		total += bucket_at(tail, i)->count;
	return total;
}

static void fit_axes(struct plot *plot, const struct tail *tail)
{
	const struct bucket *last = bucket_at(tail, tail->buckets->len - 1);

	axis_include(&plot->x, fmax(bucket_at(tail, 0)->low_ns, 1));
	axis_include(&plot->x, bucket_at(tail, 0)->high_ns);
	axis_include(&plot->x, last->high_ns);
	axis_include(&plot->y, last->count / total_of(tail));
}

static void draw_curve(const struct plot *plot, const struct tail *tail,
		       unsigned int arm)
{
	double total = total_of(tail), longer = total;
	struct pen pen = {};
	const struct bucket *bucket;

	plot_line_open(plot, arm);
	for_each_element(bucket, tail->buckets) {
		plot_line_to(plot, &pen, bucket->low_ns, longer / total);
		longer -= bucket->count;
		plot_line_to(plot, &pen, bucket->high_ns, longer / total);
	}
	plot_line_close(plot);
}

/* A batch's mean hides its slowest operation, so say how many it had. */
static void draw_key(GString *out, const struct tail *tail, unsigned int arm,
		     const char *name)
{
	g_autofree char *batched = g_strdup_printf(
		"%s (batches of %s)", name,
		human_count(round(tail->ops / tail->batches)).text);

	plot_key(out, arm, tail->subject ? name : batched);
}

static void draw_tails(GString *out, const struct dataset *dataset,
		       const struct row *row, const struct job_data *job)
{
	struct plot plot = {
		out,
		{ NAN, NAN, 76, WIDTH - 28, true, AXIS_NANOSECONDS, 7 },
		{ 0.1, 1, HEIGHT - 42, 26, true, AXIS_FRACTION, 8 },
	};
	const char *which = job_title(job), *prefix = job->prefix;
	g_autofree char *title = NULL;
	unsigned int arm, arms = row->cells->len;
	const char *subject = NULL;

	for (arm = 0; arm < arms; arm++) {
		const struct tail *tail = tail_of(row, arm, prefix);

		if (tail) {
			fit_axes(&plot, tail);
			subject = tail->subject ?: "batch mean per operation";
		}
	}
	if (!subject)
		return;
	axis_round(&plot.x);
	axis_round(&plot.y);
	title = g_strdup_printf("%s%s%s",
				dataset->rows->len > 1 ? row->name : "",
				dataset->rows->len > 1 ? ", " : "",
				*which ? which : "job 0");
	html_element(out, "<figure class=\"tail\"><figcaption>", title,
		     "<br>\n");
	for (arm = 0; arm < arms; arm++)
		if (tail_of(row, arm, prefix))
			draw_key(out, tail_of(row, arm, prefix), arm,
				 dataset->arms->pdata[arm]);
	g_string_append(out, "</figcaption>\n");
	svg_open(out, WIDTH, HEIGHT, subject);
	plot_x_axis(&plot, subject);
	plot_y_axis(&plot, "share that took longer");
	for (arm = 0; arm < arms; arm++)
		if (tail_of(row, arm, prefix))
			draw_curve(&plot, tail_of(row, arm, prefix), arm);
	g_string_append(out, "</svg></figure>\n");
}

void part_tails(GString *out, const struct dataset *dataset)
{
	g_autoptr(GString) plots = g_string_new(NULL);
	const struct job_data *job;
	unsigned int i;

	for (i = 0; i < dataset->rows->len && plots->len < REPORT_TAIL_BYTES;
	     i++)
		for_each_element(job, dataset->jobs)
			draw_tails(plots, dataset, dataset->rows->pdata[i],
				   job);
	if (!plots->len)
		return;
	g_string_append_printf(
		out,
		"<p class=\"note\">All guests and repeats together, on logarithmic axes.</p>\n<div class=\"plots\">\n%s</div>\n",
		plots->str);
	part_cases_left_out(out, dataset->rows->len - i);
}
