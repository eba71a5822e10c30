// SPDX-License-Identifier: GPL-2.0-or-later
#include <elf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "image/arch.h"
#include "util/loop.h"

/* RHEL's name for its one QEMU, which is built without microvm. */
#define QEMU_KVM "qemu-kvm"

static struct arch arches[] = {
	{
		.name = "x86_64",
		.config = "\nCONFIG_X86_64=y\n",
		.kbuild = "x86",
		.cross_compile = "x86_64-linux-gnu-",
		.image = "arch/x86/boot/bzImage",
		.qemu = "qemu-system-x86_64",
		/* Without a clock chip the kernel waits for one. */
		.machine = "microvm,rtc=on",
		.pci_machine = "q35",
		/* As q35 has by default. The kernel has only one I/O APIC. */
		.kvm_machine = ",kernel-irqchip=on,ioapic2=off",
		/* Or QEMU makes up a last-level cache of 16 MiB. */
		.host_cpu = ",host-cache-info=on",
		.emulated_cpu = ARCH_X86_EMULATED_CPU,
		.append = "console=ttyS0 reboot=t",
		.elf_machine = EM_X86_64,
	},
	{
		.name = "aarch64",
		.config = "\nCONFIG_ARM64=y\n",
		.kbuild = "arm64",
		.cross_compile = "aarch64-linux-gnu-",
		.image = "arch/arm64/boot/Image",
		.qemu = "qemu-system-aarch64",
		.machine = "virt,gic-version=max",
		.pci_machine = "virt,gic-version=max",
		.kvm_machine = "",
		.host_cpu = "",
		/* The architected pointer authentication is slow to emulate. */
		.emulated_cpu = "max,pauth-impdef=on",
		.append = "console=ttyAMA0",
		.elf_machine = EM_AARCH64,
	},
};

/* The program that @name starts, past any links; or NULL. */
static char *find_real(const char *name)
{
	g_autofree char *path = g_find_program_in_path(name);

	return path ? realpath(path, NULL) : NULL;
}

/* Fits the row to the QEMU that this machine has. */
static const struct arch *adapt(struct arch *arch)
{
	const char *const names[] = { arch->qemu, QEMU_KVM,
				      "/usr/libexec/" QEMU_KVM };
	size_t count = arch_is_native(arch) ? G_N_ELEMENTS(names) : 1, i;

	for (i = 0; i < count; i++) {
		g_autofree char *real = find_real(names[i]);

		if (!real)
			continue;
		arch->qemu = names[i];
		if (g_str_has_suffix(real, "/" QEMU_KVM))
			arch->machine = NULL;
		break;
	}
	return arch;
}

const struct arch *arch_from_config(const char *config)
{
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(arches); i++)
		if (strstr(config, arches[i].config))
			return adapt(&arches[i]);
	return NULL;
}

bool arch_is_native(const struct arch *arch)
{
	struct utsname host;

	return !uname(&host) && !strcmp(host.machine, arch->name);
}

const struct arch *arch_native(void)
{
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(arches); i++)
		if (arch_is_native(&arches[i]))
			return adapt(&arches[i]);
	return NULL;
}

#ifdef __x86_64__

#define TSC_TRIES   50
#define TSC_SPAN_US 30000

/* Keeps the tightest of several tries, as any one may be preempted. */
static void read_both_clocks(u64 *ticks, u64 *ns)
{
	u64 best = U64_MAX;
	int i;

	for (i = 0; i < TSC_TRIES; i++) {
		u64 before = __builtin_ia32_rdtsc();
		u64 now_ns = loop_now_ns();
		u64 width = __builtin_ia32_rdtsc() - before;

		if (width < best) {
			best = width;
			*ticks = before + width / 2;
			*ns = now_ns;
		}
	}
}

unsigned int arch_tsc_khz(void)
{
	static unsigned int khz;
	u64 ticks[2] = {}, ns[2] = {};

	if (khz)
		return khz;
	read_both_clocks(&ticks[0], &ns[0]);
	g_usleep(TSC_SPAN_US);
	read_both_clocks(&ticks[1], &ns[1]);
	khz = (unsigned int)((double)(ticks[1] - ticks[0]) * 1e6 /
			     (double)(ns[1] - ns[0]));
	return khz;
}

#else

unsigned int arch_tsc_khz(void)
{
	return 0;
}

#endif
