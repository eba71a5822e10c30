// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A host that QEMU emulates. Its root is this machine's, read-only under an overlay
 * in its own memory, so chaselab, QEMU, perf and the user's files all have the same
 * paths inside. One of another architecture has its own programs mounted over those.
 */
#include <stdlib.h>

#include "agent/protocol.h"
#include "run/image/foreign.h"
#include "run/image/root.h"
#include "run/machine/qemu.h"
#include "run/machine/share.h"
#include "run/site/emulated.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/paths.h"
#include "util/script.h"
#include "util/text.h"

/* As in emulated_setup.sh. */
#define MODULE_ROOT "/run/chaselab-modules"
#define SYSTEM_PATH "/usr/sbin:/usr/bin:/sbin:/bin"

SCRIPT(emulated_setup, "run/site/emulated_setup.sh");

#define ROOT_SHARE MACHINE_ROOT_SHARE(ROOT_HOST)

bool emulated_check(const struct arch *arch, GError **error)
{
	return qemu_check(arch, error) &&
	       (arch_is_native(arch) || foreign_check(arch, error)) &&
	       share_try(&ROOT_SHARE, error) && share_check(error) &&
	       nested_check_kmod(error);
}

/* Adds the shares to @machine, and their tags and directories to @setup. */
static bool add_shares(const struct nested_config *config,
		       struct machine_config *machine, GPtrArray *setup,
		       GError **error)
{
	static const char *const tags[NESTED_MAX_WRITABLE] = { "first",
							       "second" };
	struct machine_share *share = machine->shares;
	char real[PATH_MAX];
	size_t i;

	*share++ = ROOT_SHARE;
	for (i = 0; i < NESTED_MAX_WRITABLE; i++) {
		const char *dir = config->writable[i];

		if (!dir)
			continue;
		/* An absolute link would lead out of the new root. */
		if (!realpath(dir, real))
			return lab_fail(error, "cannot share %s: %s", dir,
					g_strerror(errno));
		*share++ = (struct machine_share){ .dir = dir, .tag = tags[i] };
		argv_extend(setup, ARGV(tags[i], real));
	}
	*share = (struct machine_share){};
	return true;
}

/* Adds to @script what mounts this machine's @from at @to. */
static bool add_mount(GString *script, const char *from, const char *to,
		      GError **error)
{
	g_autofree char *real = realpath(from, NULL);
	g_autofree char *inside = g_strconcat(AGENT_NEW_ROOT, real, NULL);
	g_autofree char *words = argv_quote(ARGV(inside, to));

	g_string_append_printf(script, " %s", words);
	return real || lab_fail_errno(error, from);
}

static bool add_program(GString *script, const struct arch *arch,
			const char *name, char *to, GError **error)
{
	g_autofree char *owned = to;
	g_autofree char *from = to ? foreign_program(arch, name, error) : NULL;

	return from && add_mount(script, from, owned, error);
}

/* An installed chaselab has its source in the /usr that is hidden. */
static bool add_foreign(GString *script, const struct arch *arch,
			GError **error)
{
	g_autofree char *usr = foreign_usr(arch, error);
	bool installed;
	g_autofree char *source = usr ? paths_source(&installed, error) : NULL;
	const char *const *dir;

	if (!source || !add_mount(script, usr, "/usr", error))
		return false;
	for (dir = ARGV("/bin", "/sbin", "/lib"); *dir; dir++)
		if (!g_file_test(*dir, G_FILE_TEST_IS_SYMLINK) &&
		    !add_mount(script, text_intern("%s%s", usr, *dir), *dir,
			       error))
			return false;
	return (!installed || add_mount(script, source, source, error)) &&
	       add_program(script, arch, "chaselab", paths_self(), error) &&
	       add_program(script, arch, "chasectl", paths_chasectl(error),
			   error) &&
	       add_program(script, arch, "chaselab-agent", paths_agent(error),
			   error);
}

bool emulated_prepare(const struct nested_config *config,
		      struct machine_config *machine, const char *prelude,
		      GPtrArray *setup, GError **error)
{
	const char *kind = root_share_kind(machine->kernel, error);
	const struct arch *arch = machine->kernel->arch;
	g_autoptr(GString) script = g_string_new(prelude);

	g_string_append_printf(script,
			       "set -e\n" AGENT_PROGRAM " " AGENT_ROOT
			       " %s /proc /proc /sys /sys /dev /dev",
			       kind ?: "");
	if (!kind ||
	    !(arch_is_native(arch) || add_foreign(script, arch, error)))
		return false;
	g_string_append_printf(script, "\n%s", emulated_setup);
	machine->kind = &qemu_machine;
	machine->kvm_host = true;
	argv_extend(setup, ARGV("sh", "-c", script->str, "sh"));
	return add_shares(config, machine, setup, error);
}

static void add_environment(GPtrArray *argv)
{
	g_autofree char *self = paths_self();
	g_autofree char *own_dir = g_path_get_dirname(self);
	g_autofree char *cache = paths_cache("");
	g_auto(GStrv) env = g_get_environ();
	const char *path = g_getenv("PATH");
	char **entry;

	for (entry = env; *entry; entry++)
		if (g_regex_match_simple(
			    "^(HOME|LC_CTYPE|LD_LIBRARY_PATH|KCHASE_\\w+|[A-Z]+SAN_OPTIONS)=",
			    *entry, G_REGEX_RAW, 0))
			argv_add(argv, "%s", *entry);
	argv_add(argv, "PATH=%s:%s%s" SYSTEM_PATH, own_dir, path ? path : "",
		 path ? ":" : "");
	argv_add(argv, "KCHASE_CACHE=%s", cache);
	/* Inside, another kernel is the running one, and must not become the default. */
	if (!g_getenv("KCHASE_KERNEL") && kernel_default_release())
		argv_add(argv, "KCHASE_KERNEL=%s", kernel_default_release());
	/* KCHASE_NESTED is for scripts, which can ask where they are. */
	argv_extend(argv,
		    ARGV("KCHASE_NESTED=1", "KCHASE_ACCEL=kvm",
			 "MODPROBE_OPTIONS=-C /dev/null -d " MODULE_ROOT));
}

/* It runs in our working directory. */
GPtrArray *emulated_command(const char *const *argv)
{
	g_autofree char *cwd = g_get_current_dir();
	GPtrArray *command = argv_new();

	argv_extend(command, ARGV(AGENT_PROGRAM, AGENT_ENTER, cwd, "--",
				  "/usr/bin/env", "-i"));
	add_environment(command);
	/* env would take a program with = in its path for a variable. */
	argv_extend(command, ARGV("/bin/sh", "-c", "exec \"$@\"", "nested"));
	argv_extend(command, argv);
	return command;
}
