/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What must hold of every form of a comparison, whatever went into it. */
#ifndef SUPPORT_FORMS_H
#define SUPPORT_FORMS_H

#include "compare/output/compare.h"

/* What compare would print. */
GString *form_text(const struct dataset *dataset, enum compare_form form);

/*
 * The text fits a mail, the JSON parses, and nothing holds a control character,
 * bad UTF-8 or an element that came from the input.
 */
bool forms_are_sound(const struct dataset *dataset);

/* The same of a report, in which every coordinate is a number. */
bool page_is_sound(const GString *page);

#endif /* SUPPORT_FORMS_H */
