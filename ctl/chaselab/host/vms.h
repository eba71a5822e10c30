/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes that use KVM, and so keep its modules from being reloaded. */
#ifndef HOST_VMS_H
#define HOST_VMS_H

#include <sys/types.h>

/*
 * One other than the keeper, as a new string such as "qemu-system-x86 (pid
 * 812)"; NULL if there is none.
 */
char *vms_find_user(void);

/* The nested host's own idle VM, which may be ended for a reload; or 0. */
pid_t vms_keeper(void);

#endif /* HOST_VMS_H */
