// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns a bare initramfs into a system that ordinary programs can run on. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/agent.h"

/* A kernel may lack any of these, and only the port is needed to say so. */
static const struct {
	const char *type;
	const char *point;
} file_systems[] = {
	{ "proc", "/proc" },
	{ "sysfs", "/sys" },
	{ "devtmpfs", "/dev" },
	{ "devpts", "/dev/pts" },
	{ "tmpfs", "/dev/shm" },
	{ "debugfs", "/sys/kernel/debug" },
	{ "tracefs", "/sys/kernel/tracing" },
};

static const struct {
	const char *target;
	const char *link;
} links[] = {
	{ "/proc/self/fd", "/dev/fd" },	 { "fd/0", "/dev/stdin" },
	{ "fd/1", "/dev/stdout" },	 { "fd/2", "/dev/stderr" },
	{ "/proc/mounts", "/etc/mtab" },
};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

void system_quit(void)
{
	/* QEMU exits on a reset, which needs no ACPI and no driver. */
	reboot(RB_AUTOBOOT);
	_exit(1);
}

void die(const char *what)
{
	fprintf(stderr, "agent: %s: %s\n", what, strerror(errno));
	/* The console needs time to send it. */
	sleep(1);
	system_quit();
}

static void mount_file_systems(void)
{
	size_t i;

	for (i = 0; i < COUNT(file_systems); i++) {
		mkdir(file_systems[i].point, 0755);
		if (mount(file_systems[i].type, file_systems[i].point,
			  file_systems[i].type, 0, NULL))
			perror(file_systems[i].point);
	}
	for (i = 0; i < COUNT(links); i++)
		if (symlink(links[i].target, links[i].link) && errno != EEXIST)
			perror(links[i].link);

	/* The root is in memory too, and a mount would hide packed files. */
	mkdir("/tmp", 0);
	chmod("/tmp", 01777);
	chmod("/", 0755);
	mkdir("/run", 0755);
	mkdir("/root", 0700);
}

static void install_applets(void)
{
	pid_t pid = fork();

	if (!pid) {
		execl("/bin/busybox", "/bin/busybox", "--install", "-s", "/bin",
		      NULL);
		perror("/bin/busybox");
		_exit(1);
	}
	waitpid(pid, NULL, 0);
}

/* For benchmarks whose client and server are both in the guest. */
static void start_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return;
	ioctl(fd, SIOCSIFFLAGS, &request);
	close(fd);
}

static void load_modules(void)
{
	FILE *list = fopen(AGENT_MODULE_LIST, "re");
	char path[512];

	if (!list)
		return;
	while (fgets(path, sizeof(path), list)) {
		int fd;

		path[strcspn(path, "\n")] = '\0';
		fd = open(path, O_RDONLY | O_CLOEXEC);
		if (fd < 0 ||
		    (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST))
			die(path);
		close(fd);
	}
	fclose(list);
}

static void start_cpus(void)
{
	glob_t found;
	size_t i;

	if (glob("/sys/devices/system/cpu/cpu[0-9]*/online", 0, NULL, &found))
		return;
	for (i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_WRONLY | O_CLOEXEC);

		if (fd < 0 || write(fd, "1", 1) < 0)
			die(found.gl_pathv[i]);
		close(fd);
	}
	globfree(&found);
}

void system_prepare(void)
{
	umask(022);
	mount_file_systems();
	install_applets();
	start_loopback();
	load_modules();
	if (getenv(AGENT_KEEPER_VARIABLE))
		keeper_start();
	if (getenv(AGENT_ONLINE_VARIABLE))
		start_cpus();
	unsetenv(AGENT_ONLINE_VARIABLE);
	setenv("PATH", AGENT_PATH, 1);
	setenv("HOME", "/root", 1);
}
