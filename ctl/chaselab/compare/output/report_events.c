// SPDX-License-Identifier: GPL-2.0-or-later
/* The marks of events on a time axis, and names that keep clear of each other. */
#include <math.h>

#include "compare/output/report_parts.h"
#include "util/text.h"

#define NAME_CHARS 30
/* The reader's font is unknown, so a character is taken to be a wide one. */
#define CHAR_WIDTH  8
#define LINE_HEIGHT 15

struct label {
	const char *text;
	double left;
	double right;
	double y;
};

/* Moves @label down to a free line. False if it has none, or is there already. */
static bool place(const struct plot *plot, const GArray *placed,
		  struct label *label)
{
	const struct label *other;
	bool taken = true;

	while (taken) {
		label->y += LINE_HEIGHT;
		if (label->y > plot->y.start)
			return false;
		taken = false;
		for_each_element(other, placed) {
			if (!strcmp(other->text, label->text) &&
			    fabs(other->left - label->left) < CHAR_WIDTH)
				return false;
			taken |= other->y == label->y &&
				 other->left < label->right &&
				 label->left < other->right;
		}
	}
	return true;
}

static void draw_event(const struct plot *plot, const struct saved_event *event,
		       double unit_ns, GArray *placed)
{
	g_autofree char *name = text_excerpt(event->text, NAME_CHARS);
	double width = (double)g_utf8_strlen(name, -1) * CHAR_WIDTH;
	double from = axis_position(&plot->x, event->start_ns / unit_ns);
	double to = isnan(event->end_ns) ?
			    plot->x.end :
			    axis_position(&plot->x, event->end_ns / unit_ns);
	double left = fmin(from + 4, plot->x.end - width);
	struct label label = { event->text, left, left + width, plot->y.end };

	g_string_append_printf(
		plot->out,
		"<g class=\"event\"><path fill=\"#57606a\" fill-opacity=\".08\" d=\"M%.1f %.0fV%.0fH%.1fV%.0fZ\"/><path class=\"mark\" d=\"M%.1f %.0fV%.0f\"/>",
		from, plot->y.start, plot->y.end, to, plot->y.start, from,
		plot->y.start, plot->y.end);
	if (place(plot, placed, &label)) {
		g_array_append_val(placed, label);
		svg_text(plot->out, left, label.y, "start title", name);
	}
	html_element(plot->out, "<title>", name, "</title></g>\n");
}

void part_events(const struct plot *plot,
		 const struct timeline *const *timelines, unsigned int count,
		 double unit_ns)
{
	g_autoptr(GArray) placed =
		g_array_new(FALSE, FALSE, sizeof(struct label));
	unsigned int i, j;

	for (i = 0; i < count; i++)
		for (j = 0; timelines[i] && j < timelines[i]->event_count; j++)
			if (!isnan(timelines[i]->events[j].start_ns))
				draw_event(plot, &timelines[i]->events[j],
					   unit_ns, placed);
}
