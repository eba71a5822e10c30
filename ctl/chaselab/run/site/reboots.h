/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes a host over ssh from kernel to kernel, and at the end back to its own. */
#ifndef SITE_REBOOTS_H
#define SITE_REBOOTS_H

#include "experiment/experiment.h"
#include "run/site/kexec.h"

/**
 * struct reboots - where a host is in that; all zero but @remote to begin with
 * @remote: the host
 * @home: the kernel that it ran first
 * @kernels: by their host_kernel, or ""; NULL until the host has been touched
 * @booting: it is on its way to another boot than its facts'
 * @gone: it has not come back from one
 */
struct reboots {
	struct remote *remote;
	char *home;
	GHashTable *kernels;
	bool booting;
	bool gone;
};

/* Puts each host_kernel of @experiment on the host. Call it once. */
bool reboots_prepare(struct reboots *self, const struct experiment *experiment,
		     GError **error);

/* Ends *@visit. That sets off a boot if the host runs a kernel of ours. */
void reboots_end_visit(struct reboots *self, struct machine **visit);

/* Ends *@visit with a boot of the host_kernel @name, and waits for the host. */
bool reboots_boot(struct reboots *self, struct machine **visit,
		  const char *name, GError **error);

/* Leaves the host on its first kernel, without ours, and frees the rest. */
bool reboots_finish(struct reboots *self, GError **error);

#endif /* SITE_REBOOTS_H */
