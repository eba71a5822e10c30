/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's counters that have no metric of their own, over one window. */
#ifndef OBSERVE_LEDGER_H
#define OBSERVE_LEDGER_H

#include "util/json.h"

struct ledger;

/* It has the whole host's: vmstat.*, cpu.*, ksm.* and mthp.*. */
struct ledger *ledger_new(void);

/* Adds a cgroup's as [GROUP.]cgroup.*. Those of one @group are added up. */
void ledger_add_cgroup(struct ledger *ledger, const char *group,
		       const char *dir);

void ledger_open(struct ledger *ledger);

/* A new object: each counter's growth, and each gauge's value now. */
json_object *ledger_close(struct ledger *ledger);

void ledger_free(struct ledger *ledger);

#endif /* OBSERVE_LEDGER_H */
