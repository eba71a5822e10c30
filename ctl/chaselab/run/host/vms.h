/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes on this host that use KVM. */
#ifndef HOST_VMS_H
#define HOST_VMS_H

#include <sys/types.h>

/* A user of KVM other than the keeper, as "NAME (pid 812)"; or NULL. */
char *vms_find_user(void);

/* The nested host's own idle VM, which may be ended for a reload; or 0. */
pid_t vms_keeper(void);

#endif /* HOST_VMS_H */
