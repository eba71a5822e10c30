// SPDX-License-Identifier: GPL-2.0-or-later
/* The profiles of a case side by side, a column an arm. */
#include <math.h>

#include "analysis/profile.h"
#include "output/figure.h"
#include "output/sections.h"
#include "results/format.h"

/* One of a case's tables in the making. */
struct sides {
	GPtrArray *document;
	const struct dataset *dataset;
	const struct row *row;
	struct block *table;
};

struct line {
	const char *name;
	struct human (*cell)(const struct profile_sum *sum);
};

static const struct profile_sum *sum_of(const struct row *row, unsigned int arm)
{
	return ((const struct group *)row->groups->pdata[arm])->profile;
}

static void start_table(struct sides *sides, const char *title,
			const char *heading)
{
	const struct dataset *dataset = sides->dataset;
	g_autofree char *label = conditions_label(dataset);
	bool several = dataset->rows->len > 1;
	unsigned int arm;

	sides->table = document_add(sides->document, BLOCK_TABLE, "%s%s%s%s",
				    several ? sides->row->name : "",
				    several ? ": " : "", title, label);
	table_row(sides->table, heading);
	for (arm = 0; arm < dataset->arms->len; arm++)
		table_cell(sides->table, dataset->arms->pdata[arm]);
}

static void add_lines(const struct sides *sides, const struct line *line)
{
	unsigned int arm;

	for (; line->name; line++) {
		table_row(sides->table, line->name);
		for (arm = 0; arm < sides->row->groups->len; arm++) {
			const struct profile_sum *sum = sum_of(sides->row, arm);
			struct human cell = sum ? line->cell(sum) :
						  figure(NAN, 1);

			table_cell(sides->table, cell.text);
		}
	}
}

/* Adds @text under the table if it holds for any arm. */
static void add_note(const struct sides *sides,
		     bool (*holds)(const struct profile_sum *sum),
		     const char *text)
{
	unsigned int arm;

	for (arm = 0; arm < sides->row->groups->len; arm++)
		if (sum_of(sides->row, arm) && holds(sum_of(sides->row, arm)))
			table_note(sides->table, text);
}

static bool by_timer(const struct profile_sum *sum)
{
	return !strcmp(sum->event, PERF_TIMER_EVENT) ||
	       !strcmp(sum->event, PROFILE_MIXED_EVENTS);
}

static struct human event(const struct profile_sum *sum)
{
	struct human name;

	g_strlcpy(name.text, sum->event, sizeof(name.text));
	return name;
}

static struct human samples(const struct profile_sum *sum)
{
	return figure(sum->samples, 4);
}

static struct human named(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).named);
}

static struct human in_user_mode(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).user);
}

/* However little it changed, a symbol with this much is part of the story. */
#define HEAVY_PCT 5

static bool is_heavy(const struct row *row, const char *name)
{
	unsigned int arm;

	for (arm = 0; arm < row->groups->len; arm++)
		if (profile_sum_weight(sum_of(row, arm), TALLY_SYMBOLS, name) >=
		    HEAVY_PCT)
			return true;
	return false;
}

static void add_symbols(struct sides *sides, unsigned int max_names)
{
	static const struct line footer[] = { { "(event)", event },
					      { "(samples)", samples },
					      { "(with a name)", named },
					      { "(left out: user mode)",
						in_user_mode },
					      {} };
	g_autoptr(GPtrArray) names = profile_rank(sides->row, TALLY_SYMBOLS);
	unsigned int i, arm;

	start_table(sides, "Guest kernel profile, largest change first",
		    "symbol");
	sides->table->bars = true;
	for (i = 0; i < names->len; i++) {
		if (i >= max_names && !is_heavy(sides->row, names->pdata[i]))
			continue;
		table_row(sides->table, names->pdata[i]);
		for (arm = 0; arm < sides->row->groups->len; arm++) {
			double share = profile_sum_weight(
				sum_of(sides->row, arm), TALLY_SYMBOLS,
				names->pdata[i]);

			table_cell(sides->table, figure_share(share).text);
		}
	}
	add_lines(sides, footer);
	add_note(
		sides, by_timer,
		"Sampled by a timer: weights may lean to where interrupts are taken.");
}

static struct human exit_rates(const struct profile_sum *sum, double count)
{
	struct human both;

	if (isnan(count))
		return figure(NAN, 1);
	g_snprintf(both.text, sizeof(both.text), "%.12s (%.12s)",
		   figure(count / sum->seconds, 3).text,
		   figure(count / sum->ops, 2).text);
	return both;
}

static struct human all_exits(const struct profile_sum *sum)
{
	return exit_rates(sum, sum->exits);
}

static struct human pause_exits(const struct profile_sum *sum)
{
	return exit_rates(sum, sum->pause_exits);
}

static struct human window_changes(const struct profile_sum *sum)
{
	return exit_rates(sum, sum->window_changes);
}

static struct human window_range(const struct profile_sum *sum)
{
	struct human range;

	/* KVM traces only changes, so a fixed window's size is never seen. */
	if (sum->window_changes == 0)
		return (struct human){ "no change" };
	if (isnan(sum->window_min))
		return figure(NAN, 1);
	g_snprintf(range.text, sizeof(range.text), "%.12s..%.12s",
		   figure(sum->window_min, 4).text,
		   figure(sum->window_max, 4).text);
	return range;
}

static bool has_several_jobs(const struct profile_sum *sum)
{
	return sum->several_jobs;
}

static void add_exits(struct sides *sides, unsigned int max_names)
{
	static const struct line footer[] = { { "(all exits)", all_exits },
					      { "(pause exits)", pause_exits },
					      { "(PLE window changes)",
						window_changes },
					      { "(PLE window)", window_range },
					      {} };
	g_autoptr(GPtrArray) names = profile_rank(sides->row, TALLY_EXITS);
	unsigned int i, arm;

	start_table(sides, "Exits per second (and per operation)", "reason");
	for (i = 0; i < MIN(names->len, max_names); i++) {
		table_row(sides->table, names->pdata[i]);
		for (arm = 0; arm < sides->row->groups->len; arm++) {
			const struct profile_sum *sum = sum_of(sides->row, arm);
			double count = profile_sum_count(sum, TALLY_EXITS,
							 names->pdata[i]);

			table_cell(sides->table, exit_rates(sum, count).text);
		}
	}
	add_lines(sides, footer);
	add_note(
		sides, has_several_jobs,
		"The exits are those of all jobs, and the operations job 0's.");
}

static struct human waited(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).wait);
}

static struct human slow_path(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).slow_path);
}

static struct human halted(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).halted);
}

static struct human descheduled(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).descheduled);
}

static struct human in_host(const struct profile_sum *sum)
{
	return figure_share(profile_sum_shares(sum).in_host);
}

static void add_cross_check(struct sides *sides)
{
	static const struct line lines[] = {
		{ "module: time waiting for the lock", waited },
		{ "perf: samples in the slow path", slow_path },
		{ "unseen by perf: vCPUs halted", halted },
		{ "unseen by perf: vCPUs descheduled", descheduled },
		{ "unseen by perf: vCPUs in the host", in_host },
		{}
	};

	start_table(sides, "Cross-check of the wait for the lock", "");
	sides->table->bars = true;
	add_lines(sides, lines);
	table_note(
		sides->table,
		"The first two should agree only at 1x with native locks and few pause exits: perf samples a vCPU only while it runs guest code.");
}

void section_profiles(GPtrArray *document, const struct dataset *dataset,
		      unsigned int max_names)
{
	unsigned int i, arm;

	for (i = 0; i < dataset->rows->len; i++) {
		struct sides sides = { document, dataset,
				       dataset->rows->pdata[i], NULL };
		bool profiled = false, locked = false;

		for (arm = 0; arm < dataset->arms->len; arm++) {
			const struct profile_sum *sum = sum_of(sides.row, arm);

			profiled |= sum != NULL;
			locked |= sum && !isnan(sum->wait_pct);
		}
		if (!profiled)
			continue;
		add_symbols(&sides, max_names);
		add_exits(&sides, max_names);
		if (locked)
			add_cross_check(&sides);
	}
}
