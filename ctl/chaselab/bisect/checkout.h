/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A work tree of the user's repository, which leaves no trace there. */
#ifndef BISECT_CHECKOUT_H
#define BISECT_CHECKOUT_H

#include <glib.h>
#include <stdbool.h>

/* Makes @tree a clone that borrows the objects of @repo. Both paths are absolute. */
bool checkout_clone(const char *repo, const char *tree, GError **error);

/* Puts such a clone, or a copy of one, at the commit @hash. */
bool checkout_switch(const char *repo, const char *tree, const char *hash,
		     GError **error);

#endif /* BISECT_CHECKOUT_H */
