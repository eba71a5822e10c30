/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Warnings that are saved with a repeat. Programs go by the code. */
#ifndef RESULTS_WARNING_H
#define RESULTS_WARNING_H

#include "results/record.h"

/*
 * Adds {"code", "text"} to the JSON array @warnings, unless it is there.
 * Documentation/warnings.md lists the codes.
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

/* One as it is read. @job is U64_MAX, and @size is NAN, if it has none. */
struct saved_warning {
	const char *code;
	const char *text;
	u64 job;
	double size;
};

extern const struct record warning_fields;

/* A new array of those, which owns their texts. */
GArray *warnings_new(void);

/* The same with @object's. Those that were saved as texts alone get their codes here. */
GArray *warnings_load(json_object *object);

/* The first of @warnings that has @code, or NULL. */
const struct saved_warning *warnings_find(const GArray *warnings,
					  const char *code);

#endif /* RESULTS_WARNING_H */
