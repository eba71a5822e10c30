/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Changing the host, and changing it back. Every change is in the journal
 * before it is made, and is read back afterwards.
 */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include "experiment/settings.h"

struct host;
struct journal;

/* Touches nothing: the journal is opened by the first change. */
struct host *host_new(void);

/**
 * host_apply() - make the host match one repeat's settings
 * @host: the host
 * @settings: its host settings are used
 * @warnings: for warning_add(), of what could be done only in part
 * @error: names the setting that did not take effect, and why
 *
 * A knob that an earlier call changed and @settings leaves out gets its
 * original value again. No guest may be running, as modules may be reloaded.
 *
 * Return: true if every setting has been read back.
 */
bool host_apply(struct host *host, const struct settings *settings,
		json_object *warnings, GError **error);

/* After that, for guests on KVM: one with a share gets huge pages as the others do. */
bool host_back_shares(struct host *host, const struct settings *settings,
		      json_object *warnings, GError **error);

/**
 * host_restore() - undo every change, and remove the cgroups
 * @host: the host
 * @error: set if something could not be undone; it stays in the journal
 *
 * Return: true if the host is as it was.
 */
bool host_restore(struct host *host, GError **error);

/* Restores what is left to restore, and reports a failure on stderr. */
void host_free(struct host *host);

/* For the other parts of this directory: the journal, or NULL with @error set. */
struct journal *host_journal(struct host *host, GError **error);

/* Undoes what killed runs left, and adds a line to @undone for each change. */
bool host_recover(GPtrArray *undone, GError **error);

/*
 * The same with a note on stderr, if there is anything to undo. Call it before
 * judging the host: a killed run's values must not pass for the original ones.
 */
bool host_recover_first(GError **error);

#endif /* HOST_HOST_H */
