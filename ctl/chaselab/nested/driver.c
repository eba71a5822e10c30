// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "fleet/work.h"
#include "lib/progress.h"
#include "nested/demands.h"
#include "nested/driver.h"
#include "nested/nested.h"
#include "nested/spare.h"
#include "nested/top_proxy.h"
#include "observe/perf.h"
#include "runner/eta.h"
#include "runner/needs.h"
#include "runner/resume.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/paths.h"

#define CONSOLE_FILE "nested.console"

/* The host answers a ping slowly when its guests have all its CPUs. */
#define MIN_PATIENCE_S 60

/* For all of a repeat but its boots and its work: knobs, set-up and reports. */
#define SPARE_S	     3600
#define SPARE_GRACES 10

/**
 * struct driver - a nested run in progress
 * @request: what was asked for
 * @profile: --profile was given
 * @schedule: the shard's trials
 * @kernels: those of the hosts and guests, as they were at the start
 * @results: the folder; holding it keeps other runs out
 * @console_path: where the hosts' consoles go
 * @vm: the nested host, or NULL
 * @booted: what it was booted as
 * @proxy: for chaselab top
 * @task: the chaselab inside
 * @eta: the progress bar
 * @status: stands in for the fleet, whose phase the bar shows
 */
struct driver {
	const struct run_request *request;
	bool profile;
	GArray *schedule;
	GPtrArray *kernels;
	struct results_writer *results;
	char *console_path;
	struct vm *vm;
	struct nested_config booted;
	struct top_proxy proxy;
	struct task task;
	struct eta eta;
	struct fleet status;
};

static const struct trial *trial_at(const struct driver *driver,
				    unsigned int step)
{
	return &g_array_index(driver->schedule, struct trial, step);
}

static bool remember_kernel(const struct driver *driver, const char *name,
			    GError **error)
{
	struct kernel *kernel = kernel_find(name, error);

	if (kernel)
		g_ptr_array_add(driver->kernels, kernel);
	return kernel;
}

/* Each repeat has a new chaselab inside, which takes the kernel as it is. */
static bool check_kernels(const struct driver *driver, GError **error)
{
	unsigned int i;

	for (i = 0; i < driver->kernels->len; i++)
		if (!kernel_check_unchanged(driver->kernels->pdata[i], error))
			return false;
	return true;
}

/* The cheap checks come first, as a kernel may need a download. */
static bool get_ready(const struct driver *driver, GError **error)
{
	const struct experiment *experiment = driver->request->experiment;
	g_autoptr(GPtrArray) lacks = argv_new();
	g_autofree char *list = NULL;
	unsigned int i;

	demands_unmet(experiment, lacks);
	list = g_strjoinv("\n  ", (char **)lacks->pdata);
	if (lacks->len)
		return lab_fail(
			error, "a nested host cannot run the experiment:\n  %s",
			list);
	if (driver->profile && !perf_check_installed(error))
		return false;
	for (i = 0; i < experiment->cell_count; i++) {
		const struct settings *settings =
			&experiment->cells[i].settings;

		needs_note_kernel(settings);
		if (!nested_prepare_host(settings->host_kernel, error) ||
		    !nested_prepare_guests(settings->kernel, error) ||
		    !remember_kernel(driver, settings->host_kernel, error) ||
		    !remember_kernel(driver, settings->kernel, error))
			return false;
	}
	return true;
}

static void drop_host(struct driver *driver)
{
	top_proxy_attach(&driver->proxy, NULL);
	if (driver->vm && driver->vm->console.trouble)
		note("the nested host's kernel reported: %s (see %s)",
		     driver->vm->console.trouble, driver->console_path);
	g_clear_pointer(&driver->vm, vm_free);
}

static bool same_host(const struct nested_config *a,
		      const struct nested_config *b)
{
	return !g_strcmp0(a->kernel, b->kernel) &&
	       a->machine.vcpus == b->machine.vcpus &&
	       a->machine.memory_bytes == b->machine.memory_bytes &&
	       !g_strcmp0(a->writable[1], b->writable[1]);
}

static bool have_host(struct driver *driver, const struct settings *settings,
		      GError **error)
{
	const struct nested_config wanted = {
		.kernel = settings->host_kernel,
		.machine = { .vcpus = settings->nested_cpus +
				      spare_wanted(settings->nested_cpus),
			     .memory_bytes = demands_memory_bytes(
				     driver->request->experiment, settings),
			     .console_path = driver->console_path },
		.writable = { driver->request->dir, settings->share },
	};

	if (driver->vm && same_host(&driver->booted, &wanted))
		return true;
	drop_host(driver);
	driver->status.phase = "booting the nested host";
	driver->booted = wanted;
	driver->vm = nested_boot(&wanted, U64_MAX, error);
	top_proxy_attach(&driver->proxy, driver->vm);
	return driver->vm;
}

static GPtrArray *step_command(const struct driver *driver, unsigned int step)
{
	const struct run_request *request = driver->request;
	g_autoptr(GPtrArray) argv = argv_new();

	spare_avoid(argv, trial_at(driver, step)->cell->settings.nested_cpus);
	g_ptr_array_add(argv, paths_self());
	argv_extend(argv, ARGV("run", "--resume", "--output", request->dir));
	argv_add(argv, "--shard=%u/%u", request->shard.index,
		 request->shard.count);
	argv_add(argv, "--steps=%u:%u", step, step + 1);
	argv_add(argv, "--grace=%lluns", request->grace_ns);
	if (driver->profile)
		argv_add(argv, "--profile");
	if (request->no_cgroups)
		argv_add(argv, "--no-cgroups");
	argv_extend(argv, ARGV("--", request->experiment->path));
	return nested_command(STRV(argv));
}

static void pass_on(struct task *task G_GNUC_UNUSED, const char *data,
		    size_t size)
{
	progress_clear();
	file_write(STDERR_FILENO, data, size);
}

static u64 repeat_limit_ns(const struct settings *settings, u64 grace_ns)
{
	u64 guests = settings_guests(settings, settings->nested_cpus, NULL);

	return SECONDS(guests * VM_BOOT_TRIES * VM_BOOT_TIMEOUT_S + SPARE_S) +
	       settings->warmup_ns + COMMAND_DURATIONS * settings->duration_ns +
	       SPARE_GRACES * grace_ns;
}

/*
 * The chaselab inside keeps the close deadlines, unless its host stops
 * answering or leaves it stuck in the kernel.
 */
static bool await_task(struct driver *driver, const struct settings *settings,
		       GError **error)
{
	u64 end_ns = loop_after(
		repeat_limit_ns(settings, driver->request->grace_ns));
	u64 patience_ns =
		MAX(driver->request->grace_ns, SECONDS(MIN_PATIENCE_S));
	u64 deadline_ns = loop_after(patience_ns);
	struct vm *vm = driver->vm;

	while (!driver->task.done) {
		if (loop_interrupted(error) || vm_failed(vm, error))
			return false;
		if (loop_now_ns() > end_ns)
			return lab_fail(error, "the repeat never ended");
		if (loop_step(deadline_ns))
			continue;
		if (vm->link.pinging)
			return lab_fail(error, "it stopped answering");
		link_ping(&vm->link);
		vm_flush(vm);
		deadline_ns = loop_after(patience_ns);
	}
	return true;
}

/* A host kernel under test may crash. That is a result, and the run goes on. */
static bool save_crash(struct driver *driver, unsigned int step,
		       const GError *cause, GError **error)
{
	const struct trial *trial = trial_at(driver, step);
	const struct settings *settings = &trial->cell->settings;
	g_autofree char *failure = g_strdup_printf(
		"the nested host failed: %s (see " CONSOLE_FILE ")",
		cause->message);
	const struct repeat_outcome outcome = {
		.failure = failure,
		.guests =
			settings_guests(settings, settings->nested_cpus, NULL),
		.nested = true,
	};
	struct repeat_writer *writer;
	bool saved;

	progress_clear();
	drop_host(driver);
	if (results_writer_has(driver->results, trial))
		return true;
	writer = repeat_writer_open(driver->results, trial, error);
	if (!writer)
		return false;
	saved = repeat_writer_finish(writer, &outcome, error);
	repeat_writer_free(writer);
	note("%u/%u: FAILED: %s", step + 1, driver->schedule->len, failure);
	return saved;
}

static bool run_step(struct driver *driver, unsigned int step, GError **error)
{
	const struct settings *settings =
		&trial_at(driver, step)->cell->settings;
	g_autoptr(GPtrArray) argv = step_command(driver, step);
	g_autoptr(GError) cause = NULL;

	if (!have_host(driver, settings, error) ||
	    !check_kernels(driver, error))
		return false;
	driver->status.phase = "in the nested host";
	driver->task =
		(struct task){ .on_stdout = pass_on, .on_stderr = pass_on };
	if (!vm_exec(driver->vm, &driver->task, STRV(argv), &cause) ||
	    !await_task(driver, settings, &cause))
		return !loop_interrupted(error) &&
		       save_crash(driver, step, cause, error);
	return !driver->task.status ||
	       lab_fail(error, "the run failed in the nested host (status %d)",
			driver->task.status);
}

static bool run_steps(struct driver *driver, GError **error)
{
	unsigned int step;
	bool ok = true;

	for (step = 0; step < driver->schedule->len; step++)
		if (!results_writer_has(driver->results,
					trial_at(driver, step)))
			eta_expect(&driver->eta, trial_at(driver, step));
	for (step = 0; ok && step < driver->schedule->len; step++) {
		if (results_writer_has(driver->results, trial_at(driver, step)))
			continue;
		eta_begin(&driver->eta, trial_at(driver, step),
			  &driver->status);
		ok = run_step(driver, step, error);
		eta_end(&driver->eta);
	}
	drop_host(driver);
	if (!ok)
		note("the finished repeats are in %s, and --resume goes on from them",
		     driver->request->dir);
	return ok;
}

bool driver_run(const struct run_request *request, bool profile, GError **error)
{
	g_autoptr(GArray) schedule =
		schedule_new(request->experiment, request->shard, error);
	g_autofree char *console =
		g_build_filename(request->dir, CONSOLE_FILE, NULL);
	g_autoptr(GPtrArray) kernels =
		g_ptr_array_new_with_free_func((GDestroyNotify)kernel_free);
	struct driver driver = { .request = request,
				 .profile = profile,
				 .schedule = schedule,
				 .kernels = kernels,
				 .console_path = console };
	const struct resume_mode mode = { .nested = true, .profiled = profile };
	bool ok;

	if (!schedule || !get_ready(&driver, error))
		return false;
	driver.results = results_writer_open(request->dir, request->experiment,
					     request->shard, request->resume,
					     error);
	if (!driver.results)
		return false;
	ok = resume_check(request->dir, schedule->len, mode, error);
	if (ok) {
		note("running in an emulated KVM host: the mechanisms are real, and the timings are not the hardware's");
		top_proxy_open(&driver.proxy);
		ok = run_steps(&driver, error);
		top_proxy_close(&driver.proxy);
	}
	results_writer_free(driver.results);
	return ok;
}
