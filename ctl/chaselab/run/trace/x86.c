// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/trace/x86.h"

#ifdef __x86_64__
#include <asm/kvm.h>
#include <asm/svm.h>
#include <asm/vmx.h>
#include <stdio.h>

#define ISA_VMX 1

/* Headers before Linux 6.15 lack it. */
#define SVM_IDLE_HALT 0xa6

/* In the error code of a page fault. KVM marks MMIO with a reserved bit. */
#define FAULT_RESERVED 0x8

struct exit_name {
	s64 reason;
	const char *name;
};

u64 x86_cycles(void)
{
	__builtin_ia32_lfence();
	return __builtin_ia32_rdtsc();
}

u16 x86_exit_label(struct labels *labels, const struct host_event *exit)
{
	static const struct exit_name vmx_names[] = { VMX_EXIT_REASONS, {} };
	static const struct exit_name svm_names[] = { SVM_EXIT_REASONS, {} };
	bool vmx = exit->fields[0] == ISA_VMX;
	const struct exit_name *row = vmx ? vmx_names : svm_names;
	u16 reason = exit->fields[1];
	char unknown[sizeof("UNKNOWN(65535)")];

	if (vmx ? reason == EXIT_REASON_HLT :
		  reason == SVM_EXIT_HLT || reason == SVM_IDLE_HALT)
		return LABEL_HALTED;
	if (vmx ? reason == EXIT_REASON_EPT_VIOLATION :
		  reason == SVM_EXIT_NPF && !(exit->fields[2] & FAULT_RESERVED))
		return LABEL_PAGE_FAULT;
	if (labels->by_exit[reason])
		return labels->by_exit[reason];
	while (row->name && row->reason != reason)
		row++;
	if (!row->name)
		snprintf(unknown, sizeof(unknown), "UNKNOWN(%u)", reason);
	labels->by_exit[reason] =
		labels_get(labels, LABEL_OTHER_EXITS, row->name ?: unknown);
	return labels->by_exit[reason];
}

#else

u64 x86_cycles(void)
{
	return 0;
}

u16 x86_exit_label(struct labels *labels G_GNUC_UNUSED,
		   const struct host_event *exit G_GNUC_UNUSED)
{
	return LABEL_OTHER_EXITS;
}

#endif
