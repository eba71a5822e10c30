// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "image/guest.h"
#include "machine/accel.h"
#include "util/argv.h"
#include "util/error.h"

#define SHELL_SPECIALS " \t\n;&|()<>`$'\"="

static void guest_image_free(gpointer data)
{
	struct guest_image *kit = data;

	initramfs_free(kit->initramfs);
	kernel_free(kit->kernel);
	g_free(kit->kernel_digest);
	g_free(kit->command_digest);
	g_free(kit);
}

GHashTable *guest_image_store_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     guest_image_free);
}

static char *experiment_dir(const struct experiment *experiment)
{
	g_autofree char *dir = g_path_get_dirname(experiment->path);

	return g_canonicalize_filename(dir, NULL);
}

static bool is_shared(const char *word)
{
	return g_str_has_prefix(word, GUEST_SHARE "/");
}

/*
 * Only the shell knows which words are programs, so pack all that could be:
 * the words as quoted, and their pieces, as in "a|b" or sh -c 'a; b'.
 */
static bool add_command(struct guest_image *kit, const char *command,
			const char *dir, GError **error)
{
	g_auto(GStrv) pieces = g_strsplit_set(command, SHELL_SPECIALS, -1);
	g_autoptr(GPtrArray) words = argv_new();
	g_auto(GStrv) quoted = NULL;
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	const char *const *word;
	bool ok = true;

	g_shell_parse_argv(command, NULL, &quoted, NULL);
	argv_extend(words, (const char *const *)quoted);
	argv_extend(words, (const char *const *)pieces);
	initramfs_sum_into(kit->initramfs, sum);
	for (word = STRV(words); ok && *word; word++)
		if (**word && !is_shared(*word))
			ok = initramfs_add_command(kit->initramfs, *word, dir,
						   error);
	initramfs_sum_into(kit->initramfs, NULL);
	kit->command_digest = g_strdup(g_checksum_get_string(sum));
	return ok;
}

bool guest_image_check_command(const struct experiment *experiment,
			       const struct settings *settings, GError **error)
{
	const char *const *builtins =
		ARGV(".", ":", "case", "cd", "command", "eval", "exec", "exit",
		     "export", "for", "if", "read", "set", "trap", "ulimit",
		     "umask", "unset", "until", "while", "chasectl");
	g_autofree char *dir = experiment_dir(experiment);
	g_autofree char *path = NULL;
	g_autofree char *found = NULL;
	g_auto(GStrv) words = NULL;
	const char *first;

	if (!settings->command ||
	    !g_shell_parse_argv(settings->command, NULL, &words, NULL))
		return true;
	first = words[0];
	if (strpbrk(first, SHELL_SPECIALS "{!*") || is_shared(first) ||
	    g_strv_contains(builtins, first) || initramfs_is_applet(first))
		return true;
	path = strchr(first, '/') ? g_canonicalize_filename(first, dir) :
				    g_strdup(first);
	found = g_find_program_in_path(path);
	return found ||
	       lab_fail(
		       error,
		       "the command needs the program %s, and this host has none",
		       path);
}

static bool fill(struct guest_image *kit, const char *dir,
		 const struct settings *settings, GError **error)
{
	kit->kernel = kernel_find(settings->kernel, error);
	if (!kit->kernel || !accel_choose(kit->kernel, &kit->kvm, error))
		return false;
	kit->kernel_digest = kernel_digest(kit->kernel, error);
	if (!kit->kernel_digest)
		return false;
	kit->initramfs = initramfs_new_guest(kit->kernel, false, error);
	if (!kit->initramfs ||
	    !initramfs_add_kchase(kit->initramfs, kit->kernel, error))
		return false;
	if (settings->share &&
	    !initramfs_add_share(kit->initramfs, kit->kernel, error))
		return false;
	if (settings->command &&
	    !add_command(kit, settings->command, dir, error))
		return false;
	return initramfs_finish(kit->initramfs, error);
}

const struct guest_image *guest_image_get(GHashTable *store,
					  const struct experiment *experiment,
					  const struct settings *settings,
					  GError **error)
{
	g_autofree char *key = g_strdup_printf(
		"%s\n%d\n%s", settings->kernel ? settings->kernel : "",
		!!settings->share, settings->command ? settings->command : "");
	g_autofree char *dir = experiment_dir(experiment);
	struct guest_image *kit = g_hash_table_lookup(store, key);

	if (kit)
		return kit;
	kit = g_new0(struct guest_image, 1);
	if (!fill(kit, dir, settings, error)) {
		guest_image_free(kit);
		return NULL;
	}
	g_hash_table_insert(store, g_steal_pointer(&key), kit);
	return kit;
}

struct vm_config kit_machine(const struct guest_image *kit,
			     const struct settings *settings)
{
	return (struct vm_config){
		.kernel = kit->kernel,
		.image = kit->initramfs,
		.kvm = kit->kvm,
		.vcpus = settings->vcpus,
		.memory_bytes = settings->memory_bytes,
		.cpu = settings->cpu,
		.append = settings->append,
		.qemu_args = (const char *const *)settings->qemu_args,
		.shares = { { .dir = settings->share,
			      .tag = GUEST_SHARE_TAG } },
		.paused = true,
	};
}
