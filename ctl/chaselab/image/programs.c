// SPDX-License-Identifier: GPL-2.0-or-later
/* Packs programs: those that every guest has, and the user's. */
#include <elf.h>
#include <stdlib.h>

#include "image/initramfs.h"
#include "util/error.h"
#include "util/paths.h"
#include "util/process.h"

#define PROGRAM_DIR    "/usr/local/bin"
#define LIST_TIMEOUT_S 300

static const char passwd[] = "root:x:0:0::/root:/bin/sh\n"
			     "nobody:x:65534:65534::/:/bin/sh\n";
static const char group[] = "root:x:0:\nnogroup:x:65534:\n";

/* What a program needs in order to start. */
struct program_kind {
	unsigned int machine; /* its e_machine, or 0 for a script */
	/* The loader, or what follows "#!"; NULL if static. */
	char *interpreter;
};

static char *elf_interpreter(const char *data, size_t size,
			     const Elf64_Ehdr *header)
{
	Elf64_Phdr part;
	size_t i;

	for (i = 0; i < header->e_phnum; i++) {
		size_t at = header->e_phoff + i * sizeof(part);

		if (at > size || size - at < sizeof(part))
			break;
		memcpy(&part, data + at, sizeof(part));
		if (part.p_type == PT_INTERP && part.p_offset < size)
			return g_strndup(data + part.p_offset,
					 MIN(part.p_filesz,
					     size - part.p_offset));
	}
	return NULL;
}

static bool classify(const char *path, struct program_kind *kind,
		     GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
	Elf64_Ehdr header;
	const char *data;
	size_t size;

	*kind = (struct program_kind){};
	if (!file)
		return false;
	data = g_mapped_file_get_contents(file);
	size = g_mapped_file_get_length(file);
	if (size > 2 && !memcmp(data, "#!", 2)) {
		kind->interpreter = g_strndup(data + 2, MIN(size - 2, 256));
		kind->interpreter[strcspn(kind->interpreter, "\r\n")] = '\0';
	} else if (size >= sizeof(header) && !memcmp(data, ELFMAG, SELFMAG)) {
		memcpy(&header, data, sizeof(header));
		if (header.e_ident[EI_CLASS] != ELFCLASS64)
			return lab_fail(error, "%s is not a 64-bit program",
					path);
		kind->machine = header.e_machine;
		kind->interpreter = elf_interpreter(data, size, &header);
	}
	return true;
}

static bool add_in_place(struct initramfs *image, const char *path,
			 GError **error)
{
	return initramfs_has(image, path) ||
	       initramfs_add_path(image, path, path, error);
}

/* The loader's default folders are the host's, and may not hold @library. */
static bool add_library(struct initramfs *image, const char *library,
			GError **error)
{
	g_autofree char *dir = g_path_get_dirname(library);
	g_autofree char *base = g_path_get_basename(library);
	g_autofree char *link = g_build_filename("/usr/lib", base, NULL);
	/* glibc opens this by itself, when a thread exits or is cancelled. */
	g_autofree char *unwinder =
		g_build_filename(dir, "libgcc_s.so.1", NULL);

	return add_in_place(image, library, error) &&
	       initramfs_add_link(image, link, library, error) &&
	       (!g_file_test(unwinder, G_FILE_TEST_EXISTS) ||
		add_in_place(image, unwinder, error));
}

static bool add_libraries(struct initramfs *image, const char *path,
			  const char *loader, GError **error)
{
	g_autoptr(GRegex) pattern = g_regex_new("=> (/.*) \\(0x[0-9a-f]+\\)$",
						G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *list = process_run(ARGV(loader, "--list", path), NULL,
					    LIST_TIMEOUT_S, error);
	g_autoptr(GMatchInfo) match = NULL;

	if (!list || !add_in_place(image, loader, error))
		return false;
	g_regex_match(pattern, list, 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *library = g_match_info_fetch(match, 1);

		if (!add_library(image, library, error))
			return false;
	}
	return true;
}

static char *find_busybox(GError **error)
{
	const char *chosen = g_getenv("KCHASE_BUSYBOX");
	char *path = g_find_program_in_path(chosen ? chosen : "busybox");

	if (!path)
		lab_fail(error, "guests need busybox: install busybox-static");
	return path;
}

bool initramfs_is_applet(const char *name)
{
	static GStrv applets;

	if (!applets) {
		g_autofree char *busybox = find_busybox(NULL);
		g_autofree char *list =
			busybox ? process_run(ARGV(busybox, "--list"), NULL,
					      LIST_TIMEOUT_S, NULL) :
				  NULL;

		applets = g_strsplit(list ? list : "", "\n", -1);
	}
	if (g_str_has_prefix(name, "/bin/"))
		name += strlen("/bin/");
	/* A busybox that cannot run here means that our programs cannot there. */
	return !*applets || g_strv_contains((const char *const *)applets, name);
}

static bool guest_lacks(const struct initramfs *image, const char *word)
{
	g_autofree char *on_path = g_build_filename(PROGRAM_DIR, word, NULL);
	g_autofree char *found = g_find_program_in_path(word);

	if (!found || initramfs_has(image, strchr(word, '/') ? word : on_path))
		return false;
	return !initramfs_is_applet(word);
}

/* Queues what a script's first line runs: "/bin/bash", or "env" and "bash". */
static void queue_interpreter(const struct initramfs *image, const char *line,
			      GPtrArray *queue)
{
	g_auto(GStrv) words = NULL;

	if (!g_shell_parse_argv(line, NULL, &words, NULL))
		return;
	if (guest_lacks(image, words[0]))
		argv_add(queue, "%s", words[0]);
	if (g_str_has_suffix(words[0], "/env") && words[1] &&
	    guest_lacks(image, words[1]))
		argv_add(queue, "%s", words[1]);
}

static bool add_program(struct initramfs *image, const char *program,
			GPtrArray *queue, GError **error)
{
	g_autofree char *found = g_find_program_in_path(program);
	g_autofree char *base = g_path_get_basename(program);
	g_autofree char *link = g_build_filename(PROGRAM_DIR, base, NULL);
	g_autofree char *real = found ? realpath(found, NULL) : NULL;
	g_autofree char *interpreter = NULL;
	struct program_kind kind;

	if (!real)
		return lab_fail(error, "there is no program %s on this host",
				program);
	if (!classify(real, &kind, error))
		return false;
	interpreter = kind.interpreter;
	if (!add_in_place(image, real, error) ||
	    !initramfs_add_link(image, found, real, error) ||
	    !initramfs_add_link(image, link, real, error))
		return false;
	if (interpreter && kind.machine)
		return add_libraries(image, real, interpreter, error);
	if (interpreter)
		queue_interpreter(image, interpreter, queue);
	return true;
}

bool initramfs_add_program(struct initramfs *image, const char *program,
			   GError **error)
{
	g_autoptr(GPtrArray) queue = argv_new();
	unsigned int i;

	argv_add(queue, "%s", program);
	for (i = 0; i < queue->len; i++)
		if (!add_program(image, queue->pdata[i], queue, error))
			return false;
	return true;
}

bool initramfs_add_command(struct initramfs *image, const char *word,
			   const char *dir, GError **error)
{
	g_autofree char *path = strchr(word, '/') ?
					g_canonicalize_filename(word, dir) :
					g_strdup(word);

	if ((strchr(word, '/') && initramfs_has(image, word)) ||
	    !guest_lacks(image, path))
		return true;
	return initramfs_add_program(image, path, error) &&
	       (!strchr(word, '/') ||
		initramfs_add_link(image, word, path, error));
}

/* Packs one of the programs that must suit @kernel. Frees @path. */
static bool add_own(struct initramfs *image, const struct kernel *kernel,
		    char *path, const char *name, GError **error)
{
	g_autofree char *owned = path;
	g_autofree char *loader = NULL;
	struct program_kind kind;

	if (!owned || !classify(owned, &kind, error))
		return false;
	loader = kind.interpreter;
	if (kind.machine != kernel->arch->elf_machine)
		return lab_fail(
			error,
			"%s is not built for %s; set KCHASE_CHASECTL and KCHASE_BUSYBOX to programs that are",
			owned, kernel->arch->name);
	return initramfs_add_path(image, owned, name, error) &&
	       (!loader || add_libraries(image, owned, loader, error));
}

struct initramfs *initramfs_new_guest(const struct kernel *kernel,
				      const char *transport, GError **error)
{
	g_autoptr(initramfs_t) image = initramfs_new(error);

	if (!image ||
	    !add_own(image, kernel, paths_agent(error), "/init", error) ||
	    !add_own(image, kernel, find_busybox(error), "/bin/busybox",
		     error) ||
	    !initramfs_add_data(image, "/etc/passwd", passwd, strlen(passwd),
				0644, error) ||
	    !initramfs_add_data(image, "/etc/group", group, strlen(group), 0644,
				error))
		return NULL;
	if (transport &&
	    (!initramfs_add_driver(image, kernel, transport, error) ||
	     !initramfs_add_driver(image, kernel, "virtio_console", error)))
		return NULL;
	return g_steal_pointer(&image);
}

bool initramfs_add_kchase(struct initramfs *image, const struct kernel *kernel,
			  GError **error)
{
	g_autoptr(GBytes) module = kbuild_kchase(kernel, error);

	return module &&
	       initramfs_add_data(image, GUEST_MODULE,
				  g_bytes_get_data(module, NULL),
				  g_bytes_get_size(module), 0644, error) &&
	       add_own(image, kernel, paths_chasectl(error),
		       PROGRAM_DIR "/chasectl", error);
}
