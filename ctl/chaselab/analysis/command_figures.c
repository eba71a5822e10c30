// SPDX-License-Identifier: GPL-2.0-or-later
/* The figures of a command, over the guests of a group. */
#include <math.h>

#include "analysis/gather.h"
#include "util/text.h"
#include "util/unit.h"

/* One of its metrics. The plain one has no @name. */
struct total {
	char *name;
	bool lower;
	struct shares values;
	char *unit; /* as the first guest printed it */
	enum unit_match match; /* the worst of the other guests' units */
};

struct command {
	GArray *totals;
	struct shares seconds;
};

static void add_total(GArray *totals, json_object *settings, const char *key)
{
	g_autofree char *better =
		g_strconcat("better", key + strlen("metric"), NULL);
	const char *dot = strchr(key, '.');
	struct total total = {
		.name = dot ? text_excerpt(dot + 1, NAME_MAX) : NULL,
		.lower = !strcmp(
			json_get_text(json_object_object_get(settings, better),
				      "", ""),
			"lower"),
	};

	g_array_append_val(totals, total);
}

static void *start(json_object *settings,
		   const struct repeat *repeat G_GNUC_UNUSED)
{
	struct json_object_iter it;
	struct command *self;

	if (json_get(settings, "job"))
		return NULL;
	self = g_new0(struct command, 1);
	self->totals = g_array_new(FALSE, FALSE, sizeof(struct total));
	if (json_get_object(settings, ""))
		json_object_object_foreachC(settings, it)
			if (!strcmp(it.key, "metric") ||
			    g_str_has_prefix(it.key, "metric."))
				add_total(self->totals, settings, it.key);
	return self;
}

static bool add_value(struct total *total, json_object *reading)
{
	const char *saved = json_get_text(reading, "unit", NULL);
	g_autofree char *unit = saved ? text_excerpt(saved, MAX_UNIT_CHARS) :
					NULL;
	double value = json_get_number(reading, "value");
	enum unit_match match;

	if (!total->unit)
		total->unit = g_strdup(unit);
	match = unit ? unit_convert(&value, unit, total->unit) : UNIT_EXACT;
	total->match = MAX(total->match, match);
	shares_add(&total->values, value);
	return match <= UNIT_ROUGH ||
	       !(unit_is_known(unit) || unit_is_known(total->unit));
}

/* A load need not have finished a run. */
static const char *add(void *state, json_object *guest,
		       unsigned int index G_GNUC_UNUSED)
{
	json_object *command = json_get(guest, "command");
	struct command *self = state;
	struct total *total;
	bool whole;

	shares_add(&self->seconds,
		   json_get_number(command,
				   self->totals->len ? "seconds" : "value"));
	whole = self->totals->len || isfinite(self->seconds.sum);
	for_each_element(total, self->totals) {
		if (!add_value(total,
			       total->name ?
				       json_get(json_get(command, "metrics"),
						total->name) :
				       command))
			return "gave its metric in a unit that cannot be added to guest 0's";
		whole &= isfinite(total->values.sum);
	}
	return whole || guest_is_load(guest) ? NULL : "has no result";
}

/* Rates add up over the guests, and times do not. */
static void give(void *state, const struct figure_list *to)
{
	const struct command *self = state;
	unsigned int guests = self->seconds.count;
	const struct total *total;

	for_each_element(total, self->totals) {
		const char *name = total->name ?: "value";
		struct metric *metric =
			total->lower ? figure_give(to, name, "mean over guests",
						   BETTER_LOWER, true,
						   total->values.sum / guests) :
				       figure_give(to, name, "sum over guests",
						   BETTER_HIGHER, true,
						   total->values.sum);

		if (!metric)
			continue;
		metric->printed = g_strdup(total->unit);
		metric->among_guests = total->match;
	}
	figure_give(to, "seconds", "s", BETTER_LOWER, !self->totals->len,
		    self->seconds.sum / guests);
	total = (struct total *)self->totals->data;
	shares_give(self->totals->len ? &total->values : &self->seconds, to);
}

static void free_state(void *state)
{
	struct command *self = state;
	struct total *total;

	for_each_element(total, self->totals) {
		g_free(total->name);
		g_free(total->unit);
	}
	g_array_unref(self->totals);
	g_free(self);
}

const struct gatherer command_gatherer = { start, add, give, free_state };
