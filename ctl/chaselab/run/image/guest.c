// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "agent/protocol.h"
#include "experiment/event.h"
#include "run/image/board.h"
#include "run/image/guest.h"
#include "run/image/modules.h"
#include "run/image/programs.h"
#include "run/image/root.h"
#include "util/argv.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"
#include "util/paths.h"

/* A shell gets all modules if they take no more than this part of its guest's memory. */
#define MODULES_PART 8

#define SCRIPT_MAX_BYTES (1 << 20)

#define SHELL_SPECIALS " \t\n;&|()<>`$'\"="

void guest_image_free(void *data)
{
	struct guest_image *image = data;

	initramfs_free(image->initramfs);
	kernel_free(image->kernel);
	g_clear_pointer(&image->root_command, g_ptr_array_unref);
	g_free(image->key);
	g_free(image->kernel_digest);
	g_free(image->modules_digest);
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
static void add_words(GPtrArray *words, const char *line)
{
	g_auto(GStrv) pieces = g_strsplit_set(line ?: "", SHELL_SPECIALS, -1);
	g_auto(GStrv) quoted = NULL;

	g_shell_parse_argv(line ?: "", NULL, &quoted, NULL);
	argv_extend(words, (const char *const *)quoted);
	argv_extend(words, (const char *const *)pieces);
}

static bool add_named(struct initramfs *image, const struct settings *settings,
		      GPtrArray *names, GError **error)
{
	char **item;

	for (item = settings->copy; item && *item; item++)
		if (!initramfs_add_copy(image, *item, settings->directory,
					error))
			return false;
	/* A root has its own programs and libraries. */
	if (settings->root)
		return true;
	for (item = settings->copy; item && *item; item++) {
		g_autofree char *path =
			initramfs_copy_path(*item, settings->directory);

		if (!elf_add_for_objects(image, path, error))
			return false;
	}
	for (item = settings->with; item && *item; item++) {
		g_autofree char *path =
			strchr(*item, '/') ?
				g_canonicalize_filename(*item,
							settings->directory) :
				g_strdup(*item);

		if (!initramfs_add_program(image, path, error))
			return false;
		g_ptr_array_add(names, g_path_get_basename(path));
	}
	return true;
}

/* If anything here or in a script that it names calls modprobe, any word may be a module. */
static bool add_modules(struct guest_image *image,
			const struct settings *settings,
			const char *const *words, GError **error)
{
	g_autoptr(GPtrArray) all = argv_new();
	const char *word;

	for (; *words; words++) {
		g_autofree char *path =
			strchr(*words, '/') ||
					paths_has(settings->directory, *words) ?
				g_canonicalize_filename(*words,
							settings->directory) :
				g_find_program_in_path(*words);
		g_autofree char *head = path ? file_head(path) : NULL;
		g_autofree char *script =
			head && g_str_has_prefix(head, "#!") ?
				file_read(path, SCRIPT_MAX_BYTES,
					  &(size_t){ 0 }, NULL) :
				NULL;

		add_words(all, *words);
		add_words(all, script);
	}
	if (root_is_image(settings))
		argv_extend(all, ARGV("modprobe", AGENT_ROOT_TYPES));
	for_each_item(word, all)
		if (g_str_has_suffix(word, "modprobe") &&
		    g_strcmp0(settings->root, ROOT_HOST))
			return modules_add(image->initramfs, image->kernel,
					   STRV(all), error);
	return true;
}

/* Any of the @words may be a program. Modules may be named by those and by @more. */
static bool add_programs(struct guest_image *image,
			 const struct settings *settings, GPtrArray *words,
			 const char *const *more, GError **error)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	g_autoptr(GPtrArray) named = argv_new();
	unsigned int i, count = settings->root ? 0 : words->len;
	bool ok;

	/* The chaselab in that host packs them, from its own programs. */
	if (!arch_is_native(arch_chosen()))
		return true;
	argv_extend(named, STRV(words));
	argv_extend(named, more);
	argv_extend(named, (const char *const *)settings->with);
	/* Only what is saved has a digest. */
	initramfs_sum_into(image->initramfs, image->kernel_digest ? sum : NULL);
	ok = add_named(image->initramfs, settings, words, error);
	for (i = 0; ok && i < count; i++) {
		const char *word = words->pdata[i];

		if (*word && !is_shared(word))
			ok = initramfs_add_command(image->initramfs, word,
						   settings->directory, error);
	}
	initramfs_sum_into(image->initramfs, NULL);
	image->command_digest = g_strdup(g_checksum_get_string(sum));
	return ok && add_modules(image, settings, STRV(named), error) &&
	       (settings->root ||
		initramfs_add_shell(image->initramfs, STRV(words), error));
}

static bool check_line(const struct settings *settings, const char *line,
		       GError **error)
{
	const char *const *builtins =
		ARGV(".", ":", "case", "cd", "command", "eval", "exec", "exit",
		     "export", "for", "if", "read", "set", "trap", "ulimit",
		     "umask", "unset", "until", "while", "chasectl");
	g_autofree char *path = NULL;
	g_autofree char *found = NULL;
	g_auto(GStrv) words = NULL;
	const char *first;

	if (!line || !g_shell_parse_argv(line, NULL, &words, NULL))
		return true;
	first = words[0];
	if (strpbrk(first, SHELL_SPECIALS "{!*") || is_shared(first) ||
	    g_strv_contains(builtins, first) || initramfs_is_applet(first))
		return true;
	path = strchr(first, '/') ?
		       g_canonicalize_filename(first, settings->directory) :
		       g_strdup(first);
	found = g_find_program_in_path(path);
	return found ||
	       lab_fail(
		       error,
		       "the command needs the program %s, and this host has none",
		       path);
}

/* Files that are copied, or that the set-up makes, may be programs too. */
bool guest_image_check_command(const struct settings *settings, GError **error)
{
	char **item;

	if (!root_check(settings, error))
		return false;
	if (g_strcmp0(settings->root ?: ROOT_HOST, ROOT_HOST))
		return true;
	for (item = settings->with; item && *item; item++)
		if (!check_line(settings, *item, error))
			return false;
	return settings->copy || settings->with ||
	       check_line(settings, settings->setup ?: settings->command,
			  error);
}

/*
 * A microVM has no irqfd, so each of vhost's interrupts would go through QEMU.
 * Sockets get the same machine, or arms that compare the two would differ in more.
 */
static bool wants_pci(const struct settings *settings)
{
	return settings->machine == BOARD_Q35 || settings->guest_nodes > 1 ||
	       settings->vcpus > arch_chosen()->narrow_vcpus ||
	       (settings->machine == BOARD_AUTO && settings->networked);
}

bool guest_image_choose_board(struct kernel *kernel,
			      const struct settings *settings, GError **error)
{
	if (settings->machine == BOARD_MICROVM && wants_pci(settings))
		return lab_fail(
			error,
			"a microvm has at most %u vCPUs: leave machine unset",
			kernel->arch->narrow_vcpus);
	if (settings->machine == BOARD_MICROVM && kernel->pci)
		return lab_fail(
			error,
			"machine = microvm needs a QEMU that has one, and a kernel with CONFIG_VIRTIO_MMIO");
	kernel->pci |= wants_pci(settings);
	return true;
}

static bool add_devices(struct guest_image *image,
			const struct settings *settings, GError **error)
{
	struct initramfs *files = image->initramfs;

	return (!settings->share ||
		initramfs_add_share(files, image->kernel, error)) &&
	       (!settings->networked ||
		initramfs_add_driver(files, image->kernel, "virtio_net",
				     error)) &&
	       ((!settings->disk && !settings->disk_bytes) ||
		initramfs_add_driver(files, image->kernel, "virtio_blk",
				     error)) &&
	       (!events_count(settings, EVENT_BALLOON) ||
		initramfs_add_driver(files, image->kernel, "virtio_balloon",
				     error));
}

static bool begin(struct guest_image *image, const struct settings *settings,
		  bool saved, GError **error)
{
	image->kernel = kernel_find(settings->kernel, error);
	if (image->kernel &&
	    guest_image_choose_board(image->kernel, settings, error))
		image->initramfs = board_new_guest(image->kernel, saved, error);
	return image->initramfs &&
	       initramfs_add_kchase(image->initramfs, image->kernel, error) &&
	       add_devices(image, settings, error);
}

static bool finish(struct guest_image *image, const struct settings *settings,
		   GError **error)
{
	if (settings->root && !root_add(image, settings, error))
		return false;
	image->modules_digest = initramfs_modules_digest(image->initramfs);
	return initramfs_finish(image->initramfs, error);
}

static bool fill(struct guest_image *image, const struct settings *settings,
		 GError **error)
{
	g_autoptr(GPtrArray) words = argv_new();

	add_words(words, settings->command);
	add_words(words, settings->setup);
	if (begin(image, settings, true, error))
		image->kernel_digest = kernel_digest(image->kernel, error);
	return image->kernel_digest &&
	       (!(words->len || settings->copy || settings->with ||
		  settings->root) ||
		add_programs(image, settings, words, NULL, error)) &&
	       finish(image, settings, error);
}

struct guest_image *guest_image_for(const struct settings *settings,
				    const char *const *argv, GError **error)
{
	g_autoptr(guest_image_t) image = g_new0(struct guest_image, 1);
	g_autoptr(GPtrArray) words = argv_new();

	add_words(words, settings->command);
	add_words(words, settings->setup);
	if (argv)
		argv_add(words, "%s", *argv);
	if (!begin(image, settings, false, error) ||
	    (!argv && !settings->values &&
	     g_strcmp0(settings->root, ROOT_HOST) &&
	     !modules_add_all(image->initramfs, image->kernel,
			      settings->memory_bytes / MODULES_PART, error)) ||
	    !add_programs(image, settings, words, argv, error) ||
	    !finish(image, settings, error))
		return NULL;
	return g_steal_pointer(&image);
}

char *guest_image_key(const struct settings *settings)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *const *name;

	g_string_printf(text, "%d %d %d %d", !!settings->share,
			settings->networked, wants_pci(settings),
			events_count(settings, EVENT_BALLOON));
	for (name = ARGV("kernel", "machine", "command", "setup", "copy",
			 "root", "disk", "with");
	     *name; name++)
		g_string_append_printf(
			text, "\n%s",
			settings->values ?
				settings_value(settings, *name) ?: "" :
				"");
	return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, -1);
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
