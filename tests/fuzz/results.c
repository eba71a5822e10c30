// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Result files, and with them what a guest put in its statistics, through to
 * every form of the comparison and to the report. An input's first byte chooses
 * the file of a real directory that the rest replaces.
 */
#include <stdlib.h>

#include "fuzz/driver/fuzz.h"
#include "compare/import/load.h"
#include "compare/output/compare.h"
#include "unit/support/forms.h"
#include "unit/support/scratch.h"

#define FIXTURE "tests/data/format1"
#define REPEAT	RESULTS_REPEATS "/case0-arm0-0/"

static const char *const files[] = {
	RESULTS_INDEX,	       REPEAT REPEAT_RECORD,  REPEAT "guest0.json",
	REPEAT "guest1.json",  REPEAT REPEAT_SAMPLES, REPEAT REPEAT_HOST,
	REPEAT REPEAT_PROFILE,
};

static GString *originals[ARRAY_SIZE(files)];
static char *directory;

static void put_file(size_t index, const char *data, size_t size)
{
	g_autofree char *path = g_build_filename(directory, files[index], NULL);

	/* Replacing a file would wait for the disk. */
	remove(path);
	if (!g_file_set_contents_full(path, data, size,
				      G_FILE_SET_CONTENTS_NONE, 0644, NULL))
		g_error("cannot write %s", path);
}

static void remove_directory(void)
{
	scratch_free(directory);
}

static void add_seeds(void)
{
	g_autofree char *repeat = NULL;
	size_t i, size;

	directory = scratch_new();
	atexit(remove_directory);
	repeat = g_build_filename(directory, REPEAT, NULL);
	g_mkdir_with_parents(repeat, 0755);
	for (i = 0; i < ARRAY_SIZE(files); i++) {
		g_autofree char *path =
			g_build_filename(FIXTURE, files[i], NULL);
		g_autofree char *data = NULL;

		if (!g_file_get_contents(path, &data, &size, NULL))
			g_error("cannot read %s", path);
		put_file(i, data, size);
		originals[i] = g_string_prepend_c(g_string_new_len(data, size),
						  (char)i);
		fuzz_seed(originals[i]->str, originals[i]->len);
	}
}

static bool run(const char *data, size_t size)
{
	size_t index = (unsigned char)*data % ARRAY_SIZE(files);
	g_autoptr(GString) page = g_string_new(NULL);
	g_autoptr(dataset_t) dataset = NULL;
	g_autoptr(GError) error = NULL;

	put_file(index, data + 1, size - !!size);
	dataset =
		dataset_load((const char *const *)&directory, 1, NULL, &error);
	fuzz_assert(!dataset != !error);
	if (dataset) {
		fuzz_assert(forms_are_sound(dataset));
		report_dataset(page, dataset);
		fuzz_assert(page_is_sound(page));
	}
	put_file(index, originals[index]->str + 1, originals[index]->len - 1);
	return dataset && dataset->good && !strstr(page->str, "No timeline");
}

const struct fuzz_target fuzz_target = {
	.add_seeds = add_seeds,
	.words = (const char *const[]){ "\\u001b", "\\u0000", "\\n", "\\ud800",
					"\"jobs\":[{}],", "\"histogram\":7,",
					"e300", "000000000", NULL },
	.runs = 120,
	.run = run,
};
