/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ways in which a host's set-up makes a figure mean less than it says. */
#ifndef FLEET_CAVEATS_H
#define FLEET_CAVEATS_H

#include "run/fleet/fleet.h"

/* Adds to the fleet's warnings, from all else that is set in @outcome. */
void caveats_warn(const struct fleet *fleet,
		  const struct repeat_outcome *outcome);

#endif /* FLEET_CAVEATS_H */
