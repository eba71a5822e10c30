/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an experiment demands of nested hosts, and of the machine under them. */
#ifndef NESTED_DEMANDS_H
#define NESTED_DEMANDS_H

#include "experiment/experiment.h"

/*
 * A nested host's memory. Unless nested_memory says, it is what the largest
 * cell needs, so that the arms differ in nothing but what the file says.
 */
u64 demands_memory_bytes(const struct experiment *experiment,
			 const struct settings *settings);

/* Adds a sentence to @lacks for each obstacle. Nothing is fetched or booted. */
void demands_unmet(const struct experiment *experiment, GPtrArray *lacks);

#endif /* NESTED_DEMANDS_H */
