// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds the manual's lists of settings to the table in the code. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "experiment/setting.h"
#include "util/argv.h"
#include "util/file.h"
#include "util/text.h"

#define PAGE "Documentation/experiments.md"
#define MAN  "Documentation/man/chaselab.1"

/* Calls @visit for each setting in the tables headed "Setting", with its row's next cell. */
static void each_row(void (*visit)(const char *name, const char *cell,
				   void *data),
		     void *data)
{
	g_autofree char *page = file_text(PAGE, NULL);
	g_auto(GStrv) lines = g_strsplit(page, "\n", -1);
	bool within = false;
	char **line, **name;

	for (line = lines; *line; line++) {
		g_auto(GStrv) cells = g_strsplit(*line, "|", -1);
		g_auto(GStrv) names = NULL;

		within = g_str_has_prefix(*line, "| Setting |") ||
			 (within && **line == '|');
		if (!within || !g_str_has_prefix(*line, "| `"))
			continue;
		names = g_strsplit(cells[1], "`", -1);
		for (name = names; name[0] && name[1]; name += 2)
			visit(name[1], g_strstrip(cells[2]), data);
	}
}

static void check_row(const char *name, const char *cell, void *seen)
{
	const struct setting *setting = setting_table;

	while (setting->name && strcmp(setting->name, name) != 0)
		setting++;
	if (!setting->name)
		fail_msg(PAGE " has %s, which is no setting", name);
	if (setting->fallback && !strstr(cell, setting->fallback))
		fail_msg(PAGE " gives %s the default '%s', not %s", name, cell,
			 setting->fallback);
	argv_add(seen, "%s", name);
}

static void the_page_has_each_setting_and_no_other(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) seen = argv_new();
	const struct setting *setting;

	each_row(check_row, seen);
	for (setting = setting_table; setting->name; setting++)
		if (!g_strv_contains(STRV(seen), setting->name))
			fail_msg(PAGE " lacks %s", setting->name);
}

static void the_man_page_has_each_setting(void **state G_GNUC_UNUSED)
{
	g_autofree char *page = file_text(MAN, NULL);
	g_autofree char *part =
		text_first_match(page, "(?s)^\\.SH SETTINGS(.*?)^\\.SH");
	g_auto(GStrv) words = g_strsplit_set(part, " ,\n", -1);
	const struct setting *setting;

	for (setting = setting_table; setting->name; setting++)
		if (!g_strv_contains((const char **)words, setting->name))
			fail_msg(MAN " lacks %s", setting->name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_page_has_each_setting_and_no_other),
		cmocka_unit_test(the_man_page_has_each_setting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
