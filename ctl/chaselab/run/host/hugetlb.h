/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pools of hugetlb pages that guests' memory comes from. */
#ifndef HOST_HUGETLB_H
#define HOST_HUGETLB_H

#include "run/host/knobs.h"

/* Fails if this host has no pages of a size that @cell wants. */
bool hugetlb_check(const struct settings *cell, GError **error);

/* Whether a pool would have to grow for the fleet of @cell. */
bool hugetlb_is_short(const struct settings *cell);

/* Grows the pools by what they lack. */
bool hugetlb_reserve(const struct settings *cell, struct journal *journal,
		     GError **error);

#endif /* HOST_HUGETLB_H */
