// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/site/reboots.h"
#include "util/error.h"
#include "util/loop.h"

bool reboots_prepare(struct reboots *self, const struct experiment *experiment,
		     GError **error)
{
	const struct cell *cell;

	self->home = g_strdup(kexec_home(self->remote));
	self->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
					      kexec_kernel_free);
	for_each_cell(cell, experiment) {
		char *name = cell->settings.host_kernel;
		struct kexec_kernel *kernel;

		if (g_hash_table_contains(self->kernels, name ?: ""))
			continue;
		kernel = kexec_prepare(self->remote, name, error);
		if (!kernel)
			return false;
		g_hash_table_insert(self->kernels, name ?: (char *)"", kernel);
	}
	return true;
}

void reboots_end_visit(struct reboots *self, struct machine **visit)
{
	self->booting |= *visit && self->kernels && self->remote->facts.home;
	g_clear_pointer(visit, machine_free);
}

static bool await_boot(struct reboots *self, bool despite_signals,
		       GError **error)
{
	if (self->booting &&
	    !kexec_await(self->remote, despite_signals, error)) {
		self->gone = despite_signals || !loop_signal();
		return false;
	}
	self->booting = false;
	return true;
}

bool reboots_boot(struct reboots *self, struct machine **visit,
		  const char *name, GError **error)
{
	const struct kexec_kernel *kernel =
		g_hash_table_lookup(self->kernels, name ?: "");
	const struct remote_facts *facts = &self->remote->facts;

	if (kexec_load(*visit, kernel, error)) {
		self->booting = true;
		reboots_end_visit(self, visit);
		if (await_boot(self, false, error) &&
		    ((facts->home && !strcmp(facts->release, kernel->release)) ||
		     lab_fail(
			     error,
			     "it did not come back, and the host fell back to %s",
			     facts->release)))
			return true;
	}
	g_prefix_error(error, "the kernel %s on %s: ", kernel->release,
		       self->remote->login.destination);
	return false;
}

/* The visit's end usually does it. After a crash, or a signal, there may be none. */
static bool go_home(struct reboots *self, GError **error)
{
	const struct remote_facts *facts = &self->remote->facts;
	const char *home = self->home;

	if (self->booting && !self->gone)
		note("waiting for %s to boot %s again",
		     self->remote->login.destination, home);
	if (self->gone ? !remote_probe(self->remote, error) :
			 !await_boot(self, true, error))
		return false;
	self->booting = facts->home || strcmp(facts->release, home) != 0;
	/* A connection may die with the host, before its status comes. */
	if (!kexec_go_home(self->remote, home, self->booting ? NULL : error) &&
	    !self->booting)
		return false;
	return await_boot(self, true, error) &&
	       ((!facts->home && !strcmp(facts->release, home)) ||
		lab_fail(error, "it runs %s", facts->release));
}

bool reboots_finish(struct reboots *self, GError **error)
{
	bool ok = !self->kernels || go_home(self, error);

	if (!ok)
		g_prefix_error(error, "%s is not back on %s: ",
			       self->remote->login.destination, self->home);
	g_clear_pointer(&self->kernels, g_hash_table_unref);
	g_clear_pointer(&self->home, g_free);
	return ok;
}
