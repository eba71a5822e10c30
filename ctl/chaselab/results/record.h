/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A struct, and its form in a JSON file. One table of fields serves the writer
 * and the reader, so a name is spelt once.
 */
#ifndef RESULTS_RECORD_H
#define RESULTS_RECORD_H

#include <math.h>

#include "util/array.h"
#include "util/json.h"

/* The comment says what stands in the struct for null, or for a missing field. */
enum field_type {
	FIELD_U64, /* U64_MAX */
	FIELD_S64, /* 0 */
	FIELD_NUMBER, /* NAN */
	FIELD_BOOL, /* false */
	FIELD_TEXT, /* NULL */
	FIELD_JSON, /* NULL; its shape is another's business */
	FIELD_PART, /* false; says that an object is there, before its fields */
	FIELD_NUMBERS, /* NULL; a GArray of double */
	FIELD_LIST, /* NULL; a GArray of records */
	FIELD_MAP, /* the same in an object, by their first member, a name */
};

/* @path has dots between its keys. A text is cut to @max_chars as it is loaded. */
struct field {
	const char *path;
	enum field_type type;
	size_t offset;
	const struct record *of;
	size_t max_chars;
};

/* The last of @fields has no path. A @sparse record leaves out its nulls. */
struct record {
	size_t size;
	const struct field *fields;
	bool sparse;
};

#define FIELD_TEXT_CHARS 1000

/* A FIELD_U64, for arithmetic that keeps what is unknown so. */
static inline double known(u64 value)
{
	return value == U64_MAX ? NAN : (double)value;
}

/* clang-format off */
#define FIELD_TYPE(member) _Generic((member), \
	const char *: FIELD_TEXT, u64: FIELD_U64, s64: FIELD_S64, double: FIELD_NUMBER, \
	json_object *: FIELD_JSON, GArray *: FIELD_NUMBERS, bool: FIELD_BOOL)
/* clang-format on */

/* The rows of a table. The member's own type decides the field's. */
#define FIELD_AS(kind, owner, member, key) \
	.path = (key), .type = (kind), .offset = offsetof(struct owner, member)
#define FIELD_AT(owner, member, key) \
	FIELD_AS(FIELD_TYPE(((struct owner *)0)->member), owner, member, key)
#define FIELD_OF(owner, member) FIELD_AT(owner, member, #member)
#define LIST_AT(owner, member, key, element) \
	FIELD_AS(FIELD_LIST, owner, member, key), .of = &(element)

/* Fills @data from @json, which may have any shape. Texts are safe to show. */
void record_load(const struct record *record, json_object *json, void *data);

/* Frees what record_load() made. */
void record_clear(const struct record *record, void *data);

/* Adds @data's fields to the object @json, and returns that. */
json_object *record_save(const struct record *record, const void *data,
			 json_object *json);

#endif /* RESULTS_RECORD_H */
