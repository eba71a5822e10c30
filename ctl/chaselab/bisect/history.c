// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/history.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

#define GIT_TIMEOUT_S 3600
#define SUBJECT_CHARS 50

char *git(const char *dir, const char *const *arguments, GError **error)
{
	g_autoptr(GPtrArray) argv = argv_new();

	/* In a hook of git's, these would lead back to the user's checkout. */
	argv_extend(argv, ARGV("env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE",
			       "-u", "GIT_INDEX_FILE", "git", "-C", dir));
	argv_extend(argv, arguments);
	return process_run(STRV(argv), NULL, GIT_TIMEOUT_S, error);
}

/* git may warn first, as of a name that is both a branch and a tag. */
static char *resolve(const char *repo, const char *revision, GError **error)
{
	g_autofree char *commit = g_strconcat(revision, "^{commit}", NULL);
	g_autofree char *text = git(
		repo, ARGV("rev-parse", "--verify", "--end-of-options", commit),
		error);

	if (!text)
		g_prefix_error(error, "%s has no commit '%s': ", repo,
			       revision);
	return text_first_match(text, "^([0-9a-f]{40,64})$");
}

/* @line is "HASH PARENT...<tab>SUBJECT". A parent outside the range is as good as the good end. */
static void add_commit(struct history *history, GHashTable *places,
		       const char *line)
{
	g_auto(GStrv) parts = g_strsplit(line, "\t", 2);
	g_auto(GStrv) hashes = g_strsplit(parts[0], " ", -1);
	unsigned int place = history->hashes->len;
	g_autofree char *subject = g_utf8_make_valid(parts[1] ?: "", -1);
	char **parent;

	argv_add(history->hashes, "%s", hashes[0]);
	g_ptr_array_add(history->subjects,
			text_excerpt(subject, SUBJECT_CHARS));
	g_hash_table_insert(places, history->hashes->pdata[place],
			    GUINT_TO_POINTER(place));
	for (parent = hashes + 1; *parent; parent++)
		search_link(
			history->search, place,
			GPOINTER_TO_UINT(g_hash_table_lookup(places, *parent)));
}

bool history_read(struct history *history, const char *repo, const char *good,
		  const char *bad, GError **error)
{
	g_autofree char *from = resolve(repo, good, error);
	g_autofree char *to = from ? resolve(repo, bad, error) : NULL;
	g_autoptr(GHashTable) places =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree char *ancestor = NULL, *text = NULL;
	g_auto(GStrv) lines = NULL;
	char **line;

	history->hashes = argv_new();
	history->subjects = argv_new();
	if (!to)
		return false;
	ancestor =
		git(repo, ARGV("merge-base", "--is-ancestor", from, to), NULL);
	if (!ancestor || !strcmp(from, to))
		return lab_fail(
			error,
			"--good %s must be an ancestor of --bad %s, and not the same commit",
			good, bad);
	text = git(
		repo,
		ARGV("log", "--topo-order", "--reverse", "--no-show-signature",
		     "--format=%H %P%x09%<(50,trunc)%s", "-n",
		     G_STRINGIFY(SEARCH_MAX_COMMITS), to, "--not", from, "--"),
		error);
	if (!text)
		return false;
	lines = g_strsplit(g_strchomp(text), "\n", -1);
	if (g_strv_length(lines) >= SEARCH_MAX_COMMITS)
		return lab_fail(error,
				"the limit is %d commits: narrow the range",
				SEARCH_MAX_COMMITS);
	history->search = search_new(g_strv_length(lines) + 1);
	argv_add(history->hashes, "%s", from);
	argv_add(history->subjects, "the good end");
	for (line = lines; *line; line++)
		add_commit(history, places, g_strchomp(*line));
	return true;
}

void history_clear(struct history *history)
{
	g_clear_pointer(&history->hashes, g_ptr_array_unref);
	g_clear_pointer(&history->subjects, g_ptr_array_unref);
	g_clear_pointer(&history->search, search_free);
}
