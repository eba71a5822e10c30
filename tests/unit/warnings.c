// SPDX-License-Identifier: GPL-2.0-or-later
/* The codes of chasectl's warnings, on which chaselab depends. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "chasectl/output/terminal.h"

static void collect(const struct warning *warning, void *codes)
{
	g_string_append_printf(codes, " %s", warning->code);
	if (warning->job != KCHASE_NONE)
		g_string_append_printf(codes, ":%llu", warning->job);
}

static void flags_become_codes(void **state G_GNUC_UNUSED)
{
	g_autofree struct kchase_result *result =
		g_new0(struct kchase_result, 1);
	g_autoptr(GString) codes = g_string_new(NULL);
	char jobs[] = "lock+chase";
	struct kchase_error error;

	assert_int_equal(kchase_spec_parse(&result->spec, jobs, &error), 0);
	result->environment.emulated = 1;
	result->status.dropped_samples = 8;
	FIGURE(&result->jobs[0].figures, VIOLATIONS) = 2;
	FIGURE(&result->jobs[1].figures, FITS_IN_CACHE) = 1;
	warnings_list(result, collect, codes);
	assert_string_equal(
		codes->str,
		" emulated dropped_samples violations:0 fits_in_cache:1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(flags_become_codes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
