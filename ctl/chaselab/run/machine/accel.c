// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "run/image/board.h"
#include "run/machine/accel.h"
#include "run/machine/provider.h"
#include "run/machine/qemu.h"
#include "util/error.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/process.h"

#define TRIAL_TIMEOUT_S 20
#define TRIAL_MEMORY	(512UL << 20)

/* Other failures may come from a busy host. */
#define FAILURE_LIFETIME_S 3600

#define WORKS  "works"
#define BROKEN "KVM could not run a trial guest"

/* Returns WORKS or the reason, or NULL if the trial itself went wrong. */
static char *try_boot(const struct kernel *kernel, GError **error)
{
	g_autoptr(initramfs_t) image = board_new_guest(kernel, false, error);
	const struct machine_config config = { .kind = &qemu_machine,
					       .kernel = kernel,
					       .image = image,
					       .kvm = true,
					       .vcpus = 1,
					       .memory_bytes = TRIAL_MEMORY };
	u64 deadline_ns = loop_after(SECONDS(TRIAL_TIMEOUT_S));
	g_autoptr(GError) cause = NULL;
	g_autoptr(machine_t) machine = NULL;

	if (image && initramfs_finish(image, error))
		machine = machine_start(&config, error);
	if (!machine)
		return NULL;
	while (!machine->link.greeted &&
	       machine_step(machine, deadline_ns, &cause))
		;
	if (loop_interrupted(error))
		return NULL;
	if (machine->link.greeted)
		return g_strdup(WORKS);
	if (qemu_machine.fault(machine))
		return g_strdup(BROKEN);
	return g_strconcat("a trial boot failed: ", cause->message, NULL);
}

/* A verdict holds until a reboot, a reload of KVM, another QEMU or a rebuild. */
static char *circumstances(const struct kernel *kernel)
{
	g_autofree char *qemu = g_find_program_in_path(kernel->arch->qemu);
	g_autofree char *boot = process_boot_id();
	struct stat device = {}, program = {};

	stat("/dev/kvm", &device);
	if (qemu)
		stat(qemu, &program);
	return g_strdup_printf("%s %lld %lld %lld %lld.%ld\n", boot,
			       (long long)device.st_ctime,
			       (long long)program.st_mtime,
			       (long long)kernel->image_bytes,
			       (long long)kernel->image_time.tv_sec,
			       kernel->image_time.tv_nsec);
}

static bool is_certain(const char *verdict)
{
	return !strcmp(verdict, WORKS) || !strcmp(verdict, BROKEN);
}

static char *recall(const char *path, const char *key)
{
	g_autofree char *text = NULL;
	struct stat info;

	if (stat(path, &info) ||
	    !g_file_get_contents(path, &text, NULL, NULL) ||
	    !g_str_has_prefix(text, key))
		return NULL;
	if (!is_certain(text + strlen(key)) &&
	    time(NULL) - info.st_mtime > FAILURE_LIFETIME_S)
		return NULL;
	return g_strdup(text + strlen(key));
}

static char *find_verdict(const struct kernel *kernel)
{
	g_autofree char *dir = paths_cache("kvm");
	/* Build trees often share a release. */
	g_autofree char *name = g_compute_checksum_for_string(
		G_CHECKSUM_SHA1, kernel->image, -1);
	g_autofree char *path = g_build_filename(dir, name, NULL);
	g_autofree char *key = NULL;
	g_autofree char *text = NULL;
	g_autoptr(GError) error = NULL;
	char *verdict;

	if (!arch_is_native(kernel->arch))
		return g_strdup("the guest is of another architecture");
	if (access("/dev/kvm", R_OK | W_OK))
		return g_strconcat("/dev/kvm: ", g_strerror(errno), NULL);
	key = circumstances(kernel);
	verdict = recall(path, key);
	if (verdict)
		return verdict;
	verdict = try_boot(kernel, &error);
	if (!verdict)
		return g_strdup(error->message);
	text = g_strconcat(key, verdict, NULL);
	if (paths_make_dir(dir, NULL))
		g_file_set_contents(path, text, -1, NULL);
	return verdict;
}

bool accel_trial(const struct kernel *kernel, char **why_not)
{
	g_autofree char *verdict = find_verdict(kernel);

	if (!strcmp(verdict, WORKS))
		return true;
	*why_not = g_steal_pointer(&verdict);
	return false;
}

bool accel_choose(const struct kernel *kernel, bool *kvm, GError **error)
{
	const char *chosen = g_getenv("KCHASE_ACCEL");
	g_autofree char *why_not = NULL;
	static bool told;

	if (!qemu_check(kernel->arch, error))
		return false;
	if (!chosen || !*chosen)
		*kvm = accel_trial(kernel, &why_not);
	else if (!strcmp(chosen, "kvm") || !strcmp(chosen, "tcg"))
		*kvm = !strcmp(chosen, "kvm");
	else
		return lab_usage(error, "KCHASE_ACCEL is '%s', not kvm or tcg",
				 chosen);
	if (loop_interrupted(error))
		return false;
	if (!*kvm && !told) {
		note("guests are emulated, and their timings are not the hardware's (%s)",
		     why_not ? why_not : "KCHASE_ACCEL=tcg");
		told = true;
	}
	return true;
}
