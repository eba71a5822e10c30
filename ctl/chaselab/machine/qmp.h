/* SPDX-License-Identifier: GPL-2.0-or-later */
/* QEMU's monitor, for a machine that was started paused. These block. */
#ifndef MACHINE_QMP_H
#define MACHINE_QMP_H

#include "machine/machine.h"

/* Fills @tids with the host's thread of each of the @count vCPUs. */
bool vm_vcpu_threads(struct vm *vm, pid_t *tids, unsigned int count,
		     GError **error);

/* Lets the guest run. Call vm_vcpu_threads() first. */
bool vm_resume(struct vm *vm, GError **error);

#endif /* MACHINE_QMP_H */
