/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "chaselab doctor" looks at. No check changes or downloads anything. */
#ifndef DOCTOR_CHECKS_H
#define DOCTOR_CHECKS_H

#include <glib.h>
#include <stdbool.h>

/**
 * struct check - one thing that a host may be able to do
 * @name: a word or two
 * @offers: what it is good for
 * @essential: without it no guest boots at all
 * @run: fails with the reason and the remedy
 */
struct check {
	const char *name;
	const char *offers;
	bool essential;
	bool (*run)(GError **error);
};

/* Ended by an entry without a name. */
extern const struct check doctor_checks[];

#endif /* DOCTOR_CHECKS_H */
