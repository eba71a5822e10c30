/* SPDX-License-Identifier: GPL-2.0 */
/* The exits of x86. */
#ifndef KMOD_EXIT_X86_H
#define KMOD_EXIT_X86_H

#include <linux/acpi.h>
#include <linux/kvm_para.h>
#include <linux/mm.h>

#include <asm/hypervisor.h>
#include <asm/msr.h>

/* The PIC's trigger modes, and the first UART's scratch register. */
#define ELCR_PORT    0x4d0
#define SCRATCH_PORT 0x3ff

/* The I/O APIC's index, and the HPET's capabilities. */
#define IOAPIC_ADDRESS 0xfec00000
#define HPET_ADDRESS   0xfed00000

/* No hypervisor lets a guest read this one by itself. */
static __always_inline int read_apic_base(void)
{
	u32 low, high;

	return rdmsr_safe(MSR_IA32_APICBASE, &low, &high);
}

static inline const char *exit_lacks(u32 kind)
{
	if (kind == KCHASE_EXIT_SYSREG)
		return "arm64";
	if (kind == KCHASE_EXIT_MSR && read_apic_base())
		return "the MSR IA32_APIC_BASE";
	/* A KVM that poses as Hyper-V or Xen takes the call for one of theirs. */
	if (kind == KCHASE_EXIT_HYPERCALL && !hypervisor_is_type(X86_HYPER_KVM))
		return "KVM";
	return NULL;
}

static inline phys_addr_t exit_address(u32 kind)
{
	phys_addr_t address = kind == KCHASE_EXIT_MMIO ? IOAPIC_ADDRESS :
							 HPET_ADDRESS;

	/* With no HPET, QEMU answers with a constant. Other VMMs log each read. */
	if (kind == KCHASE_EXIT_MMIO_USER && !acpi_dev_found("PNP0103") &&
	    !acpi_dev_found("QEMU0002"))
		return 0;
	return page_is_ram(PHYS_PFN(address)) ? 0 : address;
}

static __always_inline void exit_once(u32 kind, void __iomem *reg)
{
	switch (kind) {
	case KCHASE_EXIT_CPUID:
		cpuid_eax(0);
		break;
	case KCHASE_EXIT_MSR:
		read_apic_base();
		break;
	case KCHASE_EXIT_HYPERCALL:
		/* KVM does nothing for it but return. */
		kvm_hypercall0(KVM_HC_VAPIC_POLL_IRQ);
		break;
	case KCHASE_EXIT_IO:
		inb(ELCR_PORT);
		break;
	case KCHASE_EXIT_IO_USER:
		inb(SCRATCH_PORT);
		break;
	case KCHASE_EXIT_MMIO:
	case KCHASE_EXIT_MMIO_USER:
		readl(reg);
		break;
	}
}

#endif /* KMOD_EXIT_X86_H */
