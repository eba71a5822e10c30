// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Busybox gives guests their shell and tools. Debian's is built to run its own
 * applet in place of any program of that name, whatever PATH says. So once such
 * a program is packed and wanted by name, the applets that start programs give
 * way to the host's. Only then, as the host's time reports in another format.
 */
#include <string.h>

#include "run/image/programs.h"
#include "util/error.h"
#include "util/paths.h"
#include "util/process.h"

#define LAUNCHERS                                                            \
	ARGV("chroot", "chrt", "cttyhack", "env", "find", "flock", "ionice", \
	     "linux32", "linux64", "nice", "nohup", "nsenter", "setarch",    \
	     "setpriv", "setsid", "taskset", "time", "timeout", "unshare",   \
	     "xargs")

/* For one that the host lacks, often time: the applet gets the program's path. */
static const char stand_in[] =
	"#!" GUEST_BUSYBOX " sh\n"
	"seen=\n"
	"for word; do\n"
	"	shift\n"
	"	if [ -z \"$seen\" ] && [ -f \"" PROGRAM_DIR "/$word\" ]; then\n"
	"		word=" PROGRAM_DIR "/$word\n"
	"	fi\n"
	"	[ -f \"/bin/$word\" ] || [ -f \"$word\" -a -x \"$word\" ] && seen=1\n"
	"	set -- \"$@\" \"$word\"\n"
	"done\n"
	"exec " GUEST_BUSYBOX " \"${0##*/}\" \"$@\"\n";

char *busybox_find(GError **error)
{
	const char *chosen = g_getenv("KCHASE_BUSYBOX");
	char *path = g_find_program_in_path(chosen ? chosen : "busybox");

	if (!path)
		lab_fail(error, "guests need busybox: install busybox-static");
	return path;
}

/* With binfmt_misc, another architecture's would run here too. */
static char *list_applets(void)
{
	g_autofree char *busybox = busybox_find(NULL);
	const struct arch *arch = arch_native();
	struct elf_program elf;

	if (!busybox || !arch || !elf_read(busybox, &elf, NULL) ||
	    elf.machine != arch->elf_machine)
		return NULL;
	return process_run(ARGV(busybox, "--list"), NULL, LIST_TIMEOUT_S, NULL);
}

const char *const *busybox_applets(void)
{
	static GStrv applets;

	if (!applets) {
		g_autofree char *list = list_applets();

		applets = g_strsplit(list ? g_strchomp(list) : "", "\n", -1);
	}
	return (const char *const *)applets;
}

bool initramfs_is_applet(const char *name)
{
	if (g_str_has_prefix(name, "/bin/"))
		name += strlen("/bin/");
	return !*busybox_applets() || g_strv_contains(busybox_applets(), name);
}

static bool hides_an_applet(const struct initramfs *image,
			    const char *const *names)
{
	const char *const *name;

	for (name = busybox_applets(); *name; name++) {
		g_autofree char *first =
			g_build_filename(PROGRAM_DIR, *name, NULL);
		g_autofree char *second = g_build_filename("/bin", *name, NULL);

		if (!g_strv_contains(names, *name))
			continue;
		/* Most scripts bring sh or env, and only for their #! line. */
		if (initramfs_has(image, first) ||
		    (initramfs_has(image, second) &&
		     !g_strv_contains(ARGV("busybox", "sh", "env"), *name)))
			return true;
	}
	return false;
}

/* Not from PATH, where a wrapper that needs more files may come first. */
static char *find_system_program(const char *name)
{
	const char *const *dir;

	for (dir = SYSTEM_DIRS; *dir; dir++)
		if (paths_has(*dir, name))
			return g_build_filename(*dir, name, NULL);
	return NULL;
}

static bool replace_launcher(struct initramfs *image, const char *name,
			     GError **error)
{
	g_autofree char *on_path = g_build_filename(PROGRAM_DIR, name, NULL);
	g_autofree char *path = find_system_program(name);

	if (path)
		return initramfs_add_program(image, path, error);
	return initramfs_add_data(image, on_path, stand_in, strlen(stand_in),
				  0755, error);
}

static bool add_shell(struct initramfs *image, const char *shell,
		      GError **error)
{
	return initramfs_add_link(image, GUEST_SHELL, shell, error) &&
	       initramfs_add_link(image, PROGRAM_DIR "/sh", shell, error) &&
	       initramfs_add_link(image, PROGRAM_DIR "/ash", shell, error);
}

bool initramfs_add_shell(struct initramfs *image, const char *const *names,
			 GError **error)
{
	/* Lines are written for busybox's sh, and dash misreads some: "&>". */
	g_autofree char *shell = find_system_program("bash") ?:
					 g_strdup("/bin/sh");
	const char *const *name;

	/* Commands may have it by this path. */
	if (!initramfs_add_link(image, PROGRAM_DIR "/chasectl", GUEST_CHASECTL,
				error))
		return false;
	if (!hides_an_applet(image, names))
		return add_shell(image, GUEST_BUSYBOX, error);
	for (name = LAUNCHERS; *name; name++)
		if (initramfs_is_applet(*name) &&
		    !replace_launcher(image, *name, error))
			return false;
	return add_shell(image, shell, error) &&
	       initramfs_add_program(image, shell, error) &&
	       initramfs_add_program(image, "/bin/sh", error);
}
