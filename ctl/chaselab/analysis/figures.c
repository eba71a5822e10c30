// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "analysis/gather.h"
#include "util/text.h"

static const struct gatherer *const gatherers[] = {
	&job_gatherer, &command_gatherer, &event_gatherer, &cost_gatherer
};

/* One group of a repeat. The first of its @states is the job_gatherer's. */
struct party {
	const char *name;
	bool load;
	bool in_guests;
	unsigned int guests;
	void *states[ARRAY_SIZE(gatherers)];
};

char *part_new(const char *group, unsigned int job)
{
	g_autofree char *name = text_excerpt(group, EXPERIMENT_MAX_NAME);
	g_autofree char *number = g_strdup_printf("job%u.", job);

	return g_strconcat(name, *name ? "." : "", job ? number : "", NULL);
}

char *part_title(const char *part)
{
	g_autofree char *job = text_first_match(part, "(?:^|\\.)job(\\d+)\\.$");
	int length = (int)strcspn(part, ".");

	if (!job)
		return g_strndup(part, length);
	return part[length + 1] ?
		       g_strdup_printf("%.*s, job %s", length, part, job) :
		       g_strconcat("job ", job, NULL);
}

bool guest_is_load(json_object *guest)
{
	return !strcmp(json_get_text(guest, "role", ""), "load");
}

static void figure_clear(void *data)
{
	struct figure_value *figure = data;

	g_free(figure->metric.name);
	g_free(figure->metric.unit);
	g_free(figure->metric.printed);
}

struct metric *figure_give(const struct figure_list *to, const char *name,
			   const char *unit, enum better better, bool headline,
			   double value)
{
	struct figure_value figure = { .value = value };

	if (!isfinite(value))
		return NULL;
	figure.metric =
		(struct metric){ .name = g_strconcat(to->prefix, name, NULL),
				 .unit = g_strdup(unit),
				 .better = better,
				 .headline = headline && !to->load };
	g_array_append_val(to->all, figure);
	return &g_array_index(to->all, struct figure_value, to->all->len - 1)
			.metric;
}

void shares_add(struct shares *shares, double share)
{
	shares->count++;
	shares->sum += share;
	shares->squares += share * share;
}

void shares_give(const struct shares *shares, const struct figure_list *to)
{
	if (shares->count > 1)
		figure_give(to, "guest_fairness", "Jain's index", BETTER_HIGHER,
			    false,
			    shares->squares == 0 ?
				    1 :
				    shares->sum * shares->sum /
					    (shares->count * shares->squares));
}

static void party_start(struct party *party, const char *name,
			json_object *cell, const struct repeat *repeat)
{
	g_autoptr(json_object) settings = settings_saved_group(cell, name);
	size_t i;

	party->name = name;
	party->load = guest_is_load(settings);
	party->in_guests = strcmp(json_get_text(settings, "on", ""), "host") !=
			   0;
	for (i = 0; i < ARRAY_SIZE(gatherers); i++)
		party->states[i] = gatherers[i]->start(settings, repeat);
}

/* Returns NULL, or what is wrong with the guest. */
static const char *add_guest(struct party *party, struct repeat *repeat,
			     json_object *guest, unsigned int index)
{
	const char *fault = NULL;
	size_t i;

	while (party->name &&
	       strcmp(party->name, json_get_text(guest, "group", "")) != 0)
		party++;
	if (!party->name)
		return "is of no group of its arm";
	party->guests++;
	for (i = 0; i < ARRAY_SIZE(gatherers) && !fault; i++)
		if (party->states[i])
			fault = gatherers[i]->add(party->states[i], guest,
						  index);
	for (i = 0; i < json_count(guest, "stats.jobs") && !party->load; i++)
		repeat->stalled |=
			json_get_number(json_at(guest, "stats.jobs", i),
					"stalls") > 0;
	return fault;
}

/* Nothing of a repeat may count until all its guests are known to be there. */
static void add_guests(struct party *parties, struct repeat *repeat)
{
	unsigned int i;

	for (i = 0; i < repeat->guests && !repeat->failure; i++) {
		g_autoptr(GError) error = NULL;
		g_autoptr(json_object) guest =
			repeat_read_guest(repeat, i, &error);
		const char *fault =
			guest ? add_guest(parties, repeat, guest, i) : NULL;

		if (!guest)
			repeat->failure = g_strdup(error->message);
		else if (fault)
			repeat->failure =
				g_strdup_printf("guest %u %s", i, fault);
	}
}

/* A profile is of all measured guests, so only one group's operations can divide it. */
static void fill_context(const struct party *party,
			 struct profile_context *context)
{
	unsigned int profiled = 0;

	for (; party->name; party++) {
		if (party->load || !party->in_guests)
			continue;
		*context = (struct profile_context){ .ops_per_s = NAN,
						     .wait_pct = NAN };
		if (!profiled++ && party->states[0])
			job_gatherer_context(party->states[0], context);
	}
}

static GArray *give_all(const struct party *party, struct repeat *repeat)
{
	g_autoptr(GError) error = NULL;
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct figure_value));
	size_t i;

	g_array_set_clear_func(all, figure_clear);
	for (; party->name; party++) {
		g_autofree char *prefix = part_new(party->name, 0);

		for (i = 0; i < ARRAY_SIZE(gatherers) && party->guests; i++)
			if (party->states[i])
				gatherers[i]->give(
					party->states[i],
					&(struct figure_list){ all, prefix,
							       party->load,
							       &error });
	}
	event_figures_give(&(struct figure_list){ all, "", false, &error },
			   repeat);
	host_figures_give(&(struct figure_list){ all, "", false, &error },
			  repeat);
	if (error) {
		repeat->failure = g_strdup(error->message);
		g_clear_pointer(&all, g_array_unref);
	}
	return all;
}

GArray *figures_measure(struct repeat *repeat, json_object *settings,
			struct profile_context *context)
{
	struct party parties[SETTINGS_MAX_GROUPS + 1] = {}, *party;
	g_auto(GStrv) names = settings_saved_groups(settings);
	GArray *figures = NULL;
	size_t i;

	*context =
		(struct profile_context){ .ops_per_s = NAN, .wait_pct = NAN };
	for (i = 0; names[i]; i++)
		party_start(&parties[i], names[i], settings, repeat);
	add_guests(parties, repeat);
	if (!repeat->failure) {
		figures = give_all(parties, repeat);
		fill_context(parties, context);
	}
	for (party = parties; party->name; party++)
		for (i = 0; i < ARRAY_SIZE(gatherers); i++)
			if (party->states[i])
				gatherers[i]->free(party->states[i]);
	return figures;
}

GArray *figures_of_repeat(const char *dir, const struct trial *trial)
{
	const struct cell *cell = trial->cell;
	g_autoptr(json_object) settings = settings_save(&cell->settings);
	struct repeat *repeat = repeat_read(dir, cell->case_index,
					    cell->arm_index, trial->round);
	struct profile_context context;
	GArray *figures;

	repeat_check_place(repeat, cell->case_name, cell->arm_name);
	figures = figures_measure(repeat, settings, &context);
	repeat_free(repeat);
	return figures;
}

GArray *figures_of_stats(json_object *stats)
{
	g_autoptr(json_object) guest = json_object_new_object();
	GArray *all = NULL;
	void *state;

	/* One object stands for both the settings and the guest's record. */
	json_set_bool(guest, "job", true);
	json_set_ref(guest, "stats", stats);
	state = job_gatherer.start(guest, NULL);
	if (!job_gatherer.add(state, guest, 0)) {
		all = g_array_new(FALSE, FALSE, sizeof(struct figure_value));
		g_array_set_clear_func(all, figure_clear);
		job_gatherer.give(state, &(struct figure_list){ all, "", false,
								NULL });
	}
	job_gatherer.free(state);
	return all;
}
