/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files without a name, which vanish however chaselab ends. */
#ifndef PROFILE_NAMELESS_H
#define PROFILE_NAMELESS_H

#include <glib.h>

/* An empty file in $TMPDIR, or -1. */
int nameless_open(GError **error);

#endif /* PROFILE_NAMELESS_H */
