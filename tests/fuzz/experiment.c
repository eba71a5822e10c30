// SPDX-License-Identifier: GPL-2.0-or-later
/* Experiment files. */
#include "experiment/schedule.h"
#include "fuzz/driver/fuzz.h"
#include "results/index.h"

#define PATH "fuzz.ini"
/* Scheduling thousands of repeats finds nothing more, and is slow. */
#define MAX_REPEATS 20

static void check_schedule(const struct experiment *experiment)
{
	g_autoptr(GArray) slots = NULL;
	unsigned int i;
	u64 total = 0;

	for (i = 0; i < experiment->cell_count; i++) {
		const struct settings *settings =
			&experiment->cells[i].settings;
		const struct settings *group;

		for_each_group(group, settings)
			fuzz_assert(group->job ?
					    !group->command :
					    group->command ||
						    group->role == ROLE_LOAD);
		fuzz_assert(settings_guests(settings, 16, NULL) <=
			    SETTINGS_MAX_GUESTS);
		if (settings->repeats > MAX_REPEATS ||
		    (settings->least_repeats && experiment->arm_count < 2))
			return;
		total += settings->repeats;
	}
	slots = schedule_new(experiment, SHARD_WHOLE, NULL);
	fuzz_assert(slots && slots->len == total);
}

static bool run(const char *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(experiment_t) experiment =
		experiment_parse(PATH, data, size, &error);

	if (!experiment) {
		fuzz_assert(g_str_has_prefix(error->message, PATH ":"));
		return false;
	}
	check_schedule(experiment);
	json_object_put(results_index_new(experiment, SHARD_WHOLE));
	return true;
}

static void add_seeds(void)
{
	fuzz_seed_files("tests/data/*.ini");
	fuzz_seed_files("Documentation/examples/postings/0[256]*.ini");
}

const struct fuzz_target fuzz_target = {
	.add_seeds = add_seeds,
	.words = (const char *const[]){ "\n[case a]\n",
					"\n[arm b]\n",
					"]",
					" # ",
					"\\\n",
					"\njob = ipi\n",
					"\ncommand = true\n",
					"\nguests = 2\n",
					"\nbetter = higher\n",
					"\nmetric = (",
					"\nappend =\n",
					"module.",
					"zram:",
					"~/",
					"\n[group g]\n",
					"\n[arms]\n",
					"\n[cases]\n",
					"\ng.",
					", ",
					"{vcpus}",
					"\nat.1s = ",
					"\non = host\n",
					"\nrole = load\n",
					NULL },
	.runs = 2000,
	.run = run,
};
