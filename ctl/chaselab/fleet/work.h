/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a fleet does: a job of the module's, or any command. */
#ifndef FLEET_WORK_H
#define FLEET_WORK_H

#include "fleet/fleet.h"

/**
 * struct work - a kind of work; its steps come in this order
 * @prepare: sets every guest up, and leaves it idle
 * @begin: starts them all, and returns as the window opens
 * @measure: returns as the window closes
 * @collect: takes the load off, and fetches the results; may be NULL
 * @stats: a new copy of a guest's statistics, or NULL; may itself be NULL
 * @release: frees a member's work, once its machine has ended
 */
struct work {
	bool (*prepare)(struct fleet *fleet);
	bool (*begin)(struct fleet *fleet);
	bool (*measure)(struct fleet *fleet);
	bool (*collect)(struct fleet *fleet);
	json_object *(*stats)(const struct member *member);
	void (*release)(struct member *member);
};

/* A command has hung once it takes this many durations, and the grace. */
#define COMMAND_DURATIONS 10

extern const struct work job_work;
extern const struct work command_work;

/* The command that sets a guest's job up, as a vector from argv_new(). */
GPtrArray *job_start_command(const struct settings *settings, u64 seed);

#endif /* FLEET_WORK_H */
