// SPDX-License-Identifier: GPL-2.0-or-later
/* The keys of an experiment file: a setting's name, perhaps after a group's. */
#include "experiment/sections.h"
#include "util/error.h"

/* A metric's name starts with its group's, and so do these of its own. */
#define RESERVED \
	"^(module|sysctl|file|cgroup|metric|better|var|at|kvm|vmstat|mthp|ksm|localhost|(job|event)[0-9]+)$"

/* A path may hold a colon. */
size_t key_length(const char *line)
{
	bool path = !g_ascii_strncasecmp(line, "file./", strlen("file./"));

	return strcspn(line, path && strchr(line, '=') ? "=" : "=:");
}

char *key_of(const char *line)
{
	size_t length = key_length(line), first = strcspn(line, ".");
	g_autofree char *key = setting_tidy_key(line, length);
	g_autofree char *head = NULL, *group = NULL, *rest = NULL;

	if (setting_find(key) || first >= length)
		return g_steal_pointer(&key);
	head = g_strndup(line, first);
	group = key_of_group(head, NULL);
	rest = setting_tidy_key(line + first + 1, length - first - 1);
	return group ? g_strconcat(group, ".", rest, NULL) :
		       g_steal_pointer(&key);
}

const struct setting *key_setting(const char *key, const char **name)
{
	const struct setting *setting = setting_find(key);
	const char *dot = strchr(key, '.');
	g_autofree char *head = g_strndup(key, strcspn(key, "."));
	g_autofree char *group = setting || !dot ? NULL :
						   key_of_group(head, NULL);

	*name = group ? dot + 1 : key;
	return group ? setting_find(*name) : setting;
}

char *key_of_group(const char *name, GError **error)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);

	if (!g_regex_match_simple("^[a-z][a-z0-9_-]{0,23}$", lower, G_REGEX_RAW,
				  0))
		return lab_null(
			error,
			"a group's name is a host name too: up to 24 letters, digits, - and _, starting with a letter");
	if (g_regex_match_simple(RESERVED, lower, G_REGEX_RAW, 0))
		return lab_null(
			error,
			"a group cannot be named '%s', as settings or metrics start with that",
			lower);
	return g_steal_pointer(&lower);
}
