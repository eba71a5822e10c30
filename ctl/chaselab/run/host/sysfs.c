// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <unistd.h>

#include "run/host/sysfs.h"
#include "util/error.h"
#include "util/file.h"
#include "util/process.h"

/* swapoff has to read back all that is swapped out. */
#define RUN_DEADLINE_S 600

char *sysfs_path(const char *path)
{
	const char *root = g_getenv("CHASELAB_HOST_ROOT");

	return g_strconcat(root ? root : "", path, NULL);
}

bool sysfs_exists(const char *path)
{
	g_autofree char *real = sysfs_path(path);

	return !access(real, F_OK);
}

bool sysfs_check_writable(const char *path, GError **error)
{
	g_autofree char *real = sysfs_path(path);

	if (!access(real, W_OK))
		return true;
	if (errno == EACCES)
		return lab_fail(error,
				"only root may change %s; use sudo or --nested",
				path);
	return lab_fail(error, "cannot change %s: %s", path, g_strerror(errno));
}

char *sysfs_read(const char *path)
{
	g_autofree char *real = sysfs_path(path);
	g_autofree char *text = file_text(real, NULL);
	const char *first, *last;

	if (!text)
		return NULL;
	g_strstrip(text);
	first = strpbrk(text,
			g_str_has_suffix(path, "/sched/preempt") ? "(" : "[");
	last = first ? strpbrk(first, "])") : NULL;
	if (last && !strchr(text, '\n'))
		return g_strndup(first + 1, last - first - 1);
	return g_steal_pointer(&text);
}

bool sysfs_write(const char *path, const char *value, GError **error)
{
	g_autofree char *real = sysfs_path(path);
	/* The kernel ignores a write of no bytes. */
	const char *text = *value ? value : "\n";
	int fd = open(real, O_WRONLY | O_TRUNC | O_CLOEXEC);
	int cause = fd < 0 ? errno : 0;

	if (fd >= 0) {
		if (write(fd, text, strlen(text)) < 0)
			cause = errno;
		close(fd);
	}
	if (!cause)
		return true;
	lab_fail(error, "cannot write '%s' to %s: %s", value, path,
		 g_strerror(cause));
	errno = cause;
	return false;
}

char **sysfs_list(const char *path)
{
	g_autofree char *real = sysfs_path(path);

	return file_list(real);
}

/* PATH often lacks sbin under sudo and cron, and is not root's to trust. */
static char *find_program(const char *name)
{
	static const char *const dirs[] = { "/usr/sbin", "/sbin", "/usr/bin",
					    "/bin" };
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(dirs); i++) {
		g_autofree char *path = g_build_filename(dirs[i], name, NULL);

		if (sysfs_exists(path))
			return sysfs_path(path);
	}
	return NULL;
}

char *sysfs_output(const char *const *argv, GError **error)
{
	/* Ctrl-C must not cut a restore short. */
	const struct process_options options = { .despite_signals = true };
	g_auto(GStrv) words = g_strdupv((char **)argv);
	g_autofree char *line = g_strjoinv(" ", words);
	g_autoptr(GError) cause = NULL;
	char *program = find_program(argv[0]), *output;

	if (!program)
		return lab_null(error, "%s is not installed", argv[0]);
	g_free(words[0]);
	words[0] = program;
	output = process_run((const char *const *)words, &options,
			     RUN_DEADLINE_S, &cause);
	if (!output)
		lab_fail(error, "'%s': %s", line,
			 g_strdelimit(cause->message, "\n", ' '));
	return output;
}

bool sysfs_run(const char *const *argv, GError **error)
{
	g_autofree char *output = sysfs_output(argv, error);

	return output;
}
