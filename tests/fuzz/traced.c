// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A repeat's saved trace, through to every form of the comparison, the report
 * and the export. An input's first line is trace.json, and the rest its spans.
 */
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/driver/fuzz.h"
#include "compare/import/load.h"
#include "compare/output/compare.h"
#include "compare/output/perfetto.h"
#include "results/trace.h"
#include "unit/support/forms.h"
#include "unit/support/scratch.h"
#include "util/argv.h"

#define FIXTURE "tests/data/traced/"
#define REPEAT	RESULTS_REPEATS "/case0-arm1-0/"

static char *directory;

static void forget_directory(void)
{
	scratch_free(directory);
}

/* The other files are a real run's. */
static void link_directory(void)
{
	const char *const *name;

	directory = scratch_new();
	atexit(forget_directory);
	for (name = ARGV(RESULTS_INDEX, REPEAT REPEAT_RECORD,
			 REPEAT "guest0.json", REPEAT REPEAT_SAMPLES,
			 REPEAT REPEAT_HOST);
	     *name; name++) {
		g_autofree char *real = g_strconcat(FIXTURE, *name, NULL);
		g_autofree char *from = g_canonicalize_filename(real, NULL);
		g_autofree char *to = g_build_filename(directory, *name, NULL);
		g_autofree char *dir = g_path_get_dirname(to);

		fuzz_assert(!g_mkdir_with_parents(dir, 0755) &&
			    !symlink(from, to));
	}
}

static void put(const char *name, const char *data, size_t size)
{
	g_autofree char *path = g_build_filename(directory, REPEAT, name, NULL);

	remove(path);
	fuzz_assert(g_file_set_contents_full(path, data, (gssize)size,
					     G_FILE_SET_CONTENTS_NONE, 0644,
					     NULL));
}

static bool run(const char *data, size_t size)
{
	size_t first = MIN(strcspn(data, "\n") + 1, size);
	g_autoptr(GString) page = g_string_new(NULL);
	g_autoptr(GString) trace = g_string_new(NULL);
	g_autoptr(json_object) parsed = NULL;
	g_autoptr(dataset_t) dataset = NULL;
	const struct results *results;

	if (!directory)
		link_directory();
	put(REPEAT_TRACE, data, first);
	put(REPEAT_SPANS, data + first, size - first);
	dataset = dataset_load((const char *const *)&directory, 1, NULL, NULL);
	fuzz_assert(dataset && dataset->good == 1 && forms_are_sound(dataset));
	report_dataset(page, dataset);
	fuzz_assert(page_is_sound(page));
	results = dataset->directories->pdata[0];
	if (!perfetto_render(trace, results->repeats->pdata[0], "", NULL))
		return false;
	parsed = json_parse(trace->str, trace->len, NULL);
	fuzz_assert(parsed && g_utf8_validate(trace->str, -1, NULL));
	return true;
}

const struct fuzz_target fuzz_target = {
	.seeds =
		(const char *const[]){
			"{\"clock\":{\"error_ns\":9},\"module_lost_ns\":5,\"unseen_ns\":2,\"lost_ns\":7,"
			"\"causes\":[{\"cause\":\"host_task\",\"detail\":\"sh\",\"lost_ns\":7}],"
			"\"stalls\":[{\"guest\":0,\"lock\":\"holder\",\"at_ns\":1,\"length_ns\":7,\"cause\":\"vcpu\",\"detail\":\"x\",\"cause_ns\":6}],"
			"\"slices\":{\"start_ns\":0,\"width_ns\":900000000000,\"lost_ns\":{\"vcpu\":[3,4],\"paused\":[9]}},"
			"\"yields\":{\"total\":3,\"holder\":1,\"next\":2,\"neither\":0,\"unknown\":0},"
			"\"spans\":{\"count\":2}}\n"
			"{\"track\":\"cpu\",\"start_ns\":1,\"length_ns\":5,\"cpu\":0,\"name\":\"sh\"}\n"
			"{\"track\":\"gap\",\"start_ns\":2,\"length_ns\":5,\"guest\":0,\"job\":1,\"thread\":0,\"cause\":\"vcpu\",\"detail\":\"x\"}\n",
			NULL },
	.words = (const char *const[]){ "<script>", "\\u001b", "\\ud800",
					"{time}", "null", "e300", "000000000",
					NULL },
	.runs = 100,
	.run = run,
};
