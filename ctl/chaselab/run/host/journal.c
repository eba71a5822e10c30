// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/host/journal.h"
#include "run/host/sysfs.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/loop.h"
#include "util/process.h"

#define JOURNAL_FILE "journal.json"
#define ALIVE_FILE   "alive.lock"
#define RUN_PREFIX   "run-"

/* Another's recovery may have a swapoff to wait for. */
#define LOCK_TIMEOUT_S 1800
#define LOCK_POLL_US   20000

struct journal {
	char *dir;
	char *file;
	int lock_fd;
	json_object *root;
	json_object *changes; /* belongs to root */
	journal_undo_fn *undo;
	GPtrArray *undone; /* NULL, or told of each undone change */
};

/* Only a write lock is in the way of a read lock. */
static bool is_alive(const char *dir)
{
	g_autofree char *path = g_build_filename(dir, ALIVE_FILE, NULL);
	struct flock lock = { .l_type = F_RDLCK };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool alive;

	if (fd < 0)
		return errno != ENOENT;
	alive = fcntl(fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
	close(fd);
	return alive;
}

/* Others may open the file only once it is locked, so none can get in first. */
static int show_life(const char *dir)
{
	g_autofree char *path = g_build_filename(dir, ALIVE_FILE, NULL);
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0 && (fcntl(fd, F_OFD_SETLK, &lock) || fchmod(fd, 0644)))
		close_and_clear(&fd);
	return fd;
}

/*
 * Keeps recovery away from a directory that is made and not yet locked, and a new
 * run from starting while recovery is half done.
 */
static int lock_all(GError **error)
{
	g_autofree char *top = sysfs_path(JOURNAL_DIR);
	g_autofree char *path = g_build_filename(top, "journals.lock", NULL);
	u64 deadline_ns = loop_after(SECONDS(LOCK_TIMEOUT_S));
	int fd = -1;

	if (!g_mkdir_with_parents(top, 0755))
		fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0) {
		lab_fail(error, "cannot use the journal in %s: %s%s",
			 JOURNAL_DIR, g_strerror(errno),
			 errno == EACCES ? "; that takes root" : "");
		return -1;
	}
	while (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		if (loop_now_ns() > deadline_ns) {
			lab_fail(error, "another chaselab has held %s for %d s",
				 path, LOCK_TIMEOUT_S);
			close(fd);
			return -1;
		}
		g_usleep(LOCK_POLL_US);
	}
	return fd;
}

static struct journal *journal_new(const char *dir, int lock_fd,
				   journal_undo_fn *undo)
{
	struct journal *journal = g_new0(struct journal, 1);

	journal->dir = g_strdup(dir);
	journal->file = g_build_filename(dir, JOURNAL_FILE, NULL);
	journal->lock_fd = lock_fd;
	journal->undo = undo;
	return journal;
}

/* Root acts on what it says, so whatever the umask, no other may write to it. */
static bool save(const struct journal *journal, GError **error)
{
	mode_t mask = umask(022);
	bool saved = json_save(journal->file, journal->root, error);

	umask(mask);
	return saved;
}

static void start_empty(struct journal *journal)
{
	journal->root = json_object_new_object();
	journal->changes = json_add_array(journal->root, "changes");
}

struct journal *journal_open(journal_undo_fn *undo, GError **error)
{
	g_autofree char *dir = sysfs_path(JOURNAL_DIR "/" RUN_PREFIX "XXXXXX");
	struct journal *journal = NULL;
	int all = lock_all(error), fd;

	if (all < 0)
		return NULL;
	fd = g_mkdtemp_full(dir, 0755) ? show_life(dir) : -1;
	if (fd >= 0) {
		journal = journal_new(dir, fd, undo);
		start_empty(journal);
	} else {
		lab_fail(error, "cannot make %s: %s", dir, g_strerror(errno));
	}
	close(all);
	return journal;
}

unsigned int journal_length(const struct journal *journal)
{
	return json_count(journal->changes, "");
}

static bool strike(struct journal *journal, unsigned int index, GError **error)
{
	json_object_array_del_idx(journal->changes, index, 1);
	return save(journal, error);
}

bool journal_retract(struct journal *journal, GError **error)
{
	return strike(journal, journal_length(journal) - 1, error);
}

bool journal_add(struct journal *journal, const char *kind, const char *name,
		 const char *original, GError **error)
{
	json_object *entry = json_append_object(journal->changes);

	json_set_text(entry, "kind", kind);
	json_set_text(entry, "name", name);
	json_set_text(entry, "original", original);
	if (save(journal, error))
		return true;
	journal_retract(journal, NULL);
	return false;
}

/* The kernel does not reuse the inode numbers of sysfs and cgroups. */
static char *read_mark(const char *path)
{
	g_autofree char *real = sysfs_path(path);
	struct stat status;

	if (stat(real, &status) || !S_ISDIR(status.st_mode))
		return sysfs_read(path);
	return g_strdup_printf("%llu", (u64)status.st_ino);
}

bool journal_mark(struct journal *journal, const char *path, GError **error)
{
	json_object *entry =
		json_at(journal->changes, "", journal_length(journal) - 1);
	g_autofree char *mark = read_mark(path);

	json_set_text(entry, "path", path);
	json_set_text(entry, "mark", mark);
	return save(journal, error);
}

static bool undo_one(struct journal *journal, unsigned int index,
		     GError **error)
{
	json_object *entry = json_at(journal->changes, "", index);
	const char *mark = json_get_text(entry, "mark", NULL);
	const char *path = json_get_text(entry, "path", "");
	g_autofree char *now = mark ? read_mark(path) : NULL;
	const struct change change = {
		.kind = json_get_text(entry, "kind", ""),
		.name = json_get_text(entry, "name", ""),
		.original = json_get_text(entry, "original", ""),
		.marked = now,
	};

	if (now && strcmp(now, mark) != 0) {
		note("%s has been changed or replaced since chaselab set it, and is left as it is",
		     path);
		return strike(journal, index, error);
	}
	if (!journal->undo(&change, error))
		return false;
	if (journal->undone)
		g_ptr_array_add(journal->undone,
				g_strjoin(" ", change.kind, change.name, NULL));
	return strike(journal, index, error);
}

bool journal_rewind(struct journal *journal, unsigned int keep, GError **error)
{
	g_autoptr(GString) failures = g_string_new(NULL);
	unsigned int i;

	for (i = journal_length(journal); i > keep; i--) {
		g_autoptr(GError) cause = NULL;

		if (!undo_one(journal, i - 1, &cause))
			g_string_append_printf(failures, "%s; ",
					       cause->message);
	}
	if (!failures->len)
		return true;
	return lab_fail(
		error,
		"the host is not restored: %sfix that, and run 'chaselab restore'",
		failures->str);
}

void journal_close(struct journal *journal)
{
	/* A kill in the middle of a save leaves a temporary file in there. */
	if (journal->changes && !journal_length(journal))
		file_remove_tree(journal->dir);
	close_and_clear(&journal->lock_fd);
	json_object_put(journal->root);
	g_free(journal->file);
	g_free(journal->dir);
	g_free(journal);
}

static bool load(struct journal *journal, GError **error)
{
	json_object *changes;

	if (access(journal->file, F_OK) && errno == ENOENT) {
		start_empty(journal);
		return true;
	}
	journal->root = json_load(journal->file, error);
	if (!journal->root)
		return false;
	changes = json_get(journal->root, "changes");
	if (!json_object_is_type(changes, json_type_array))
		return lab_fail(error, "%s is not a journal", journal->file);
	journal->changes = changes;
	return true;
}

/* The directories of all runs, living or dead. */
static GPtrArray *list_runs(void)
{
	g_autofree char *top = sysfs_path(JOURNAL_DIR);
	g_auto(GStrv) names = sysfs_list(JOURNAL_DIR);
	GPtrArray *dirs = g_ptr_array_new_with_free_func(g_free);
	char **name;

	for (name = names; *name; name++)
		if (g_str_has_prefix(*name, RUN_PREFIX))
			g_ptr_array_add(dirs,
					g_build_filename(top, *name, NULL));
	return dirs;
}

bool journal_recover(journal_undo_fn *undo, GPtrArray *undone, GError **error)
{
	g_autoptr(GPtrArray) dirs = list_runs();
	bool ok = true;
	const char *dir;
	int all;

	if (!dirs->len)
		return true;
	all = lock_all(error);
	if (all < 0)
		return false;
	for_each_item(dir, dirs) {
		GError **first = ok ? error : NULL;
		struct journal *journal;

		/* Another recovery may have removed it while we waited. */
		if (is_alive(dir) || access(dir, F_OK))
			continue;
		journal = journal_new(dir, -1, undo);
		journal->undone = undone;
		if (!load(journal, first) || !journal_rewind(journal, 0, first))
			ok = false;
		journal_close(journal);
	}
	close(all);
	return ok;
}

unsigned int journal_count_dead(void)
{
	g_autoptr(GPtrArray) dirs = list_runs();
	unsigned int dead = 0;
	const char *dir;

	for_each_item(dir, dirs) {
		g_autofree char *file =
			g_build_filename(dir, JOURNAL_FILE, NULL);

		/* A directory with no journal yet may be about to be locked. */
		dead += !access(file, F_OK) && !is_alive(dir);
	}
	return dead;
}
