// SPDX-License-Identifier: GPL-2.0-or-later
/* What the host counted: for a whole repeat, and what each group cost it. */
#include <math.h>

#include "analysis/gather.h"
#include "results/kvm_sum.h"
#include "util/text.h"

static double window_of(json_object *record)
{
	return json_get_number(record, "window.end_ns") -
	       json_get_number(record, "window.start_ns");
}

/*
 * The host's window opens only once the last guest has answered, so under load
 * it is shorter than the guests'. Rates allow for that, and totals cannot.
 */
static void give_counter(const struct figure_list *to,
			 const struct host_counter *counter,
			 json_object *record)
{
	double window_ns = window_of(record);
	double total =
		json_get_number(json_get(record, "counters"), counter->name);
	g_autofree char *name = g_strconcat(counter->name, "_per_s", NULL);
	g_autofree char *unit = g_strconcat(counter->unit, "/s", NULL);

	if (counter->unit)
		figure_give(to, counter->name, counter->unit, BETTER_LOWER,
			    false, total);
	if (counter->rate)
		figure_give(to, name, unit, BETTER_LOWER, false,
			    total * NSEC_PER_SEC / window_ns);
	if (counter->share)
		figure_give(to, counter->share, "% of the time", BETTER_LOWER,
			    false, total * 100 / window_ns);
}

static void give_raw(const struct figure_list *to, const char *family,
		     json_object *counters)
{
	struct json_object_iter it;

	if (!json_get_object(counters, ""))
		return;
	json_object_object_foreachC(counters, it) {
		g_autofree char *key = text_excerpt(it.key, NAME_MAX);
		g_autofree char *name = g_strconcat(family, key, NULL);
		struct metric *metric =
			figure_give(to, name, "", BETTER_LOWER, false,
				    json_get_number(it.val, ""));

		if (metric)
			metric->counter = true;
	}
}

void host_figures_give(const struct figure_list *to,
		       const struct repeat *repeat)
{
	g_autofree char *path =
		g_build_filename(repeat->directory, REPEAT_COUNTERS, NULL);
	g_autoptr(json_object) ledger = NULL;
	unsigned int rank;

	if (!*to->error && g_file_test(path, G_FILE_TEST_EXISTS))
		ledger = json_load(path, to->error);
	for (rank = 0; rank <= G_MAXUINT8; rank++)
		for_each_counter(counter)
			if (counter->rank == rank)
				give_counter(to, counter, repeat->record);
	give_raw(to, "", ledger);
}

/**
 * struct cost - sums over a group's guests
 * @window_ns: the host's
 * @cpu_ns: their time on the host's CPUs
 * @resident_bytes: their memory as the window closed
 * @ops: what they did in the host's window, if they have one job
 * @kvm: KVM's statistics; NULL once a guest has lacked them
 */
struct cost {
	double window_ns;
	double cpu_ns;
	double resident_bytes;
	double ops;
	json_object *kvm;
};

static void *start(json_object *settings G_GNUC_UNUSED,
		   const struct repeat *repeat)
{
	struct cost *self = g_new0(struct cost, 1);

	self->window_ns = window_of(repeat->record);
	self->kvm = json_object_new_object();
	return self;
}

static const char *add(void *state, json_object *guest,
		       unsigned int index G_GNUC_UNUSED)
{
	double rate =
		json_get_number(json_at(guest, "stats.jobs", 0), "ops_per_s");
	double stood_ns = fmax(json_get_number(guest, "clock.stood_ns"), 0);
	json_object *kvm = json_get_object(guest, "counters.kvm");
	struct cost *self = state;

	self->cpu_ns += json_get_number(guest, "counters.cpu_ns");
	self->resident_bytes +=
		json_get_number(guest, "counters.resident_bytes");
	self->ops += json_count(guest, "stats.jobs") == 1 ?
			     rate * (self->window_ns - stood_ns) / 1e9 :
			     NAN;
	if (kvm && self->kvm)
		kvm_sum_add(self->kvm, kvm);
	else
		g_clear_pointer(&self->kvm, json_object_put);
	return NULL;
}

static void give(void *state, const struct figure_list *to)
{
	const struct cost *self = state;

	figure_give(to, "host_cpu_ns", "ns", BETTER_LOWER, false, self->cpu_ns);
	figure_give(to, "host_cpu_pct", "% of one CPU", BETTER_LOWER, false,
		    100 * self->cpu_ns / self->window_ns);
	figure_give(to, "host_cpu_per_op_ns", "ns", BETTER_LOWER, false,
		    self->cpu_ns / self->ops);
	figure_give(to, "resident_bytes", "bytes", BETTER_LOWER, false,
		    self->resident_bytes);
	give_raw(to, "kvm.", self->kvm);
}

static void free_state(void *state)
{
	json_object_put(((struct cost *)state)->kvm);
	g_free(state);
}

const struct gatherer cost_gatherer = { start, add, give, free_state };
