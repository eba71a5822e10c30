// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/folder.h"
#include "results/reader.h"
#include "runner/resume.h"
#include "util/error.h"

static bool same(const struct repeat *repeat, const char *key, bool now,
		 const char *cause, GError **error)
{
	bool before = json_get_bool(repeat->record, key);

	return before == now ||
	       lab_fail(
		       error,
		       "%s ran %s %s, and this run would not: go on as it began, or name another folder",
		       repeat->folder, before ? "with" : "without", cause);
}

bool resume_check(const char *dir, unsigned int planned,
		  struct resume_mode mode, GError **error)
{
	g_autoptr(results_t) results = NULL;
	bool ok = true;
	unsigned int i;

	if (folder_is_empty(dir))
		return true;
	results = results_read(dir, error);
	if (!results)
		return false;
	if (results->repeats->len >= planned)
		return true;
	for (i = 0; ok && i < results->repeats->len; i++) {
		const struct repeat *repeat = results->repeats->pdata[i];

		ok = repeat->failure ||
		     (same(repeat, "nested", mode.nested, "--nested", error) &&
		      same(repeat, "profiled", mode.profiled, "--profile",
			   error) &&
		      same(repeat, "emulated", mode.emulated, "emulation",
			   error));
	}
	return ok;
}
