// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/resource.h>

#include "fleet/repeat.h"
#include "lib/human.h"
#include "results/folder.h"
#include "runner/eta.h"
#include "runner/needs.h"
#include "runner/resume.h"
#include "runner/runner.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

/**
 * struct runner - a run in progress
 * @request: what was asked for
 * @schedule: the shard's trials
 * @cells: those of the requested steps, once each
 * @kits: a store of kits
 * @kvm: whether their guests run on KVM
 * @host: the host's knobs
 */
struct runner {
	const struct run_request *request;
	GArray *schedule;
	GPtrArray *cells;
	GHashTable *kits;
	bool kvm;
	struct host *host;
};

static const struct guest_image *kit_of(const struct runner *runner,
					const struct cell *cell, GError **error)
{
	return guest_image_get(runner->kits, runner->request->experiment,
			       &cell->settings, error);
}

static bool refuse(GPtrArray *lacks, GError **error)
{
	g_autofree char *list = NULL;

	if (!lacks->len)
		return true;
	list = g_strjoinv("\n  ", (char **)lacks->pdata);
	return lab_fail(error, "this host cannot run the experiment:\n  %s",
			list);
}

/* The cheap checks come first, as a kit may need a download. */
static bool check_cells(struct runner *runner, GError **error)
{
	struct cell *const *cells = (struct cell *const *)runner->cells->pdata;
	const struct run_request *request = runner->request;
	g_autoptr(GPtrArray) lacks = argv_new();
	g_autofree char *warning = NULL;
	unsigned int i;

	for (i = 0; i < runner->cells->len; i++) {
		const struct settings *settings = &cells[i]->settings;

		needs_unmet(request->experiment, settings, request->nested,
			    lacks);
		if (request->no_cgroups && settings_limit_memory(settings))
			argv_add_once(lacks,
				      "memory limits rule out --no-cgroups");
	}
	if (!refuse(lacks, error))
		return false;
	for (i = 0; i < runner->cells->len; i++) {
		const struct guest_image *kit = kit_of(runner, cells[i], error);

		if (!kit)
			return false;
		if (i && kit->kvm != runner->kvm)
			argv_add_once(
				lacks,
				"KVM passed its trial with one of the guests' kernels and not with another: choose for all with KCHASE_ACCEL=kvm or tcg");
		runner->kvm = kit->kvm;
		needs_unmet_machine(kit, &cells[i]->settings, lacks);
		needs_note_kernel(&cells[i]->settings);
		if (!kit->kvm)
			needs_unmet_emulated(&cells[i]->settings, lacks);
		if (!kit->kvm && request->observer &&
		    request->observer->needs_kvm)
			argv_add_once(
				lacks,
				"%s needs KVM, and guests here are emulated; add --nested",
				request->observer->needs_kvm);
		if (!warning)
			warning = needs_memory_warning(&cells[i]->settings);
	}
	if (warning && !request->driven)
		note("%s", warning);
	return refuse(lacks, error);
}

/* A knob that does not take effect shows now, and not hours into the run. */
static bool rehearse_knobs(const struct runner *runner, GError **error)
{
	unsigned int i;

	/* The nested host is asked for one repeat, which comes at once. */
	if (runner->request->driven)
		return true;
	for (i = 0; i < runner->cells->len; i++) {
		const struct cell *cell = runner->cells->pdata[i];

		if (loop_interrupted(error) ||
		    !host_apply(runner->host, &cell->settings, error))
			return false;
	}
	return true;
}

static struct results_writer *open_results(const struct run_request *request,
					   GError **error)
{
	return results_writer_open(request->dir, request->experiment,
				   request->shard, request->resume, error);
}

/* Refuses the wrong folder before anything is fetched or changed. */
static bool check_folder(const struct run_request *request, GError **error)
{
	struct results_writer *results;

	if (folder_is_empty(request->dir))
		return true;
	results = open_results(request, error);
	if (!results)
		return false;
	results_writer_free(results);
	return true;
}

static bool check_mode(const struct runner *runner, GError **error)
{
	const struct run_request *request = runner->request;
	const struct resume_mode mode = {
		.nested = request->nested,
		.emulated = !runner->kvm,
		.profiled = request->observer && request->observer->profiles,
	};

	return request->driven ||
	       resume_check(request->dir, runner->schedule->len, mode, error);
}

static bool run_step(const struct runner *runner, unsigned int step,
		     struct results_writer *results, struct eta *eta,
		     GError **error)
{
	const struct trial *trial =
		&g_array_index(runner->schedule, struct trial, step);
	struct fleet fleet = {};
	const struct repeat_setup setup = {
		.trial = trial,
		.kit = kit_of(runner, trial->cell, error),
		.host = runner->host,
		.results = results,
		.observer = runner->request->observer,
		.grace_ns = runner->request->grace_ns,
		.no_cgroups = runner->request->no_cgroups,
		.nested = runner->request->nested,
		.fleet = &fleet,
	};
	g_autofree char *failure = NULL;
	double taken_ns;
	bool saved;

	eta_begin(eta, trial, &fleet);
	saved = setup.kit && repeat_run(&setup, &failure, error);
	taken_ns = eta_end(eta);
	if (saved)
		note("%u/%u: case %s, arm %s, repeat %u: %s%s", step + 1,
		     runner->schedule->len, trial->cell->case_name,
		     trial->cell->arm_name, trial->round + 1,
		     failure ? "FAILED: " : "done in ",
		     failure ? failure : human_time(taken_ns).text);
	return saved;
}

static bool run_steps(const struct runner *runner, GError **error)
{
	const struct run_request *request = runner->request;
	const struct trial *trials = (const void *)runner->schedule->data;
	unsigned int end = MIN(request->end_step, runner->schedule->len), step;
	struct results_writer *results = open_results(request, error);
	struct eta eta = {};
	bool ok = true;

	if (!results)
		return false;
	for (step = request->first_step; step < runner->schedule->len; step++)
		if (!results_writer_has(results, &trials[step]))
			eta_expect(&eta, &trials[step]);
	for (step = request->first_step; ok && step < end; step++)
		if (!results_writer_has(results, &trials[step]))
			ok = run_step(runner, step, results, &eta, error);
	results_writer_free(results);
	if (!ok && !request->driven)
		note("the finished repeats are in %s, and --resume goes on from them",
		     request->dir);
	return ok;
}

static void raise_file_limit(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

bool runner_run(const struct run_request *request, GError **error)
{
	g_autoptr(GArray) schedule =
		schedule_new(request->experiment, request->shard, error);
	g_autoptr(GPtrArray) cells = g_ptr_array_new();
	g_autoptr(GHashTable) kits = guest_image_store_new();
	struct runner runner = { .request = request,
				 .schedule = schedule,
				 .cells = cells,
				 .kits = kits };
	unsigned int step;
	bool ok;

	if (!schedule || !check_folder(request, error))
		return false;
	for (step = request->first_step;
	     step < MIN(request->end_step, schedule->len); step++) {
		const struct cell *cell =
			g_array_index(schedule, struct trial, step).cell;

		if (!g_ptr_array_find(cells, cell, NULL))
			g_ptr_array_add(cells, (gpointer)cell);
	}
	runner.host = host_new();
	raise_file_limit();
	ok = check_cells(&runner, error) && check_mode(&runner, error) &&
	     rehearse_knobs(&runner, error) && run_steps(&runner, error) &&
	     host_restore(runner.host, error);
	host_free(runner.host);
	return ok;
}
