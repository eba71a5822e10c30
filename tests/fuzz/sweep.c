// SPDX-License-Identifier: GPL-2.0-or-later
/* A sweep's JSON, through to its plots. */
#include "fuzz/driver/fuzz.h"
#include "compare/output/report_parts.h"
#include "unit/support/forms.h"

#define POINT(value, mean)                                                  \
	"{\"value\":" value ",\"stats\":{\"jobs\":[{\"workload\":\"lock\"," \
	"\"ops_per_s\":5,\"ns_per_op\":{\"mean\":" mean ",\"best\":1}}]}}"

static bool run(const char *data, size_t size)
{
	g_autoptr(json_object) sweep = json_parse(data, size, NULL);
	g_autoptr(GString) page = g_string_new(NULL);

	if (!sweep || !part_sweep(page, sweep, NULL))
		return false;
	fuzz_assert(page_is_sound(page));
	return true;
}

static void add_seeds(void)
{
	fuzz_seed_files("tests/data/sweep.json");
}

const struct fuzz_target fuzz_target = {
	.seeds =
		(const char *const[]){
			"{\"sweep\":{\"knob\":\"hold\",\"unit\":\"ns\"},\"points\":[" POINT(
				"0", "2") "," POINT("900", "70.5") "]}",
			"{\"sweep\":{\"knob\":\"kind\",\"unit\":\"name\"},\"points\":[" POINT(
				"\"tas\"", "3") "]}",
			NULL },
	.add_seeds = add_seeds,
	.runs = 500,
	.run = run,
};
