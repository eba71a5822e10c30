// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/checkout.h"
#include "bisect/history.h"
#include "util/argv.h"
#include "util/paths.h"
#include "util/text.h"

/* Where a partial clone gets the objects that it lacks, and what filters need. */
#define BORROWED_CONFIG \
	"^(remote\\..*\\.(url|promisor|partialclonefilter)|extensions\\.partialclone|(filter|lfs|url|http|credential)\\..*|core\\.sshcommand)$"

typedef bool config_handler(const char *repo, const char *tree, const char *key,
			    const char *value, GError **error);

static bool run_git(const char *dir, const char *const *arguments,
		    GError **error)
{
	g_autofree char *output = git(dir, arguments, error);

	return output;
}

/* @text is what git config --get-regexp printed, or NULL if there was no such key. */
static bool each_key(const char *repo, const char *tree, char *text,
		     config_handler *handle, GError **error)
{
	char *line;

	while ((line = strsep(&text, "\n"))) {
		const char *key = strsep(&line, " ");

		if (line && !handle(repo, tree, key, line, error))
			return false;
	}
	return true;
}

static bool copy_key(const char *repo G_GNUC_UNUSED, const char *tree,
		     const char *key, const char *value, GError **error)
{
	return run_git(tree, ARGV("config", "--add", "--", key, value), error);
}

/* @repo may be a directory within the work tree, or a linked work tree. */
static char *git_directory(const char *repo, GError **error)
{
	g_autofree char *text =
		git(repo, ARGV("rev-parse", "--git-common-dir"), error);

	return text ? g_canonicalize_filename(g_strchomp(text), repo) : NULL;
}

bool checkout_clone(const char *repo, const char *tree, GError **error)
{
	g_autofree char *source = git_directory(repo, error);
	g_autofree char *config =
		git(repo,
		    ARGV("config", "--local", "--get-regexp", BORROWED_CONFIG),
		    NULL);
	g_autofree char *alternates =
		g_build_filename(tree, ".git/objects/info/alternates", NULL);

	/* Of a shallow repository, git copies what the branches reach, and borrows nothing. */
	return source &&
	       run_git(repo,
		       ARGV("clone", "-q", "--shared", "--no-checkout",
			    "--origin", "chaselab", source, tree),
		       error) &&
	       g_file_set_contents(alternates,
				   text_intern("%s/objects\n", source), -1,
				   error) &&
	       each_key(repo, tree, config, copy_key, error);
}

/* One that the user has checked out comes from there. @key is submodule.NAME.path. */
static bool update_submodule(const char *repo, const char *tree,
			     const char *key, const char *path, GError **error)
{
	g_autofree char *text =
		git(repo, ARGV("rev-parse", "--show-toplevel"), NULL);
	g_autofree char *theirs =
		text ? g_build_filename(g_strchomp(text), path, NULL) : NULL;
	const char *url = text_intern("%.*surl",
				      (int)(strlen(key) - strlen("path")), key);

	return !theirs || !paths_has(theirs, ".git") ||
	       (run_git(tree, ARGV("config", "--", url, theirs), error) &&
		run_git(tree,
			ARGV("-c", "protocol.file.allow=always", "submodule",
			     "-q", "update", "--init", "--force", "--", path),
			error));
}

bool checkout_switch(const char *repo, const char *tree, const char *hash,
		     GError **error)
{
	g_autofree char *submodules = NULL;

	/* Or git would take each copied file for changed, and write it anew. */
	run_git(tree, ARGV("update-index", "-q", "--refresh"), NULL);
	if (!run_git(tree, ARGV("checkout", "-q", "--force", "--detach", hash),
		     error))
		return false;
	submodules = git(tree,
			 ARGV("config", "--file", ".gitmodules", "--get-regexp",
			      "^submodule\\..*\\.path$"),
			 NULL);
	return each_key(repo, tree, submodules, update_submodule, error);
}
