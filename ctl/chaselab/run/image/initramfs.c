// SPDX-License-Identifier: GPL-2.0-or-later
/* The archive itself. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/protocol.h"
#include "run/image/initramfs.h"
#include "run/image/programs.h"
#include "util/error.h"

/* x86 kernels take an initramfs only below 2 GiB. */
#define IMAGE_MAX_BYTES (1536UL << 20)

#define RESERVED_NAMES \
	"^/((dev|proc|sys)(/|$)|(init|s?bin|etc|lib(64)?|tmp|usr)$)"

struct initramfs {
	int fd;
	struct archive *archive;
	GHashTable *names; /* to their modes */
	GString *boot_modules;
	bool sum_modules;
	GChecksum *modules; /* NULL until there is one */
	GChecksum *sum;
	GHashTable *summed; /* the names that have gone into it */
	const struct arch *arch; /* that of its programs, or NULL for any */
};

void initramfs_set_arch(struct initramfs *image, const struct arch *arch)
{
	image->arch = arch;
}

bool initramfs_check_program(const struct initramfs *image, const char *path,
			     unsigned int elf_machine, GError **error)
{
	return !image->arch || !elf_machine ||
	       elf_machine == image->arch->elf_machine ||
	       lab_fail(error, "%s is not built for %s, as the guest is", path,
			image->arch->name);
}

static bool archive_failed(struct initramfs *image, GError **error)
{
	return lab_fail(error, "cannot write the guest's initramfs: %s",
			archive_error_string(image->archive));
}

static struct initramfs *begin(int format, GError **error)
{
	g_autoptr(initramfs_t) image = g_new0(struct initramfs, 1);

	image->names =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_hash_table_insert(image->names, g_strdup("/"), NULL);
	image->summed =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	image->boot_modules = g_string_new(NULL);
	image->archive = archive_write_new();
	image->fd = memfd_create("initramfs", MFD_CLOEXEC);
	if (archive_write_set_format(image->archive, format) ||
	    archive_write_open_fd(image->archive, image->fd)) {
		archive_failed(image, error);
		return NULL;
	}
	return g_steal_pointer(&image);
}

struct initramfs *initramfs_new(GError **error)
{
	return begin(ARCHIVE_FORMAT_CPIO_SVR4_NOCRC, error);
}

struct initramfs *initramfs_new_tar(GError **error)
{
	return begin(ARCHIVE_FORMAT_TAR_GNUTAR, error);
}

struct initramfs *initramfs_open(const char *path, GError **error)
{
	g_autoptr(initramfs_t) image = g_new0(struct initramfs, 1);

	image->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (image->fd >= 0)
		return g_steal_pointer(&image);
	lab_fail(error, "cannot read %s: %s", path, g_strerror(errno));
	return NULL;
}

void initramfs_free(struct initramfs *image)
{
	if (!image)
		return;
	archive_write_free(image->archive);
	if (image->fd >= 0)
		close(image->fd);
	g_clear_pointer(&image->names, g_hash_table_unref);
	g_clear_pointer(&image->modules, g_checksum_free);
	g_clear_pointer(&image->summed, g_hash_table_unref);
	if (image->boot_modules)
		g_string_free(image->boot_modules, TRUE);
	g_free(image);
}

bool initramfs_has(const struct initramfs *image, const char *name)
{
	g_autofree char *plain = g_canonicalize_filename(name, "/");

	return g_hash_table_contains(image->names, plain);
}

/* The @data of a link is its target. */
static bool write_entry(struct initramfs *image, const char *name, mode_t mode,
			const void *data, size_t size, GError **error)
{
	struct archive_entry *entry;
	int status;

	if (g_hash_table_contains(image->names, name))
		return true;
	g_hash_table_insert(image->names, g_strdup(name),
			    GUINT_TO_POINTER(mode));
	if (initramfs_bytes(image) + size > IMAGE_MAX_BYTES)
		return lab_fail(
			error,
			"with %s the guest's files pass %lu MiB; share a directory instead",
			name, IMAGE_MAX_BYTES >> 20);
	entry = archive_entry_new();
	archive_entry_set_pathname(entry, name + 1);
	archive_entry_set_mode(entry, mode);
	archive_entry_set_nlink(entry, 1);
	archive_entry_set_size(entry, (la_int64_t)size);
	if (S_ISLNK(mode))
		archive_entry_set_symlink(entry, data);
	status = archive_write_header(image->archive, entry);
	archive_entry_free(entry);
	if (status < ARCHIVE_WARN ||
	    (size && archive_write_data(image->archive, data, size) < 0))
		return archive_failed(image, error);
	return true;
}

static bool add_entry(struct initramfs *image, const char *name, mode_t mode,
		      const void *data, size_t size, GError **error)
{
	g_autofree char *plain = g_canonicalize_filename(name, "/");
	const char *slash = name;

	/* A library is often opened as a/../b, which needs a as well. */
	while (*slash && (slash = strchr(slash + 1, '/'))) {
		g_autofree char *start = g_strndup(name, slash - name);
		g_autofree char *parent = g_canonicalize_filename(start, "/");
		gpointer known = g_hash_table_lookup(image->names, parent);

		/* It would replace the file that the first link leads to. */
		if (S_ISLNK(mode) && S_ISLNK(GPOINTER_TO_UINT(known)))
			return true;
		if (!write_entry(image, parent, S_IFDIR | 0755, NULL, 0, error))
			return false;
	}
	if (image->sum_modules && S_ISREG(mode) &&
	    g_str_has_prefix(plain, "/lib/") && strstr(plain, ".ko")) {
		image->modules = image->modules ?:
						  g_checksum_new(G_CHECKSUM_MD5);
		g_checksum_update(image->modules, data, (gssize)size);
	}
	return write_entry(image, plain, mode, data, size, error);
}

bool initramfs_add_data(struct initramfs *image, const char *name,
			const void *data, size_t size, unsigned int mode,
			GError **error)
{
	return add_entry(image, name, S_IFREG | mode, data, size, error);
}

bool initramfs_add_json(struct initramfs *image, const char *name,
			json_object *value, GError **error)
{
	const char *text = json_pretty(value);

	return initramfs_add_data(image, name, text, strlen(text), 0644, error);
}

bool initramfs_add_dir(struct initramfs *image, const char *name,
		       GError **error)
{
	return add_entry(image, name, S_IFDIR | 0755, NULL, 0, error);
}

bool initramfs_add_link(struct initramfs *image, const char *name,
			const char *target, GError **error)
{
	return add_entry(image, name, S_IFLNK | 0777, target, 0, error);
}

static bool add_file(struct initramfs *image, const char *name, mode_t mode,
		     GMappedFile *file, GError **error)
{
	const guchar *data = (const guchar *)g_mapped_file_get_contents(file);
	size_t size = g_mapped_file_get_length(file);

	if (image->sum && g_hash_table_add(image->summed, g_strdup(name)))
		g_checksum_update(image->sum, data, (gssize)size);
	return add_entry(image, name, mode, data, size, error);
}

/* Adds @path alone, and queues a directory's contents as pairs of names. */
static bool add_one(struct initramfs *image, const char *path, const char *name,
		    bool follow, GQueue *pending, GError **error)
{
	g_autoptr(GMappedFile) file = NULL;
	g_autofree char *target = NULL;
	g_autoptr(GDir) dir = NULL;
	const char *child;
	struct stat info;

	if (fstatat(AT_FDCWD, path, &info, follow ? 0 : AT_SYMLINK_NOFOLLOW))
		return lab_fail(error, "cannot read %s: %s", path,
				g_strerror(errno));
	if (S_ISLNK(info.st_mode)) {
		target = g_file_read_link(path, error);
		return target && initramfs_add_link(image, name, target, error);
	}
	if (S_ISREG(info.st_mode)) {
		file = g_mapped_file_new(path, FALSE, error);
		return file && add_file(image, name, info.st_mode, file, error);
	}
	if (!S_ISDIR(info.st_mode))
		return lab_fail(error, "%s is neither a file nor a directory",
				path);
	dir = g_dir_open(path, 0, error);
	while (dir && (child = g_dir_read_name(dir))) {
		g_queue_push_tail(pending, g_build_filename(path, child, NULL));
		g_queue_push_tail(pending, g_build_filename(name, child, NULL));
	}
	return dir && add_entry(image, name, info.st_mode, NULL, 0, error);
}

bool initramfs_add_path(struct initramfs *image, const char *path,
			const char *name, GError **error)
{
	GQueue pending = G_QUEUE_INIT;
	bool ok = add_one(image, path, name, true, &pending, error);

	while (ok && pending.length) {
		g_autofree char *from = g_queue_pop_head(&pending);
		g_autofree char *to = g_queue_pop_head(&pending);

		ok = add_one(image, from, to, false, &pending, error);
	}
	g_queue_clear_full(&pending, g_free);
	return ok;
}

bool initramfs_is_reserved(const char *name)
{
	g_autofree char *plain = g_canonicalize_filename(name, "/");

	return g_regex_match_simple(RESERVED_NAMES, plain, G_REGEX_RAW, 0);
}

bool initramfs_add_in_place(struct initramfs *image, const char *path,
			    GError **error)
{
	g_autofree char *real = realpath(path, NULL);

	if (!real)
		return lab_fail(error, "cannot read %s: %s", path,
				g_strerror(errno));
	if (!g_file_test(real, G_FILE_TEST_IS_REGULAR))
		return lab_fail(error, "%s is not a file", path);
	if (initramfs_is_reserved(real))
		return lab_fail(
			error,
			"the guest's own files would hide %s; move it elsewhere",
			real);
	return initramfs_add_path(image, real, real, error) &&
	       initramfs_add_link(image, path, real, error);
}

void initramfs_sum_into(struct initramfs *image, GChecksum *sum)
{
	image->sum = sum;
}

void initramfs_sum_modules(struct initramfs *image, bool on)
{
	image->sum_modules = on;
}

char *initramfs_modules_digest(const struct initramfs *image)
{
	return image->modules ?
		       g_strdup(g_checksum_get_string(image->modules)) :
		       NULL;
}

void initramfs_load_at_boot(struct initramfs *image, const char *name)
{
	g_string_append_printf(image->boot_modules, "%s\n", name);
}

bool initramfs_finish(struct initramfs *image, GError **error)
{
	if (!initramfs_add_data(image, AGENT_MODULE_LIST,
				image->boot_modules->str,
				image->boot_modules->len, 0644, error))
		return false;
	return !archive_write_close(image->archive) ||
	       archive_failed(image, error);
}

int initramfs_fd(const struct initramfs *image)
{
	return image->fd;
}

size_t initramfs_bytes(const struct initramfs *image)
{
	if (!image->archive)
		return lseek(image->fd, 0, SEEK_END);
	return archive_filter_bytes(image->archive, 0);
}

char *initramfs_copy_path(const char *copy, const char *dir)
{
	const char *colon = g_strrstr(copy, ":/");
	g_autofree char *given = colon ? g_strndup(copy, colon - copy) :
					 g_strdup(copy);

	return g_canonicalize_filename(given, dir);
}

char *initramfs_copy_name(const char *copy, const char *dir)
{
	g_autofree char *path = initramfs_copy_path(copy, dir);
	g_autofree char *base = g_path_get_basename(path);
	const char *colon = g_strrstr(copy, ":/");

	if (!colon)
		return g_canonicalize_filename(copy, "/");
	if (g_str_has_suffix(colon, "/") &&
	    !g_file_test(path, G_FILE_TEST_IS_DIR))
		return g_build_filename(colon + 1, base, NULL);
	return g_strdup(colon + 1);
}

bool initramfs_add_copy(struct initramfs *image, const char *copy,
			const char *dir, GError **error)
{
	g_autofree char *path = initramfs_copy_path(copy, dir);
	g_autofree char *name = initramfs_copy_name(copy, dir);

	if (initramfs_has(image, name) &&
	    !g_file_test(path, G_FILE_TEST_IS_DIR))
		return lab_fail(error, "the guest already has %s", name);
	return initramfs_add_path(image, path, name, error);
}
