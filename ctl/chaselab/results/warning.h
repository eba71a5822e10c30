/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Warnings that are saved with a repeat. Programs go by the code. */
#ifndef RESULTS_WARNING_H
#define RESULTS_WARNING_H

#include "util/json.h"

/*
 * Adds {"code", "text"} to the JSON array @warnings, unless it is there.
 * Documentation/results.md lists the codes.
 */
void warning_add(json_object *warnings, const char *code, const char *format,
		 ...) G_GNUC_PRINTF(3, 4);

/*
 * The same for a text that quotes a measurement, and so differs in each repeat.
 * Of those with one @code, a reader need show only the one of the largest @size.
 */
void warning_add_sized(json_object *warnings, const char *code, double size,
		       const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Gives @object "warnings" and "warning_details". @warnings may be NULL. */
void warnings_save(json_object *object, json_object *warnings);

/*
 * A new array of @object's warnings, as from warning_add(), with "job" where one
 * concerns a job. Those that were saved as texts alone get their codes here.
 */
json_object *warnings_load(json_object *object);

static inline bool warning_is(json_object *warning, const char *code)
{
	return !strcmp(json_get_text(warning, "code", ""), code);
}

#endif /* RESULTS_WARNING_H */
