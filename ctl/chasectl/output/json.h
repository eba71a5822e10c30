/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Results as JSON. Running out of memory here ends the program. */
#ifndef CHASECTL_OUTPUT_JSON_H
#define CHASECTL_OUTPUT_JSON_H

#include <json-c/json.h>

#include <kchase/result.h>

#define JSON_SCHEMA 1

/* An object that holds only "schema". */
struct json_object *json_document(void);

/* These add a member that @object then owns, and return it. */
struct json_object *json_add(struct json_object *object, const char *name,
			     struct json_object *value);
struct json_object *json_add_object(struct json_object *object,
				    const char *name);
struct json_object *json_add_array(struct json_object *object,
				   const char *name);
struct json_object *json_append(struct json_object *array,
				struct json_object *value);
struct json_object *json_add_element(struct json_object *array);

void json_add_text(struct json_object *object, const char *name,
		   const char *text);

void json_add_null(struct json_object *object, const char *name);

/* These add a number, or null for KCHASE_NONE or NaN. */
void json_add_u64(struct json_object *object, const char *name, u64 value);
void json_add_number(struct json_object *object, const char *name,
		     double value);

/* Adds a member for each field of @data. */
void json_add_record(struct json_object *object,
		     const struct kchase_record *record, const void *data);

void json_add_knob(struct json_object *object, const char *name,
		   const struct kchase_settings *settings,
		   const struct kchase_knob *knob);

/* Adds a member for each knob. */
void json_add_settings(struct json_object *object,
		       const struct kchase_settings *settings);

/* The object that 'stats --json' prints. */
struct json_object *json_of_result(const struct kchase_result *result);

/* Prints @object as one line, and frees it. */
void json_print(struct json_object *object);

#endif /* CHASECTL_OUTPUT_JSON_H */
