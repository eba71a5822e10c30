// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "run/host/cgroup_tree.h"
#include "run/host/reclaim.h"
#include "run/host/sysfs.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define GENERATIONS "/sys/kernel/debug/lru_gen"

bool reclaim_from(const char *cgroup_dir, u64 bytes, bool *fell_short,
		  GError **error)
{
	g_autofree char *path = g_build_filename(
		strstr(cgroup_dir, CGROUP_ROOT), "memory.reclaim", NULL);
	g_autofree char *amount = g_strdup_printf("%llu", bytes);

	if (!sysfs_exists(path))
		return lab_fail(
			error,
			"it needs memory.reclaim, which came with Linux 5.19");
	if (sysfs_write(path, amount, error))
		return true;
	*fell_short = errno == EAGAIN;
	if (*fell_short)
		g_clear_error(error);
	return *fell_short;
}

/* @text has a line for each generation of the node, the youngest last. */
static bool age_node(const char *memcg, const char *text, GError **error)
{
	g_autofree char *node = text_first_match(text, "\\A\\s*(\\d+)");
	g_autofree char *youngest =
		text_first_match(text, "^\\s*(\\d+)\\s.*\\s*\\z");
	/* The last two ask for anonymous pages too, and for a full scan. */
	g_autofree char *command =
		g_strjoin(" ", "+", memcg, node, youngest, "1 1", NULL);

	return sysfs_write(GENERATIONS, command, error);
}

bool reclaim_age(const char *cgroup_dir, GError **error)
{
	g_autofree char *name = g_regex_escape_string(
		strstr(cgroup_dir, CGROUP_ROOT) + strlen(CGROUP_ROOT), -1);
	g_autofree char *pattern =
		g_strdup_printf("^memcg +(\\d+ %s\n(?: .*\n)*)", name);
	g_autofree char *state = sysfs_read("/sys/kernel/mm/lru_gen/enabled");
	g_autofree char *path = sysfs_path(GENERATIONS);
	g_autofree char *all = file_text(path, NULL);
	g_autofree char *own = text_first_match(all, pattern);
	g_auto(GStrv) parts = g_strsplit(own ?: "", "\n node", -1);
	char **part;

	if (!own || !(g_ascii_strtoull(state ?: "0", NULL, 16) & 1))
		return lab_fail(
			error,
			"it needs lru_gen = y, root and a mounted debugfs");
	parts[0][strcspn(parts[0], " ")] = '\0';
	for (part = parts + 1; *part; part++)
		if (!age_node(parts[0], *part, error))
			return false;
	return true;
}
