/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * json-c with less ceremony, for data that may have any shape.
 *
 * Getters take a path of keys joined by dots, such as "wait_ns.p50"; the
 * empty path is the value itself. They accept NULL, and treat a value that is
 * missing, null or of the wrong type alike. What they return is borrowed.
 */
#ifndef UTIL_JSON_H
#define UTIL_JSON_H

#include <glib.h>
#include <json.h>

#include <kchase/base.h>

/* The largest JSON file that chaselab reads. */
#define JSON_MAX_BYTES (16 * 1024 * 1024)

/* json-c takes nearly a kilobyte for each object, however empty. */
#define JSON_MAX_OBJECTS 300000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

json_object *json_get(json_object *root, const char *path);

/* NULL unless the value is an object, which is then safe to iterate. */
json_object *json_get_object(json_object *root, const char *path);

const char *json_get_text(json_object *root, const char *path,
			  const char *fallback);

/* A finite number, or NAN. */
double json_get_number(json_object *root, const char *path);

/* Wants an integer in that type's range. */
u64 json_get_u64(json_object *root, const char *path, u64 fallback);

/* False unless the value is true. */
bool json_get_bool(json_object *root, const char *path);

/* The length of an array, or 0. */
size_t json_count(json_object *root, const char *path);

/* An element of an array, or NULL. */
json_object *json_at(json_object *root, const char *path, size_t index);

/* Setters take a plain key. NULL, NAN and the infinities become null. */
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_number(json_object *object, const char *key, double number);
void json_set_u64(json_object *object, const char *key, u64 number);
void json_set_bool(json_object *object, const char *key, bool flag);
void json_set_strv(json_object *object, const char *key,
		   const char *const *strv);

/* Adds a reference to @value, which may be NULL; the caller keeps its own. */
void json_set_ref(json_object *object, const char *key, json_object *value);

/* Hands a new @value over to @object, and returns it. */
json_object *json_set_new(json_object *object, const char *key,
			  json_object *value);

/* These add an empty member, or element, and return it. */
static inline json_object *json_add_object(json_object *object, const char *key)
{
	return json_set_new(object, key, json_object_new_object());
}

static inline json_object *json_add_array(json_object *object, const char *key)
{
	return json_set_new(object, key, json_object_new_array());
}

json_object *json_append_object(json_object *array);

/* New values: a text, and a number in its shortest form. */
json_object *json_new_text(const char *text);
json_object *json_new_number(double number);

/* Parses exactly one JSON object of @size bytes, or sets @error. */
json_object *json_parse(const char *text, size_t size, GError **error);

/* For a text of several values: check it once, and then parse each. */
bool json_check_size(const char *text, size_t size, GError **error);
json_object *json_parse_next(const char *text, size_t size, size_t *used,
			     GError **error);

/* As json_parse(), for a regular file; an error names the file. */
json_object *json_load(const char *path, GError **error);

/* Indented text, which belongs to @value. */
const char *json_pretty(json_object *value);

/* The same on one line, with no blanks. */
const char *json_line(json_object *value);

/* Replaces @path in one step, and returns once the data is on the disk. */
bool json_save(const char *path, json_object *value, GError **error);

#endif /* UTIL_JSON_H */
