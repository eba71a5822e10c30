// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses the repeats to draw, and how finely, so that the page stays small. */
#include <math.h>

#include "compare/output/figure.h"
#include "compare/output/report_parts.h"
#include "compare/output/sections.h"
#include "compare/output/sections.h"

#define MAX_COLUMNS 440
#define MIN_COLUMNS 40
#define MAX_OPEN    4

/* Upper bounds on what part_lanes() and the text round it take. */
#define FIXED_BYTES	(10 * 1024)
#define CAUSE_BYTES	(3 * 1024UL)
#define BYTES_PER_CELL	11
#define BYTES_PER_GUEST 8

struct candidate {
	const struct cell_data *cell;
	const struct repeat *repeat;
	unsigned int order;
	struct timeline *timeline; /* while its case is drawn */
	GError *error; /* why there is none */
};

static bool is_notable(const struct candidate *candidate)
{
	return candidate->repeat->stalled || candidate->repeat->failure;
}

static int by_order(const void *a, const void *b)
{
	return (int)((const struct candidate *)a)->order -
	       (int)((const struct candidate *)b)->order;
}

static int by_interest(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	if (is_notable(left) != is_notable(right))
		return is_notable(left) ? -1 : 1;
	return (int)left->repeat->index - (int)right->repeat->index;
}

static GArray *list_candidates(const struct dataset *dataset)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	const struct cell_data *cell;
	const struct repeat *repeat;

	for_each_cell_data(cell, dataset)
		for_each_item(repeat, cell->repeats)
			g_array_append_vals(
				list,
				&(struct candidate){ cell, repeat,
						     .order = list->len },
				1);
	return list;
}

static void tell_left_out(GString *out, const GArray *list, unsigned int kept)
{
	unsigned int i, notable = 0;

	for (i = kept; i < list->len; i++)
		notable +=
			is_notable(&g_array_index(list, struct candidate, i));
	if (kept < list->len)
		g_string_append_printf(
			out,
			"<p class=\"warning\">%u more repeats would make this page too large; %u of those stalled or failed.</p>\n",
			list->len - kept, notable);
}

/* Cuts @list to what has room, and returns the columns that each may have. */
static unsigned int fit_budget(GString *out, GArray *list)
{
	size_t fixed = 0, per_column = 0, lanes = LANE_HOST;
	unsigned int kept;

	for_each_counter(counter)
		lanes += !!counter->lane;
	g_array_sort(list, by_interest);
	for (kept = 0; kept < list->len; kept++) {
		const struct repeat *repeat =
			g_array_index(list, struct candidate, kept).repeat;
		bool traced = repeat->outcome.under[CONDITION_TRACED];
		size_t guests = repeat->guests;
		size_t more_fixed = fixed + FIXED_BYTES + traced * CAUSE_BYTES +
				    guests * BYTES_PER_GUEST;
		size_t more =
			per_column + (guests + lanes + (traced ? CAUSES : 0)) *
					     BYTES_PER_CELL;

		if (more_fixed + more * MIN_COLUMNS > REPORT_TIMELINE_BYTES)
			break;
		fixed = more_fixed;
		per_column = more;
	}
	tell_left_out(out, list, kept);
	g_array_set_size(list, kept);
	g_array_sort(list, by_order);
	return MIN((REPORT_TIMELINE_BYTES - fixed) / MAX(per_column, 1),
		   MAX_COLUMNS);
}

static void tell_precision(GString *out, const struct timeline *timeline)
{
	g_string_append_printf(out, "<p class=\"note\">A column is %s wide. ",
			       human_time(timeline->column_ns).text);
	if (!timeline->op_unit)
		g_string_append(out,
				"Only the host's counters are on its clock.");
	else if (isnan(timeline->clock_error_ns))
		g_string_append(
			out,
			"Not every guest's clock was aligned with the host's: those are drawn from the opening of the window, with an unknown error.");
	else
		g_string_append_printf(
			out,
			"The guests' clocks are aligned with the host's to within ±%s, and each %s sample is drawn in the column that holds its middle.",
			human_time(timeline->clock_error_ns).text,
			human_time(timeline->interval_ns).text);
	if (timeline->slice_ns > 0)
		g_string_append_printf(
			out,
			" The causes are known in slices of %s, and leave out dropped gaps.",
			human_time(timeline->slice_ns).text);
	g_string_append(out, "</p>\n");
}

static void list_stalls(GString *out, const struct timeline *timeline)
{
	g_autoptr(GPtrArray) document = document_new();
	struct block *table;
	unsigned int i;

	if (!timeline->stall_count)
		return;
	table = document_add(document, BLOCK_TABLE,
			     "Longest runs of stalls (%llu in all)",
			     timeline->stall_count);
	table_row(table, "guest");
	table_text(table, "from (s)");
	table_text(table, "for (s)");
	for (i = 0; i < MIN(timeline->stall_count, TIMELINE_MAX_STALLS); i++) {
		const struct stall *stall = &timeline->longest[i];
		g_autofree char *from =
			g_strdup_printf("%.3f", stall->start_ns / 1e9);
		g_autofree char *length =
			g_strdup_printf("%.3f", stall->length_ns / 1e9);

		table_row(table, figure(stall->guest, 1).text);
		table_text(table, from);
		table_text(table, length);
	}
	document_to_html(document, out);
}

/* Those that all repeats share are at the top of the page. */
static const char *own_conditions(const struct candidate *of)
{
	const struct dataset *dataset = of->cell->row->dataset;
	unsigned int under[CONDITIONS], i;

	for (i = 0; i < CONDITIONS; i++)
		under[i] = of->repeat->outcome.under[i] &&
			   dataset->under[i] < dataset->good;
	return conditions_label(under, 1);
}

static void draw_repeat(GString *out, const struct candidate *of,
			const struct lane_scale *scale, bool open)
{
	const struct timeline *timeline = of->timeline;

	g_string_append_printf(out, "<details class=\"timeline\"%s>",
			       open ? " open" : "");
	html_element(out, "<summary>", cell_name(of->cell), "");
	g_string_append_printf(out, ", repeat %u%s", of->repeat->index + 1,
			       own_conditions(of));
	if (of->repeat->failure)
		g_string_append(out, " <b>failed</b>");
	if (timeline && timeline->stall_count)
		g_string_append_printf(out, " <b>stalled %llu time%s</b>",
				       timeline->stall_count,
				       timeline->stall_count > 1 ? "s" : "");
	g_string_append(out, "</summary>\n");
	if (timeline) {
		part_lanes(out, timeline, scale);
		tell_precision(out, timeline);
		list_stalls(out, timeline);
	} else {
		html_element(out, "<p class=\"warning\">No timeline: ",
			     of->error->message, "</p>\n");
	}
	g_string_append(out, "</details>\n");
}

/* Draws those from @first on that are of its case, on one scale. Returns the next. */
static struct candidate *draw_case(GString *out, struct candidate *first,
				   const struct candidate *last,
				   unsigned int columns, unsigned int *opened)
{
	struct lane_scale scale = {};
	struct candidate *of, *end;

	for (end = first; end <= last && end->cell->row == first->cell->row;
	     end++) {
		end->timeline = timeline_read(end->repeat, end->cell->saved,
					      columns, &end->error);
		if (end->timeline)
			lane_scale_include(&scale, end->timeline);
	}
	for (of = first; of < end; of++) {
		bool leads = of == first || of[-1].cell != of->cell;

		*opened += leads;
		draw_repeat(out, of, &scale, leads && *opened <= MAX_OPEN);
		timeline_free(of->timeline);
		g_clear_error(&of->error);
	}
	return end;
}

void part_timelines(GString *out, const struct dataset *dataset)
{
	g_autoptr(GArray) list = list_candidates(dataset);
	struct candidate *next = (void *)list->data, *end;
	unsigned int columns, opened = 0;

	if (!list->len)
		return;
	g_string_append(
		out,
		"<p class=\"note\">The timelines of a case share their scales. A stall is an interval in which a job made no progress. A column that holds one is marked, however wide it is. Grey was not measured.</p>\n");
	columns = fit_budget(out, list);
	for (end = next + list->len; next < end;)
		next = draw_case(out, next, end - 1, columns, &opened);
}
