// SPDX-License-Identifier: GPL-2.0-or-later
/* Which build of a module is loaded. Its developers load their own by insmod. */
#include <elf.h>

#include "run/host/module.h"
#include "run/host/sysfs.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"

#define ID_OFFSET  (sizeof(Elf64_Nhdr) + sizeof(ELF_NOTE_GNU))
#define SHA1_BYTES 20
#define INSMOD	   "insmod "

/* The whole ELF note, as it also stands in the module's file; or NULL. */
static char *read_note(const char *module, gsize *size)
{
	g_autofree char *path = g_build_filename("/sys/module", module, "notes",
						 ".note.gnu.build-id", NULL);
	g_autofree char *real = sysfs_path(path);
	g_autofree char *note = NULL;

	if (!g_file_get_contents(real, &note, size, NULL) || *size <= ID_OFFSET)
		return NULL;
	return g_steal_pointer(&note);
}

static char *id_in(const char *note, gsize size)
{
	GString *hex = g_string_new(NULL);
	gsize i;

	for (i = ID_OFFSET; i < size; i++)
		g_string_append_printf(hex, "%02x", (guchar)note[i]);
	return g_string_free(hex, FALSE);
}

char *build_id_of(const char *module)
{
	gsize size;
	g_autofree char *note = read_note(module, &size);

	return note ? id_in(note, size) : NULL;
}

/* The file has other notes too, some with addresses that change at each boot. */
char *build_id_of_kernel(void)
{
	static const struct {
		Elf64_Nhdr head;
		char name[sizeof(ELF_NOTE_GNU)];
	} start = { { sizeof(ELF_NOTE_GNU), SHA1_BYTES, NT_GNU_BUILD_ID },
		    ELF_NOTE_GNU };
	g_autofree char *path = sysfs_path("/sys/kernel/notes");
	g_autofree char *notes = NULL;
	const char *note = NULL;
	gsize size;

	if (g_file_get_contents(path, &notes, &size, NULL) && size > SHA1_BYTES)
		note = memmem(notes, size - SHA1_BYTES, &start, ID_OFFSET);
	return note ? id_in(note, ID_OFFSET + SHA1_BYTES) : NULL;
}

/* modprobe lists a module after those that it needs, as "insmod PATH ...". */
static char *find_file(const char *module, GError **error)
{
	g_autofree char *plan = sysfs_output(ARGV("modprobe", "--show-depends",
						  "--ignore-install", module),
					     NULL);
	const char *path = plan ? g_strrstr(plan, INSMOD) : NULL;

	if (!path)
		return lab_null(
			error,
			"%s has to be reloaded, and modprobe finds no file for it: install the running kernel's modules",
			module);
	path += strlen(INSMOD);
	return g_strndup(path, strcspn(path, "\n "));
}

bool build_id_check(const char *module, GError **error)
{
	gsize size;
	g_autofree char *note = read_note(module, &size);
	g_autofree char *path = find_file(module, error);
	g_autofree char *real = path ? sysfs_path(path) : NULL;
	g_autoptr(GByteArray) file = real ? file_decompress(real, error) : NULL;

	if (!file)
		return false;
	return !note || memmem(file->data, file->len, note, size) ||
	       lab_fail(
		       error,
		       "%s has to be reloaded, and the build that is loaded is not %s, which would replace it: install yours, and run depmod",
		       module, path);
}
