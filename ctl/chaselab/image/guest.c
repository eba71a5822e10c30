// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "image/board.h"
#include "image/guest.h"
#include "util/argv.h"
#include "util/error.h"

#define SHELL_SPECIALS " \t\n;&|()<>`$'\"="

static void guest_image_free(gpointer data)
{
	struct guest_image *image = data;

	initramfs_free(image->initramfs);
	kernel_free(image->kernel);
	g_free(image->key);
	g_free(image->kernel_digest);
	g_free(image->command_digest);
	g_free(image);
}

GHashTable *guest_image_store_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
				     guest_image_free);
}

static bool is_shared(const char *word)
{
	return g_str_has_prefix(word, GUEST_SHARE "/");
}

/*
 * Only the shell knows which words are programs, so pack all that could be:
 * the words as quoted, and their pieces, as in "a|b" or sh -c 'a; b'.
 */
static bool add_command(struct guest_image *image, const char *command,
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
	initramfs_sum_into(image->initramfs, sum);
	for (word = STRV(words); ok && *word; word++)
		if (**word && !is_shared(*word))
			ok = initramfs_add_command(image->initramfs, *word, dir,
						   error);
	initramfs_sum_into(image->initramfs, NULL);
	image->command_digest = g_strdup(g_checksum_get_string(sum));
	return ok && initramfs_add_shell(image->initramfs, STRV(words), error);
}

bool guest_image_check_command(const struct settings *settings, GError **error)
{
	const char *const *builtins =
		ARGV(".", ":", "case", "cd", "command", "eval", "exec", "exit",
		     "export", "for", "if", "read", "set", "trap", "ulimit",
		     "umask", "unset", "until", "while", "chasectl");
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
	path = strchr(first, '/') ?
		       g_canonicalize_filename(first, settings->folder) :
		       g_strdup(first);
	found = g_find_program_in_path(path);
	return found ||
	       lab_fail(
		       error,
		       "the command needs the program %s, and this host has none",
		       path);
}

static bool fill(struct guest_image *image, const struct settings *settings,
		 GError **error)
{
	image->kernel = kernel_find(settings->kernel, error);
	if (!image->kernel)
		return false;
	image->kernel_digest = kernel_digest(image->kernel, error);
	if (!image->kernel_digest)
		return false;
	image->initramfs = board_new_guest(image->kernel, error);
	if (!image->initramfs ||
	    !initramfs_add_kchase(image->initramfs, image->kernel, error))
		return false;
	if (settings->share &&
	    !initramfs_add_share(image->initramfs, image->kernel, error))
		return false;
	if (settings->command &&
	    !add_command(image, settings->command, settings->folder, error))
		return false;
	return initramfs_finish(image->initramfs, error);
}

char *guest_image_key(const struct settings *settings)
{
	g_autofree char *text = g_strdup_printf(
		"%s\n%d\n%s",
		settings->kernel ? settings_value(settings, "kernel") : "",
		!!settings->share, settings->command ?: "");

	return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
}

const struct guest_image *guest_image_get(GHashTable *store,
					  const struct settings *settings,
					  GError **error)
{
	g_autofree char *key = guest_image_key(settings);
	struct guest_image *image = g_hash_table_lookup(store, key);

	if (image)
		return image;
	image = g_new0(struct guest_image, 1);
	if (!fill(image, settings, error)) {
		guest_image_free(image);
		return NULL;
	}
	image->key = g_steal_pointer(&key);
	g_hash_table_insert(store, image->key, image);
	return image;
}
