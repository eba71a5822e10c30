// SPDX-License-Identifier: GPL-2.0-or-later
/* A guest's gaps and its totals, all the way into the sums. */
#include "run/fleet/parse.h"
#include "fuzz/driver/fuzz.h"
#include "unit/support/rig.h"
#include "util/argv.h"
#include "util/lines.h"

#define VCPUS 2

struct listener {
	struct rig *rig;
	u64 lost_ns;
	bool refused;
};

static void take_line(const char *line, size_t size, bool whole G_GNUC_UNUSED,
		      void *data)
{
	struct listener *listener = data;
	struct gap gap = {};

	if (!parse_gap(line, size, VCPUS, &gap)) {
		listener->refused = true;
		return;
	}
	account_gap(listener->rig->account, &gap, &listener->rig->tsc, 1);
	listener->lost_ns += gap.length_ns;
}

static bool run(const char *data, size_t size)
{
	g_autoptr(json_object) stats = json_parse(data, size, NULL);
	struct listener listener = { .rig = rig_new(1, 1, VCPUS) };
	g_autoptr(json_object) root = NULL;
	struct line_splitter lines = {};

	/* The vCPUs take turns, so that a gap has something to fall on. */
	for (unsigned int i = 0; i < 50; i++)
		model_event(&(struct host_event){ HOST_SWITCH, 1ULL << i, 0,
						  RIG_TID(0, i % VCPUS),
						  .fields = { RIG_TID(
							  0, ~i % VCPUS) } },
			    listener.rig->model);
	lines_feed(&lines, data, size, take_line, &listener);
	account_settle(listener.rig->account, 0,
		       &(struct guest_record){ .stats = stats });
	root = rig_describe(listener.rig);
	fuzz_assert(stats ||
		    json_get_u64(root, "lost_ns", 0) == listener.lost_ns);
	rig_free(listener.rig);
	return !listener.refused;
}

static void add_seeds(void)
{
	fuzz_seed_files("tests/data/trace/gaps.jsonl");
}

const struct fuzz_target fuzz_target = {
	.add_seeds = add_seeds,
	.words = ARGV("null", "4503599627370496", "18446744073709551615",
		      "{\"jobs\":[{\"threads\":[{\"cpu\":9,\"gaps_ns\":9}]}]}"),
	.runs = 300,
	.run = run,
};
