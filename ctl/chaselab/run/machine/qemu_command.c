// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "agent/protocol.h"
#include "run/image/qemu_version.h"
#include "run/machine/provider.h"
#include "run/machine/qemu.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"
#include "util/process.h"
#include "util/text.h"

/* The default of 1 GiB for each guest is far more than their code needs. */
#define GUEST_TCG "tcg,thread=multi,tb-size=128"
#define HOST_TCG  "tcg,thread=multi"

/* As file_head() shows it. */
#define QCOW2_MAGIC "QFI?"

static const char *qemu_program(const struct machine_config *config)
{
	return config->qemu ?: config->kernel->arch->qemu;
}

bool qemu_given(const struct machine_config *config, const char *option)
{
	const char *const *word;

	for (word = config->qemu_args; word && *word; word++)
		if (!strcmp(*word + g_str_has_prefix(*word, "--"), option))
			return true;
	return false;
}

static void start_cpus_late(GString *line, const struct machine_config *config)
{
	if (config->append && strstr(config->append, "maxcpus="))
		return;
	g_string_append(line, " maxcpus=1 " AGENT_ONLINE_VARIABLE "=1");
	if (config->vcpus > 1)
		g_string_append(line, config->kernel->arch->late_cpus_append);
}

static void add_emulation_options(GString *line,
				  const struct machine_config *config)
{
	const struct kernel *kernel = config->kernel;

	if (kernel->arch->emulated_append)
		kernel->arch->emulated_append(line, kernel->hz,
					      qemu_major(qemu_program(config)));
	/*
	 * The kernel patches its code while it boots, and another emulated
	 * CPU may run a stale translation of it.
	 */
	start_cpus_late(line, config);
	g_string_append(line, " initcall_blacklist=" SELF_TESTS);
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
	else
		g_string_append(line, config->kernel->arch->kvm_append);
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
	if (!config->kvm_host)
		return config->kernel->arch->emulated_cpu;
	return config->kernel->arch->emulated_host_cpu(
		qemu_major(qemu_program(config)));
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

/* virtiofsd maps the guest's memory. */
static bool is_shared(const struct machine_config *config)
{
	return config->shares[0].dir || config->shared_memory;
}

static bool has_backend(const struct machine_config *config)
{
	return is_shared(config) || config->hugepage_bytes ||
	       CPU_COUNT(&config->host_nodes);
}

bool qemu_has_memory_file(const struct machine_config *config)
{
	return is_shared(config) && !config->hugepage_bytes &&
	       config->nodes <= 1 && !qemu_given(config, "-numa");
}

/* With as many of the host's nodes as of the guest's, each has its own. */
static void bind_node(GString *object, const struct machine_config *config,
		      unsigned int node)
{
	bool paired = (unsigned int)CPU_COUNT(&config->host_nodes) ==
		      config->nodes;
	unsigned int host, rank = 0;

	for (host = 0; host < CPU_SETSIZE; host++)
		if (CPU_ISSET(host, &config->host_nodes) &&
		    (rank++ == node || !paired))
			g_string_append_printf(object, ",host-nodes=%u", host);
	g_string_append(object, ",policy=bind");
}

static void add_backend(GPtrArray *argv, const struct machine_config *config,
			const char *id, u64 mib, unsigned int node)
{
	GString *object = g_string_new(NULL);
	bool shared = is_shared(config) && !config->memory_fd;

	/* QEMU's own memfd is not aligned, and so KVM could not map huge pages of it. */
	if (qemu_has_memory_file(config))
		g_string_printf(
			object,
			"memory-backend-file,mem-path=/proc/self/fd/%d%s",
			QEMU_FD_MEMORY, mib % 2 ? "" : ",align=2M");
	else
		g_string_printf(object, "memory-backend-%s",
				shared || config->hugepage_bytes ? "memfd" :
								   "ram");
	g_string_append_printf(object, ",id=%s,size=%lluM%s", id, mib,
			       shared ? ",share=on" : "");
	/* A page that a node's pool lacks would otherwise be a SIGBUS in the window. */
	if (config->hugepage_bytes)
		g_string_append_printf(
			object, ",hugetlb=on,prealloc=on,hugetlbsize=%llu",
			config->hugepage_bytes);
	if (CPU_COUNT(&config->host_nodes))
		bind_node(object, config, node);
	argv_add(argv, "-object");
	g_ptr_array_add(argv, g_string_free(object, FALSE));
}

static void add_nodes(GPtrArray *argv, const struct machine_config *config,
		      u64 mib)
{
	unsigned int node, each = config->vcpus / config->nodes;

	for (node = 0; node < config->nodes; node++) {
		g_autofree char *id = g_strdup_printf("ram%u", node);

		add_backend(argv, config, id, mib / config->nodes, node);
		argv_add(argv, "-numa");
		argv_add(argv, "node,nodeid=%u,memdev=%s,cpus=%u-%u", node, id,
			 node * each, (node + 1) * each - 1);
	}
}

static void add_machine(GPtrArray *argv, const struct machine_config *config)
{
	u64 mib = (config->memory_bytes - 1) / (1 << 20) + 1;
	const char *tcg = config->kvm_host ? HOST_TCG : GUEST_TCG;
	const struct arch *arch = config->kernel->arch;
	bool numa = config->nodes > 1;
	/* Nodes of the user's own bring their own memory. */
	bool backed = has_backend(config) && !numa &&
		      !qemu_given(config, "-numa");

	argv_add(argv, "-machine");
	argv_add(argv, "%s%s%s%s",
		 has_pci(config) ? arch->pci_machine : arch->machine,
		 config->kvm_host ? arch->host_machine : "",
		 config->kvm && !has_pci(config) ? arch->kvm_machine : "",
		 backed ? ",memory-backend=ram" : "");
	argv_extend(argv, ARGV("-accel", config->kvm ? "kvm" : tcg));
	if (config->kvm)
		argv_extend(argv, arch->kvm_args);
	if (config->vcpus > arch->narrow_vcpus)
		argv_extend(argv, arch->wide_args);
	add_cpu(argv, config);
	argv_add(argv, "-smp");
	if (numa)
		argv_add(argv, "%u,sockets=%u", config->vcpus, config->nodes);
	else
		argv_add(argv, "%u", config->vcpus);
	argv_add(argv, "-m");
	argv_add(argv, "%lluM", mib);
	if (numa)
		add_nodes(argv, config, mib);
	else if (backed)
		add_backend(argv, config, "ram", mib, 0);
}

static void add_nic(GPtrArray *argv, const struct machine_config *config,
		    int fd)
{
	const struct machine_nic *nic = &config->nic;

	argv_add(argv, "-netdev");
	/* Without MSI-X, as on virtio-mmio, QEMU would quietly serve it itself. */
	argv_add(argv, "%s,id=net,fd=%d%s", nic->vhost ? "tap" : "socket", fd,
		 nic->vhost ? ",vhost=on,vhostforce=on" : "");
	argv_add(argv, "-device");
	argv_add(argv, "virtio-net-%s,netdev=net,mac=52:54:00:00:%02x:%02x",
		 has_pci(config) ? "pci,romfile=" : "device", nic->number >> 8,
		 nic->number & 0xff);
}

/* With an error, QEMU would by default pause the guest. */
static void add_disk(GPtrArray *argv, const char *bus, const char *id,
		     const char *image)
{
	g_autofree char *head = image ? file_head(image) : NULL;
	g_autoptr(GString) path = g_string_new(image);

	text_replace(path, ",", ",,");
	if (!image)
		g_string_printf(path, "/proc/self/fd/%d", QEMU_FD_DISK);
	argv_add(argv, "-drive");
	argv_add(
		argv,
		"if=none,id=%s,werror=report,rerror=report,format=%s%s,file=%s",
		id,
		head && g_str_has_prefix(head, QCOW2_MAGIC) ? "qcow2" : "raw",
		image ? ",snapshot=on" : "", path->str);
	argv_add(argv, "-device");
	argv_add(argv, "virtio-blk-%s,drive=%s", bus, id);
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
		argv_extend(argv, ARGV("-qmp", "chardev:qmp"));
		argv_extend(argv, config->incoming ?
					  ARGV("-incoming", "defer") :
					  ARGV("-S"));
	}
	for (i = 0; config->shares[i].dir; i++) {
		const char *tag = config->shares[i].tag;

		add_socket(argv, tag, QEMU_FD_SHARES + i);
		argv_add(argv, "-device");
		argv_add(argv, "vhost-user-fs-%s,chardev=%s,tag=%s", bus, tag,
			 tag);
	}
	if (config->root_image)
		add_disk(argv, bus, "rootdisk", config->root_image);
	if (config->disk_image || config->disk_bytes)
		add_disk(argv, bus, "disk", config->disk_image);
	if (config->nic.fd)
		add_nic(argv, config, QEMU_FD_SHARES + i);
	if (config->balloon) {
		argv_add(argv, "-device");
		argv_add(argv, "virtio-balloon-%s", bus);
	}
}

/* As libvirt's, but that it leaves QEMU free to start helpers and to set affinities. */
static void add_sandbox(GPtrArray *argv, const struct machine_config *config)
{
	if (!qemu_given(config, "-sandbox") &&
	    qemu_has_sandbox(qemu_program(config)))
		argv_extend(argv, ARGV("-sandbox", "on,obsolete=deny"));
}

GPtrArray *qemu_command(const struct machine_config *config)
{
	GPtrArray *argv = argv_new();

	argv_extend(argv,
		    ARGV(qemu_program(config), "-nodefaults", "-no-user-config",
			 "-display", "none", "-no-reboot", "-name",
			 "kchase,debug-threads=on"));
	add_sandbox(argv, config);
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

	return path || lab_fail(error, "%s is not installed: install %s",
				arch->qemu, arch->qemu_package);
}
