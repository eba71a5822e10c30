// SPDX-License-Identifier: GPL-2.0-or-later
/* chaselab exec: one command in one guest. */
#include <kchase/units.h>

#include "commands/command.h"
#include "run/fleet/single.h"
#include "run/host/cpus.h"
#include "run/site/nested_host.h"
#include "util/argv.h"
#include "util/loop.h"

#define DEFAULT_VCPUS  2
#define DEFAULT_MEMORY "1g"

/* Room for a few guests. Only what is touched is taken. */
#define NESTED_EXEC_BYTES (3ULL << 30)

/* The options as they were typed. */
struct exec_options {
	char *kernel, *vcpus, *memory, *append, *cpu, *qemu_args, *timeout;
	char *host_cpus, *share, *console, *pidfile, *vendor;
	char **programs, **copies;
	gboolean no_load, strict, dry_run, quiet, nested;
};

static struct exec_options given;

/* GLib passes a "filename" on as it is, whatever the locale. */
#define TEXT(name, field, help, value)                                       \
	{                                                                    \
		name, 0, 0, G_OPTION_ARG_FILENAME, &given.field, help, value \
	}
#define LIST(name, field, help, value)                                       \
	{                                                                    \
		name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.field, help, \
			value                                                \
	}
#define FLAG(name, field, help)                                         \
	{                                                               \
		name, 0, 0, G_OPTION_ARG_NONE, &given.field, help, NULL \
	}

static const GOptionEntry options[] = {
	TEXT("kernel", kernel, "A release, 6.1, 6.12 or a build tree", "K"),
	TEXT("vcpus", vcpus, "The guest's CPUs (2)", "N"),
	TEXT("memory", memory, "Its memory (" DEFAULT_MEMORY ")", "SIZE"),
	TEXT("append", append, "More for the kernel's command line", "TEXT"),
	TEXT("cpu", cpu, "QEMU's CPU model", "MODEL"),
	TEXT("qemu-args", qemu_args, "More for QEMU's command line", "ARGS"),
	TEXT("host-cpus", host_cpus, "Keep QEMU on these CPUs", "LIST"),
	TEXT("timeout", timeout, "Fail if boot and command take longer", "T"),
	LIST("with", programs, "Pack a program and its libraries", "PROGRAM"),
	LIST("copy", copies, "Pack a file or a directory", "PATH[:DEST]"),
	TEXT("share", share, "Mount a host directory at " GUEST_SHARE, "DIR"),
	FLAG("no-load", no_load, "Leave " GUEST_MODULE " unloaded"),
	TEXT("console", console, "Save the guest's console", "FILE"),
	TEXT("pidfile", pidfile, "Save QEMU's process id", "FILE"),
	FLAG("strict", strict, "Fail on a warning from the guest's kernel"),
	FLAG("nested", nested, "Run it in the nested KVM host, not in a guest"),
	TEXT("vendor", vendor, "That host's CPU: amd, or intel for PLE", "V"),
	FLAG("dry-run", dry_run, "Only print QEMU's command line"),
	FLAG("quiet", quiet, "Print no notes of chaselab's own"),
	{}
};

static bool parse_numbers(struct single *single, GError **error)
{
	const char *memory = given.memory ? given.memory : DEFAULT_MEMORY;
	u64 *bytes = &single->config.memory_bytes;
	u64 vcpus = DEFAULT_VCPUS;

	if (given.vcpus && (kchase_parse_count(given.vcpus, &vcpus) || !vcpus ||
			    vcpus > MACHINE_MAX_VCPUS))
		return lab_usage(error, "--vcpus is '%s', not from 1 to %d",
				 given.vcpus, MACHINE_MAX_VCPUS);
	single->config.vcpus = vcpus;
	if (kchase_parse_size(memory, bytes) || *bytes < MACHINE_MIN_MEMORY)
		return lab_usage(error,
				 "--memory is '%s', not a size of %lum or more",
				 memory, MACHINE_MIN_MEMORY >> 20);
	if (given.timeout &&
	    (kchase_parse_time(given.timeout, &single->timeout_ns) ||
	     !single->timeout_ns))
		return lab_usage(error,
				 "--timeout is '%s', not a time such as 90s",
				 given.timeout);
	return true;
}

static int execute_nested(const struct single *single, const char *const *words,
			  GError **error)
{
	bool intel = !g_strcmp0(given.vendor, "intel");
	struct nested_config config = { .vendor = intel ? &intel_host :
							  &amd_host,
					.kernel = single->kernel,
					.machine = single->config,
					.writable = { given.share } };

	if (given.programs || given.copies || given.cpu || given.pidfile ||
	    given.no_load || given.strict || given.dry_run) {
		lab_usage(
			error,
			"--nested does not go with --with, --copy, --cpu, --pidfile, --no-load, --strict or --dry-run");
		return -1;
	}
	if (intel && (given.share || given.qemu_args)) {
		lab_usage(
			error,
			"--vendor intel does not go with --share or --qemu-args");
		return -1;
	}
	if (!given.memory && !intel)
		config.machine.memory_bytes = NESTED_EXEC_BYTES;
	return nested_exec(&config, words, single->timeout_ns, error);
}

static int execute(const char *const *words, GError **error)
{
	struct single single = {
		.config = { .cpu = given.cpu,
			    .append = given.append,
			    .shares = { { .dir = given.share,
					  .tag = GUEST_SHARE_TAG } },
			    .console_path = given.console },
		.kernel = given.kernel,
		.programs = (const char *const *)given.programs,
		.copies = (const char *const *)given.copies,
		.pidfile = given.pidfile,
		.timeout_ns = U64_MAX,
		.load = !given.no_load,
		.strict = given.strict,
		.dry_run = given.dry_run,
	};
	g_auto(GStrv) qemu_args = NULL;
	cpu_set_t cpus;

	if (!parse_numbers(&single, error))
		return -1;
	if (given.qemu_args && *given.qemu_args &&
	    !g_shell_parse_argv(given.qemu_args, NULL, &qemu_args, NULL)) {
		lab_usage(error, "--qemu-args has an unclosed quote");
		return -1;
	}
	single.config.qemu_args = (const char *const *)qemu_args;
	if (given.host_cpus) {
		if (!cpus_parse_option(given.host_cpus, &cpus, error))
			return -1;
		single.config.host_cpus = &cpus;
	}
	if (given.quiet)
		notes_silence();
	loop_catch_signals();
	if (given.nested)
		return execute_nested(&single, words, error);
	return single_run(&single, words, error);
}

static bool run(int argc, char **argv, GError **error)
{
	int status;

	if (!argc)
		return lab_usage(error, "there is no command to run");
	if (given.vendor &&
	    (!given.nested ||
	     !g_strv_contains(ARGV("amd", "intel"), given.vendor)))
		return lab_usage(
			error,
			"--vendor is amd or intel, and goes with --nested");
	status = execute((const char *const *)argv, error);
	return status >= 0 && lab_exit(error, status);
}

static const struct command command COMMAND_ENTRY = {
	.name = "exec",
	.operands = "-- COMMAND [ARGUMENT]...",
	.summary = "Run a command in one guest, with the module loaded",
	.example = "chaselab exec --vcpus 4 -- chasectl run lock -t 4",
	.options = options,
	.run = run,
};
