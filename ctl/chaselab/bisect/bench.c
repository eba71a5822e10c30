// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/bench.h"
#include "compare/analysis/mains.h"
#include "compare/import/load.h"
#include "run/runner.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

/* The arms go after the user's lines, so that those keep their numbers. */
static struct experiment *experiment_of(const struct bench *bench,
					const char *const *hashes,
					GError **error)
{
	const struct bisect_request *request = bench->request;
	g_autoptr(GString) text = g_string_new(bench->text);

	for (; *hashes; hashes++) {
		g_autofree char *tree = trees_path(&bench->trees, *hashes);

		g_string_append_printf(text, "\n\n[arm %.12s]\n", *hashes);
		if (request->setting)
			g_string_append_printf(text, "%s = %s\n",
					       request->setting, tree);
		if (g_regex_match_simple("^[^#;\\n].*\\{tree\\}", bench->text,
					 G_REGEX_MULTILINE, 0))
			g_string_append_printf(text, "var.tree = %s\n", tree);
	}
	return experiment_parse(request->file, text->str, text->len, error);
}

bool bench_check(struct bench *bench, GError **error)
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
	experiment = experiment_of(bench, ARGV("0"), error);
	if (!experiment)
		return false;
	bench->own_repeats = experiment->has_repeats ?
				     experiment->cells->settings.repeats :
				     0;
	return mains_check(experiment, error) &&
	       (experiment->cell_count == 1 ||
		lab_fail(
			error,
			"%s: the commits are the arms, so the file must have no arm, and at most one case",
			bench->request->file));
}

static bool is_complete(const struct run_request *request)
{
	g_autoptr(rounds_t) rounds =
		rounds_new(&request->plan, request->options.dir, NULL);
	g_autoptr(GError) error = NULL;
	const char *again;

	return rounds && !rounds_next(rounds, &again, &error) && !error;
}

static bool run_once(const struct bench *bench, struct run_request *request,
		     bool *broken, GError **error)
{
	bool ok, closed;

	*broken = false;
	request->site = site_choose(request->plan.experiment,
				    bench->request->nested,
				    bench->request->site, error);
	if (!request->site)
		return false;
	ok = runner_run(request, error);
	closed = request->site->close(request->site, ok ? error : NULL);
	/* A host that is lost would pass for the fault of every later commit. */
	*broken = !ok && closed && !loop_signal();
	return ok && closed;
}

static bool run(const struct bench *bench, const struct experiment *experiment,
		const char *dir, const char *const *hashes, bool *broken,
		GError **error)
{
	struct run_request request = { { experiment, SHARD_WHOLE, dataset_look,
					 &bench->judging, true },
				       { bench->request->command, NULL },
				       true,
				       bench->request->options,
				       NULL };
	g_autoptr(GError) first = NULL;

	request.options.dir = dir;
	if (is_complete(&request))
		return true;
	for (; *hashes; hashes++) {
		if (trees_build(&bench->trees, *hashes, broken, error))
			continue;
		g_prefix_error(error, "%.12s: ", *hashes);
		return false;
	}
	if (run_once(bench, &request, broken, &first))
		return true;
	if (!*broken) {
		g_propagate_error(error, g_steal_pointer(&first));
		return false;
	}
	note("trying again, since %s", first->message);
	return run_once(bench, &request, broken, error);
}

struct dataset *bench_run(const struct bench *bench, const char *name,
			  const char *const *hashes, struct looks repeats,
			  bool *broken, GError **error)
{
	g_autoptr(experiment_t) experiment =
		experiment_of(bench, hashes, error);
	g_autofree char *dir = g_build_filename(bench->dir, name, NULL);

	*broken = false;
	if (!experiment)
		return NULL;
	experiment_set_repeats(experiment, repeats.least, repeats.most);
	return run(bench, experiment, dir, hashes, broken, error) ?
		       dataset_load(ARGV(dir), 1, &bench->judging, error) :
		       NULL;
}
