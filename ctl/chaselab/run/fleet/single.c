// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/fleet/single.h"
#include "run/image/board.h"
#include "run/machine/accel.h"
#include "run/machine/qemu.h"
#include "run/machine/relay.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

static bool fill_image(struct initramfs *image, const struct single *single,
		       const struct kernel *kernel, const char *program,
		       GError **error)
{
	g_autoptr(GPtrArray) names = argv_new();
	const char *const *item;

	if (!initramfs_add_kchase(image, kernel, error))
		return false;
	if (single->config.shares[0].dir &&
	    !initramfs_add_share(image, kernel, error))
		return false;
	for (item = single->copies; item && *item; item++)
		if (!initramfs_add_copy(image, *item, NULL, error))
			return false;
	for (item = single->programs; item && *item; item++) {
		if (!initramfs_add_program(image, *item, error))
			return false;
		g_ptr_array_add(names, g_path_get_basename(*item));
	}
	return initramfs_add_command(image, program, NULL, error) &&
	       initramfs_add_shell(image, STRV(names), error) &&
	       initramfs_finish(image, error);
}

static bool write_file(const char *path, const char *text, GError **error)
{
	FILE *file = fopen(path, "we");

	if (file)
		fputs(text, file);
	if (!file || fclose(file))
		return lab_fail(error, "cannot write %s: %s", path,
				g_strerror(errno));
	return true;
}

/* What insmod says under module.sig_enforce, and under lockdown. */
static bool is_about_signature(const char *message)
{
	return strstr(message, "Key was rejected") ||
	       strstr(message, "Operation not permitted");
}

static bool prepare(struct machine *machine, const struct single *single,
		    u64 deadline_ns, GError **error)
{
	g_autofree char *pid =
		g_strdup_printf("%d\n", machine_process(machine)->pid);

	if (single->config.shares[0].dir &&
	    !machine_run(machine, GUEST_MOUNT_SHARE, -1, deadline_ns, error))
		return false;
	if (single->load &&
	    !machine_run(machine, GUEST_LOAD_MODULE, -1, deadline_ns, error)) {
		if (error && is_about_signature((*error)->message))
			g_prefix_error(
				error,
				"the guest's kernel loads only signed modules (see Secure Boot in Documentation/install.md): ");
		return false;
	}
	return !single->pidfile || write_file(single->pidfile, pid, error);
}

static int boot_and_run(const struct single *single,
			const struct machine_config *config,
			const char *const *command, GError **error)
{
	u64 deadline_ns = loop_after(single->timeout_ns);
	g_autoptr(machine_t) machine = machine_boot(config, deadline_ns, error);
	const struct console *console;
	int status = -1;

	if (!machine)
		return -1;
	console = machine_console(machine);
	if (prepare(machine, single, deadline_ns, error))
		status = relay_run(machine, command, deadline_ns, error);
	machine_shut_down(machine);
	if (console->trouble)
		fprintf(stderr, "chaselab: the guest's kernel reported:\n%s",
			console->trouble_log->str);
	else if (status < 0)
		machine_explain(machine, error);
	if (status >= 0 && single->strict && console->trouble) {
		lab_fail(error, "the guest's kernel was in trouble: %s",
			 console->trouble);
		return -1;
	}
	return status;
}

/* There, ./init and ./dev/bench would be the guest's own. */
static GPtrArray *guest_command(const char *const *command)
{
	GPtrArray *argv = argv_new();
	g_autofree char *path = g_canonicalize_filename(*command, NULL);

	if (strchr(*command, '/') && initramfs_is_reserved(*command)) {
		argv_add(argv, "%s", path);
		command++;
	}
	argv_extend(argv, command);
	return argv;
}

int single_run(const struct single *single, const char *const *command,
	       GError **error)
{
	g_autoptr(kernel_t) kernel = kernel_find(single->kernel, error);
	g_autoptr(GPtrArray) argv = guest_command(command);
	struct machine_config config = single->config;
	g_autoptr(initramfs_t) image = NULL;

	if (!kernel || !accel_choose(kernel, &config.kvm, error))
		return -1;
	config.kind = &qemu_machine;
	config.kernel = kernel;
	kernel->pci |=
		config.vcpus > kernel->arch->narrow_vcpus ||
		(config.qemu_args && g_strv_contains(config.qemu_args, "q35"));
	if (single->dry_run) {
		g_autofree char *line = machine_command_line(&config);

		puts(line);
		return 0;
	}
	image = board_new_guest(kernel, error);
	if (!image || !fill_image(image, single, kernel, argv->pdata[0], error))
		return -1;
	config.image = image;
	if (config.console_path && !write_file(config.console_path, "", error))
		return -1;
	if (config.kvm)
		note("running %s on KVM", kernel->release);
	return boot_and_run(single, &config, STRV(argv), error);
}
