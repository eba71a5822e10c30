// SPDX-License-Identifier: GPL-2.0-or-later
#include <elf.h>
#include <string.h>

#include "agent/protocol.h"
#include "machine/provider.h"
#include "machine/qemu.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

/* The default of 1 GiB for each guest is far more than their code needs. */
#define GUEST_TCG "tcg,thread=multi,tb-size=128"
#define HOST_TCG  "tcg,thread=multi"

/*
 * QEMU emulates AMD's SVM, with nested paging, and not Intel's VMX. Its XSAVE
 * makes a nested guest's kernel warn, and a fifth level slows every page walk.
 * AVX cannot work without XSAVE, and Linux 7.2 uses it if it is offered.
 */
#define HOST_CPU              \
	ARCH_X86_EMULATED_CPU \
	",vendor=AuthenticAMD,la57=off,xsave=off,avx=off,avx2=off"

#define VERSION_TIMEOUT_S 120

/* X86_FEATURE_CX16. Older kernels take only the number. */
#define KERNEL_CX16 "141"

/*
 * Before 8.0, QEMU's CMPXCHG16B can leave an earlier instruction's operand in
 * EFLAGS. If an interrupt comes next, its return sets TF, NT or the like, and
 * the kernel dies in the slab allocator.
 */
static bool cmpxchg16b_is_broken(const struct arch *arch)
{
	const char *version;

	if (arch->elf_machine != EM_X86_64)
		return false;
	version = qemu_version(arch->qemu);
	return !version || g_ascii_strtoull(version, NULL, 10) < 8;
}

static void start_cpus_late(GString *line, const struct machine_config *config)
{
	if (!config->append || !strstr(config->append, "maxcpus="))
		g_string_append(line, " maxcpus=1 " AGENT_ONLINE_VARIABLE "=1");
}

static void add_emulation_options(GString *line,
				  const struct machine_config *config)
{
	const struct kernel *kernel = config->kernel;
	unsigned int khz =
		kernel->arch->elf_machine == EM_X86_64 ? arch_tsc_khz() : 0;

	/*
	 * On a busy host the kernel's calibration of its timers fails, and it
	 * hangs or falls back to a 4 ms clock. The guest's TSC is the host's.
	 */
	if (khz)
		g_string_append_printf(
			line, " tsc_early_khz=%u tsc=reliable no_timer_check",
			khz);
	/* Each further CPU would spend seconds on a calibration of its own. */
	if (khz && kernel->hz)
		g_string_append_printf(line, " lpj=%llu",
				       khz * 1000ULL / kernel->hz);
	/*
	 * The kernel patches its code while it boots, and another emulated
	 * CPU may run a stale translation of it.
	 */
	start_cpus_late(line, config);
	/* Not -cpu cx16=off, which would stop programs built for x86-64-v2. */
	if (cmpxchg16b_is_broken(kernel->arch))
		g_string_append(line, " clearcpuid=" KERNEL_CX16);
	if (config->kvm_host)
		g_string_append(line, " " AGENT_KEEPER_VARIABLE "=1");
}

static char *kernel_command_line(const struct machine_config *config)
{
	GString *line = g_string_new(config->kernel->arch->append);

	/* Warnings and worse: every byte on the console costs several exits. */
	g_string_append(line,
			" panic=-1 oops=panic loglevel=5 cryptomgr.notests");
	if (!config->kvm)
		add_emulation_options(line, config);
	else if (config->kernel->arch->elf_machine == EM_X86_64)
		g_string_append(line, " no_timer_check");
	if (config->slow_host) {
		g_string_append(line, " " QUICK_BOOT_OPTIONS);
		/* vCPUs that share a CPU would spin through much of the boot. */
		start_cpus_late(line, config);
	}
	if (config->append)
		g_string_append_printf(line, " %s", config->append);
	return g_string_free(line, FALSE);
}

static const char *cpu_model(const struct machine_config *config)
{
	if (config->cpu)
		return config->cpu;
	if (config->kvm)
		return "host";
	return config->kvm_host ? HOST_CPU : config->kernel->arch->emulated_cpu;
}

/* The user's own options for the model come last, and win. */
static void add_cpu(GPtrArray *argv, const struct machine_config *config)
{
	const char *cpu = cpu_model(config);
	g_autofree char *name = g_strndup(cpu, strcspn(cpu, ","));
	bool real = config->kvm && g_strv_contains(ARGV("host", "max"), name);

	argv_add(argv, "-cpu");
	argv_add(argv, "%s%s%s", name,
		 real ? config->kernel->arch->host_cpu : "",
		 cpu + strlen(name));
}

static bool has_pci(const struct machine_config *config)
{
	return config->kvm_host || config->kernel->pci;
}

static void add_machine(GPtrArray *argv, const struct machine_config *config)
{
	unsigned long long mib = (config->memory_bytes - 1) / (1 << 20) + 1;
	const char *tcg = config->kvm_host ? HOST_TCG : GUEST_TCG;
	const struct arch *arch = config->kernel->arch;
	bool shared = config->shares[0].dir;

	argv_add(argv, "-machine");
	argv_add(argv, "%s%s",
		 has_pci(config) ? arch->pci_machine : arch->machine,
		 shared ? ",memory-backend=ram" : "");
	argv_extend(argv, ARGV("-accel", config->kvm ? "kvm" : tcg));
	add_cpu(argv, config);
	argv_add(argv, "-smp");
	argv_add(argv, "%u", config->vcpus);
	argv_add(argv, "-m");
	argv_add(argv, "%lluM", mib);
	/* virtiofsd maps the guest's memory. */
	if (shared) {
		argv_add(argv, "-object");
		argv_add(argv,
			 "memory-backend-memfd,id=ram,size=%lluM,share=on",
			 mib);
	}
}

static void add_socket(GPtrArray *argv, const char *id, int fd)
{
	argv_add(argv, "-chardev");
	argv_add(argv, "socket,id=%s,fd=%d", id, fd);
}

static void add_devices(GPtrArray *argv, const struct machine_config *config)
{
	const char *bus = has_pci(config) ? "pci" : "device";
	int i;

	/* The default is the legacy interface, which virtiofsd refuses. */
	if (!has_pci(config))
		argv_extend(argv,
			    ARGV("-global", "virtio-mmio.force-legacy=off"));
	argv_add(argv, "-chardev");
	argv_add(argv, "file,id=console,path=/proc/self/fd/%d",
		 QEMU_FD_CONSOLE);
	argv_extend(argv, ARGV("-serial", "chardev:console"));
	add_socket(argv, "port", QEMU_FD_PORT);
	argv_add(argv, "-device");
	/* The guest's driver sets up queues for every port that there may be. */
	argv_add(argv, "virtio-serial-%s,max_ports=2", bus);
	argv_add(argv, "-device");
	argv_add(argv, "virtserialport,chardev=port,name=" AGENT_PORT_NAME);
	if (config->paused) {
		add_socket(argv, "qmp", QEMU_FD_QMP);
		argv_extend(argv, ARGV("-qmp", "chardev:qmp", "-S"));
	}
	for (i = 0; config->shares[i].dir; i++) {
		const char *tag = config->shares[i].tag;

		add_socket(argv, tag, QEMU_FD_SHARES + i);
		argv_add(argv, "-device");
		argv_add(argv, "vhost-user-fs-%s,chardev=%s,tag=%s", bus, tag,
			 tag);
	}
}

GPtrArray *qemu_command(const struct machine_config *config)
{
	GPtrArray *argv = argv_new();

	argv_extend(argv,
		    ARGV(config->kernel->arch->qemu, "-nodefaults",
			 "-no-user-config", "-display", "none", "-no-reboot",
			 "-name", "kchase,debug-threads=on"));
	add_machine(argv, config);
	add_devices(argv, config);
	argv_extend(argv, ARGV("-kernel", config->kernel->image, "-initrd"));
	argv_add(argv, "/proc/self/fd/%d", QEMU_FD_INITRD);
	argv_add(argv, "-append");
	g_ptr_array_add(argv, kernel_command_line(config));
	argv_extend(argv, config->qemu_args);
	return argv;
}

bool qemu_check(const struct arch *arch, GError **error)
{
	g_autofree char *path = g_find_program_in_path(arch->qemu);

	return path ||
	       lab_fail(error, "%s is not installed: install qemu-system-%s",
			arch->qemu,
			arch->elf_machine == EM_X86_64 ? "x86" : "arm");
}

const char *qemu_version(const char *program)
{
	static GData *known;
	g_autofree char *text = NULL;
	char *version = g_datalist_get_data(&known, program);

	if (version)
		return version;
	text = process_run(ARGV(program, "--version"), NULL, VERSION_TIMEOUT_S,
			   NULL);
	version = text_first_match(text, "version (\\S+)");
	g_datalist_set_data(&known, program, version);
	return version;
}
