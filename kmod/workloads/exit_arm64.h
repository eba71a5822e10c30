/* SPDX-License-Identifier: GPL-2.0 */
/* The exits of arm64. A read of an address with no device would be an abort. */
#ifndef KMOD_EXIT_ARM64_H
#define KMOD_EXIT_ARM64_H

#include <linux/acpi.h>
#include <linux/arm-smccc.h>
#include <linux/irqchip/arm-gic-v3.h>
#include <linux/of_address.h>

static inline const char *exit_lacks(u32 kind)
{
	if (kind == KCHASE_EXIT_HYPERCALL)
		return arm_smccc_1_1_get_conduit() == SMCCC_CONDUIT_HVC ? NULL :
									  "KVM";
	return kind == KCHASE_EXIT_SYSREG || kind == KCHASE_EXIT_MMIO ||
			       kind == KCHASE_EXIT_MMIO_USER ?
		       NULL :
		       "x86";
}

static inline phys_addr_t distributor_by_acpi(void)
{
	phys_addr_t address = 0;
#ifdef CONFIG_ACPI
	const struct acpi_madt_generic_distributor *entry;
	struct acpi_table_header *table;
	u32 at = sizeof(struct acpi_table_madt);

	if (acpi_disabled ||
	    ACPI_FAILURE(acpi_get_table(ACPI_SIG_MADT, 0, &table)))
		return 0;
	for (; at + sizeof(*entry) <= table->length;
	     at += max_t(u32, entry->header.length, 1)) {
		entry = (void *)table + at;
		if (entry->header.type == ACPI_MADT_TYPE_GENERIC_DISTRIBUTOR)
			address = entry->base_address;
	}
	acpi_put_table(table);
#endif
	return address;
}

static inline phys_addr_t distributor(void)
{
	static const struct of_device_id gics[] = {
		{ .compatible = "arm,gic-v3" },
		{ .compatible = "arm,cortex-a15-gic" },
		{ .compatible = "arm,gic-400" },
		{}
	};
	struct device_node *node = of_find_matching_node(NULL, gics);
	struct resource range;
	int err = node ? of_address_to_resource(node, 0, &range) : -ENODEV;

	of_node_put(node);
	return err ? distributor_by_acpi() : range.start;
}

static inline phys_addr_t exit_address(u32 kind)
{
	phys_addr_t address = kind == KCHASE_EXIT_MMIO ? distributor() : 0;

	return address ? address + GICD_TYPER : 0;
}

static __always_inline void exit_once(u32 kind, void __iomem *reg)
{
	struct arm_smccc_res answer;

	if (kind == KCHASE_EXIT_HYPERCALL)
		arm_smccc_1_1_hvc(ARM_SMCCC_VERSION_FUNC_ID, &answer);
	/* KVM traps the ID registers, to hide features. */
	else if (kind == KCHASE_EXIT_SYSREG)
		read_sysreg(id_aa64isar0_el1);
	else if (kind == KCHASE_EXIT_MMIO || kind == KCHASE_EXIT_MMIO_USER)
		readl(reg);
}

#endif /* KMOD_EXIT_ARM64_H */
