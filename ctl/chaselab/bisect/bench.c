// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/bench.h"
#include "import/load.h"
#include "runner/runner.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

/* The arms go after the user's lines, so that those keep their numbers. */
static struct experiment *experiment_of(const struct bench *bench,
					const char *const *hashes,
					const char *repeats, GError **error)
{
	const struct bisect_request *request = bench->request;
	g_autoptr(GString) text = g_string_new(bench->text);

	for (; *hashes; hashes++) {
		g_autofree char *tree = trees_path(&bench->trees, *hashes);

		g_string_append_printf(text, "\n\n[arm %.12s]\n", *hashes);
		if (repeats)
			g_string_append_printf(text, "repeats = %s\n", repeats);
		if (request->setting)
			g_string_append_printf(text, "%s = %s\n",
					       request->setting, tree);
		if (g_regex_match_simple("^[^#;\\n].*\\{tree\\}", bench->text,
					 G_REGEX_MULTILINE, 0))
			g_string_append_printf(text, "var.tree = %s\n", tree);
	}
	return experiment_parse(request->file, text->str, text->len, error);
}

bool bench_check(const struct bench *bench, GError **error)
{
	g_autoptr(experiment_t) experiment = NULL;

	if (!g_regex_match_simple("^[\\w/.+@%:-]+$", bench->dir, 0, 0))
		return lab_fail(
			error,
			"%s: trees are named in shell lines and to make, so choose a directory without spaces or such characters",
			bench->dir);
	if (!bench->request->setting && !strstr(bench->text, "{tree}"))
		return lab_fail(
			error,
			"%s: with --as none, a command or a hook must name {tree}",
			bench->request->file);
	experiment = experiment_of(bench, ARGV("0"), "1", error);
	return experiment &&
	       (experiment->cell_count == 1 ||
		lab_fail(
			error,
			"%s: the commits are the arms, so the file must have no arm, and at most one case",
			bench->request->file));
}

static bool is_complete(struct policy *policy, const char *dir)
{
	const struct trial *trial;

	while ((trial = policy->next(policy)) && repeat_is_saved(dir, trial))
		policy->learn(policy, trial, NULL);
	return !trial;
}

static bool run(const struct bench *bench, const struct experiment *experiment,
		const char *dir, const char *const *hashes, bool *broken,
		GError **error)
{
	const char *const *metrics = *bench->metrics ? bench->metrics : NULL;
	g_autoptr(policy_t) replay =
		policy_rounds(experiment, SHARD_WHOLE, dir, metrics, error);
	struct run_request request = { experiment, SHARD_WHOLE,
				       true,	   bench->request->options,
				       NULL,	   NULL };
	g_autoptr(policy_t) policy = NULL;
	bool ok, closed;

	if (!replay || is_complete(replay, dir))
		return replay;
	for (; *hashes; hashes++) {
		if (trees_build(&bench->trees, *hashes, broken, error))
			continue;
		g_prefix_error(error, "%.12s: ", *hashes);
		return false;
	}
	policy = policy_rounds(experiment, SHARD_WHOLE, dir, metrics, NULL);
	request.options.dir = dir;
	request.policy = policy;
	request.site = site_choose(experiment, bench->request->nested,
				   bench->request->site, error);
	if (!request.site)
		return false;
	ok = runner_run(&request, error);
	closed = request.site->close(request.site, ok ? error : NULL);
	/* A host that is lost would pass for the fault of every later commit. */
	*broken = !ok && closed && !loop_signal();
	return ok && closed;
}

struct dataset *bench_run(const struct bench *bench, const char *name,
			  const char *const *hashes, const char *repeats,
			  bool *broken, GError **error)
{
	g_autoptr(experiment_t) experiment =
		experiment_of(bench, hashes, repeats, error);
	g_autofree char *dir = g_build_filename(bench->dir, name, NULL);
	g_autoptr(dataset_t) dataset = NULL;

	*broken = false;
	if (experiment && run(bench, experiment, dir, hashes, broken, error))
		dataset = dataset_load(ARGV(dir), 1, error);
	if (dataset && *bench->metrics &&
	    !dataset_choose(dataset, bench->metrics, error))
		return NULL;
	return g_steal_pointer(&dataset);
}
