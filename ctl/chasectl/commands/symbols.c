// SPDX-License-Identifier: GPL-2.0-or-later
/* Saves what the host's perf kvm needs to name this guest's code. */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "chasectl/command.h"

#define MODULES_DIR "/sys/module/"

/* Returns all of a /proc file, for free(); or NULL. */
static char *read_proc(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;

	/* These files hold no NUL, so this reads to the end. */
	if (!file || getdelim(&text, &room, '\0', file) < 0) {
		free(text);
		text = file && !ferror(file) ? strdup("") : NULL;
	}
	if (!text)
		warn("cannot read %s", path);
	if (file)
		fclose(file);
	return text;
}

/* Per-CPU symbols really are at 0, so this looks for any address that is not. */
static bool has_addresses(const char *kallsyms)
{
	const char *line;

	for (line = kallsyms; line; line = strchr(line + 1, '\n'))
		if (strtoull(line, NULL, 16))
			return true;
	return false;
}

/*
 * An arm64 module calls the kernel through stubs that have no symbols. Their
 * samples would go to the function before them, which is the module's exit.
 */
static void add_plts(FILE *kallsyms)
{
	glob_t plts;
	size_t i;

	if (glob(MODULES_DIR "*/sections/.plt", 0, NULL, &plts))
		return;
	for (i = 0; i < plts.gl_pathc; i++) {
		const char *module = plts.gl_pathv[i] + strlen(MODULES_DIR);
		char *address = read_proc(plts.gl_pathv[i]);

		if (address)
			fprintf(kallsyms, "%llx t .plt\t[%.*s]\n",
				strtoull(address, NULL, 16),
				(int)strcspn(module, "/"), module);
		free(address);
	}
	globfree(&plts);
}

/* The addresses defeat KASLR, so only the owner may read them. */
static bool save(const char *dir, const char *name, const char *text,
		 void (*append)(FILE *file))
{
	char path[PATH_MAX], temporary[PATH_MAX + 8];
	FILE *file = NULL;
	bool ok;
	int fd;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd >= 0)
		file = fdopen(fd, "w");
	ok = file && fputs(text, file) >= 0;
	if (ok && append)
		append(file);
	ok = file && !fclose(file) && ok && !rename(temporary, path);
	if (!ok) {
		warn("cannot write %s", path);
		if (fd >= 0)
			unlink(temporary);
	}
	return ok;
}

/* perf's default event is precise, and Intel's PEBS samples no guest. */
static void print_host_commands(void)
{
	static const char prefix[] =
		"perf kvm --guest --guestkallsyms=kallsyms --guestmodules=modules";

	printf("# Copy the directory to the host, and run these in it as root. PID is this\n"
	       "# guest's QEMU. The addresses hold until this guest reboots or reloads a\n"
	       "# module. If the host has no PMU, put cpu-clock for cycles, and beware: a\n"
	       "# timer's samples may lean to where interrupts are taken. For the last one,\n"
	       "# 'chaselab top --qemu-pid PID --symbols DIR' will do.\n"
	       "%s record -e cycles -p PID -o guest.data -- sleep 10\n"
	       "%s report -i guest.data --stdio\n"
	       "%s top -e cycles -p PID\n",
	       prefix, prefix, prefix);
}

static bool save_both(const char *dir, const char *kallsyms,
		      const char *modules)
{
	if (!has_addresses(kallsyms)) {
		warnx("the kernel hides its addresses from this process, and perf can do nothing with zeroes.\n"
		      "Run chasectl as root, after 'sysctl kernel.kptr_restrict=1' if that is 2.");
		return false;
	}
	if (mkdir(dir, 0777) && errno != EEXIST) {
		warn("cannot create %s", dir);
		return false;
	}
	if (!save(dir, "kallsyms", kallsyms, add_plts) ||
	    !save(dir, "modules", modules, NULL))
		return false;
	if (!strstr(kallsyms, "[kchase]"))
		warnx("warning: kchase is not loaded, so its code will have no names: load it, and save the symbols again");
	print_host_commands();
	return true;
}

static int symbols(struct invocation *call)
{
	char *kallsyms, *modules;
	bool ok;

	if (call->argc != 1 || call->argv[0][0] == '-' || !call->argv[0][0])
		return command_misused(
			call, "symbols takes one directory to write to");
	kallsyms = read_proc("/proc/kallsyms");
	modules = kallsyms ? read_proc("/proc/modules") : NULL;
	ok = modules && save_both(call->argv[0], kallsyms, modules);
	free(modules);
	free(kallsyms);
	return ok ? STATUS_OK : STATUS_FAILED;
}

const struct command symbols_command = {
	.name = "symbols",
	.run = symbols,
	.flags = TAKES_OPERANDS,
	.operands = "DIR",
	.summary = "save what the host's perf kvm needs of this guest",
	.details =
		"It writes DIR/kallsyms and DIR/modules, and prints the commands for the host.\n",
	.example = "symbols /tmp/guest-symbols",
};
