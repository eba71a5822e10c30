/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What settings would need of this host, found out without changing it. */
#ifndef HOST_SURVEY_H
#define HOST_SURVEY_H

#include "experiment/settings.h"

/**
 * survey_lacks() - find what keeps this host from applying some settings
 * @settings: as for host_apply() and cgroups_create()
 * @lacks: gets an allocated sentence for each obstacle that it does not hold
 *         yet, with the remedy where there is one
 */
void survey_lacks(const struct settings *settings, GPtrArray *lacks);

/* Adds an allocated line to @changes for each knob that @settings sets. */
void survey_changes(const struct settings *settings, GPtrArray *changes);

/* The first setting that means nothing to an emulated guest, or NULL. */
const char *survey_needs_kvm(const struct settings *settings);

#endif /* HOST_SURVEY_H */
