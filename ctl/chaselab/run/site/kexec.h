/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Boots kernels on a host over ssh, each for one boot. A visit that has been
 * through kexec_enter() ends with a boot: of the kernel that kexec_load() chose,
 * or else of the one that the host ran first. So the host goes back to that one
 * even if chaselab is killed, unless that happens between two visits.
 */
#ifndef SITE_KEXEC_H
#define SITE_KEXEC_H

#include "run/site/remote.h"

/* @id is NULL for one that is installed there. */
struct kexec_kernel {
	char *release;
	char *id;
};

/* The kernel that the host ran before any of ours. */
const char *kexec_home(const struct remote *remote);

/* Fails if the host could not boot another kernel, and come back. */
bool kexec_check(const struct remote *remote, GError **error);

/* Finds @name there, or else here and sends it. With NULL it is kexec_home(). */
struct kexec_kernel *kexec_prepare(const struct remote *remote,
				   const char *name, GError **error);

void kexec_kernel_free(void *data);

void kexec_enter(struct machine *visit);

bool kexec_load(struct machine *visit, const struct kexec_kernel *kernel,
		GError **error);

/* Waits until a host that has just booted has started its services. */
bool kexec_settle(struct machine *visit, GError **error);

/* Has the host tidy up, and boot @home unless it runs that as it did at first. */
bool kexec_go_home(const struct remote *remote, const char *home,
		   GError **error);

/* Waits for the next boot after the remote's facts, and renews those. */
bool kexec_await(struct remote *remote, bool despite_signals, GError **error);

#endif /* SITE_KEXEC_H */
