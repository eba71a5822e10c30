/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a case and arm asks of the host, and whether this host has it. */
#ifndef RUNNER_NEEDS_H
#define RUNNER_NEEDS_H

#include "image/guest.h"

/**
 * struct needs - an estimate for one repeat
 * @guests: the size of the fleet
 * @memory_bytes: the guests' memory and QEMU's own, if all of it is touched
 * @time_ns: from the first boot to the last report
 */
struct needs {
	unsigned int guests;
	u64 memory_bytes;
	u64 time_ns;
};

bool needs_estimate(const struct settings *settings, struct needs *needs,
		    GError **error);

/**
 * needs_unmet() - find what keeps a cell from running on this host
 * @experiment: its experiment
 * @settings: the cell's
 * @nested: this is the nested host
 * @lacks: gets an allocated sentence for each obstacle that it does not hold
 *
 * Nothing is changed, downloaded or booted.
 */
void needs_unmet(const struct experiment *experiment,
		 const struct settings *settings, bool nested,
		 GPtrArray *lacks);

/* The same for what shows once the guests' files are packed. */
void needs_unmet_machine(const struct guest_image *kit,
			 const struct settings *settings, GPtrArray *lacks);

/* The same for the settings that are empty words unless guests have KVM. */
void needs_unmet_emulated(const struct settings *settings, GPtrArray *lacks);

/* A new sentence if the fleet may not fit in memory and swap, or NULL. */
char *needs_memory_warning(const struct settings *settings);

/* Says, once, if the guests' kernel would change with the host's. */
void needs_note_kernel(const struct settings *settings);

/* Moves the message of *@error, if that is set, to @lacks. */
void needs_take(GPtrArray *lacks, GError **error);

#endif /* RUNNER_NEEDS_H */
