// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/history.h"
#include "util/array.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

#define GIT_TIMEOUT_S 3600
#define SUBJECT_CHARS 50
#define HASH	      "[0-9a-f]{40,64}"

char *git(const char *dir, const char *const *arguments, GError **error)
{
	g_autoptr(GPtrArray) argv = argv_new();
	g_auto(GStrv) env = g_get_environ();
	const char *const *name;

	/* In a hook of git's, these would lead back to the user's checkout. */
	for (name = ARGV("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"); *name;
	     name++)
		env = g_environ_unsetenv(env, *name);
	argv_extend(argv, ARGV("git", "-C", dir));
	argv_extend(argv, arguments);
	return process_run(STRV(argv), &(struct process_options){ .env = env },
			   GIT_TIMEOUT_S, error);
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
	return text_first_match(text, "^(" HASH ")$");
}

static void add_node(struct history *history, GHashTable *places,
		     const char *hash, const char *subject)
{
	g_autofree char *valid = g_utf8_make_valid(subject, -1);
	unsigned int place = history->hashes->len;

	argv_add(history->hashes, "%s", hash);
	g_ptr_array_add(history->subjects,
			text_excerpt(g_strchomp(valid), SUBJECT_CHARS));
	g_hash_table_insert(places, history->hashes->pdata[place],
			    GUINT_TO_POINTER(place));
}

/* @lines are "HASH PARENT...<tab>SUBJECT", parents first. Each gets its real parents. */
static void add_commits(struct history *history, const char *from,
			GPtrArray *lines)
{
	g_autoptr(GHashTable) places =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) links =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_autoptr(GArray) outside =
		g_array_new(FALSE, FALSE, sizeof(unsigned int));
	char *line, **hashes, **parent;
	const unsigned int *place;

	add_node(history, places, from, "the good end");
	for_each_item(line, lines) {
		char *subject = strchr(line, '\t');

		*subject++ = '\0';
		hashes = g_strsplit(g_strchomp(line), " ", -1);
		g_ptr_array_add(links, hashes);
		for (parent = hashes + 1; *parent; parent++) {
			if (g_hash_table_contains(places, *parent))
				continue;
			g_array_append_val(outside, history->hashes->len);
			add_node(history, places, *parent,
				 "before the good end");
		}
		add_node(history, places, hashes[0], subject);
	}
	history->search = search_new(history->hashes->len);
	for_each_element(place, outside)
		search_exclude(history->search, *place);
	for_each_item(hashes, links)
		for (parent = hashes + 1; *parent; parent++)
			search_link(history->search,
				    GPOINTER_TO_UINT(g_hash_table_lookup(
					    places, *hashes)),
				    GPOINTER_TO_UINT(g_hash_table_lookup(
					    places, *parent)));
}

static char *merge_base(const char *repo, const char *one, const char *other)
{
	g_autofree char *text = git(repo, ARGV("merge-base", one, other), NULL);

	return text_first_match(text, "^(" HASH ")$");
}

/* As in git bisect, a good commit on another branch stands for where the two part. */
static char *find_start(const char *repo, const char *from, const char *to)
{
	char *base = merge_base(repo, from, to);

	if (base && strcmp(base, from) != 0 && strcmp(base, to) != 0)
		note("--good is on another branch, so the good end is %.12s, where the two part",
		     base);
	return base;
}

bool history_read(struct history *history, const char *repo, const char *good,
		  const char *bad, GError **error)
{
	g_autofree char *named = resolve(repo, good, error);
	g_autofree char *to = named ? resolve(repo, bad, error) : NULL;
	g_autofree char *from = to ? find_start(repo, named, to) : NULL;
	g_autoptr(GRegex) commit =
		g_regex_new("^" HASH " [0-9a-f ]*\t", G_REGEX_RAW, 0, NULL);
	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	g_autofree char *text = NULL;
	char *rest, *line;

	history->hashes = argv_new();
	history->subjects = argv_new();
	if (!to)
		return false;
	if (!from || !strcmp(from, to))
		return lab_fail(
			error,
			"--good %s must be an ancestor of --bad %s, or share one with it, and not come after it",
			good, bad);
	text = git(repo,
		   ARGV("log", "--topo-order", "--reverse",
			"--no-show-signature", "--encoding=UTF-8",
			"--format=%H %P%x09%<(50,trunc)%s", "-n",
			G_STRINGIFY(SEARCH_MAX_COMMITS), to, "--not", from,
			"--"),
		   error);
	if (!text)
		return false;
	for (rest = text; (line = strsep(&rest, "\n"));)
		if (g_regex_match(commit, line, 0, NULL))
			g_ptr_array_add(lines, line);
	if (lines->len >= SEARCH_MAX_COMMITS)
		return lab_fail(error,
				"the limit is %d commits: narrow the range",
				SEARCH_MAX_COMMITS);
	add_commits(history, from, lines);
	return true;
}

static bool is_ancestor(const char *repo, const char *old, const char *new)
{
	g_autofree char *text =
		git(repo, ARGV("merge-base", "--is-ancestor", old, new), NULL);

	return text;
}

GPtrArray *history_branches(const struct history *history, const char *repo,
			    const char *merge, const char *parent)
{
	g_autofree char *all = g_strconcat(merge, "^@", NULL);
	g_autofree char *text = git(repo, ARGV("rev-parse", all), NULL);
	g_auto(GStrv) tips = g_strsplit(text ?: "", "\n", -1);
	const char *good = history->hashes->pdata[0];
	GPtrArray *ends = argv_new();
	char **tip;

	for (tip = tips; *tip; tip++) {
		g_autofree char *fork = merge_base(repo, parent, *tip);

		/* What came before the good end is not to blame. */
		if (fork && strcmp(fork, *tip) != 0 &&
		    (is_ancestor(repo, good, fork) ||
		     !is_ancestor(repo, good, *tip)))
			argv_extend(ends, ARGV(fork, *tip));
	}
	return ends;
}

void history_clear(struct history *history)
{
	g_clear_pointer(&history->hashes, g_ptr_array_unref);
	g_clear_pointer(&history->subjects, g_ptr_array_unref);
	g_clear_pointer(&history->search, search_free);
}
