// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/file.h"
#include "util/json.h"

json_object *json_get(json_object *root, const char *path)
{
	char key[128];

	while (root && *path) {
		size_t length = strcspn(path, ".");

		if (length >= sizeof(key))
			return NULL;
		memcpy(key, path, length);
		key[length] = '\0';
		if (!json_object_object_get_ex(root, key, &root))
			return NULL;
		path += length + !!path[length];
	}
	return root;
}

static json_object *get_typed(json_object *root, const char *path,
			      json_type type)
{
	json_object *value = json_get(root, path);

	return json_object_is_type(value, type) ? value : NULL;
}

json_object *json_get_object(json_object *root, const char *path)
{
	return get_typed(root, path, json_type_object);
}

const char *json_get_text(json_object *root, const char *path,
			  const char *fallback)
{
	json_object *value = get_typed(root, path, json_type_string);

	return value ? json_object_get_string(value) : fallback;
}

double json_get_number(json_object *root, const char *path)
{
	json_object *value = json_get(root, path);
	double number;

	if (!json_object_is_type(value, json_type_int) &&
	    !json_object_is_type(value, json_type_double))
		return NAN;
	number = json_object_get_double(value);
	return isfinite(number) ? number : NAN;
}

u64 json_get_u64(json_object *root, const char *path, u64 fallback)
{
	json_object *value = get_typed(root, path, json_type_int);

	if (!value || json_object_get_int64(value) < 0)
		return fallback;
	return json_object_get_uint64(value);
}

bool json_get_bool(json_object *root, const char *path)
{
	return json_object_get_boolean(
		get_typed(root, path, json_type_boolean));
}

size_t json_count(json_object *root, const char *path)
{
	json_object *array = get_typed(root, path, json_type_array);

	return array ? json_object_array_length(array) : 0;
}

json_object *json_at(json_object *root, const char *path, size_t index)
{
	json_object *array = get_typed(root, path, json_type_array);

	return array ? json_object_array_get_idx(array, index) : NULL;
}

json_object *json_new_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_object_new_string(valid) : NULL;
}

json_object *json_new_number(double number)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	int digits;

	if (!isfinite(number))
		return NULL;
	if (number == trunc(number) && fabs(number) < 0x1p63)
		return json_object_new_int64((s64)number);
	for (digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		g_snprintf(text, sizeof(text), "%.*g", digits, number);
		if (g_ascii_strtod(text, NULL) == number)
			break;
	}
	return json_object_new_double_s(number, text);
}

void json_set_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_new_text(text));
}

void json_set_number(json_object *object, const char *key, double number)
{
	json_object_object_add(object, key, json_new_number(number));
}

void json_set_u64(json_object *object, const char *key, u64 number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

void json_set_bool(json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

void json_set_strv(json_object *object, const char *key,
		   const char *const *strv)
{
	json_object *array = json_add_array(object, key);

	for (; strv && *strv; strv++)
		json_object_array_add(array, json_new_text(*strv));
}

void json_set_ref(json_object *object, const char *key, json_object *value)
{
	json_object_object_add(object, key, json_object_get(value));
}

json_object *json_set_new(json_object *object, const char *key,
			  json_object *value)
{
	json_object_object_add(object, key, value);
	return value;
}

json_object *json_append_object(json_object *array)
{
	json_object *element = json_object_new_object();

	json_object_array_add(array, element);
	return element;
}

bool json_check_size(const char *text, size_t size, GError **error)
{
	size_t i, objects = 0;

	if (size > JSON_MAX_BYTES)
		return lab_fail(error, "more than %d MiB of JSON",
				JSON_MAX_BYTES >> 20);
	for (i = 0; i < size; i++)
		objects += text[i] == '{' || text[i] == '[';
	return objects <= JSON_MAX_OBJECTS ||
	       lab_fail(error, "more than %d objects and lists",
			JSON_MAX_OBJECTS);
}

json_object *json_parse_next(const char *text, size_t size, size_t *used,
			     GError **error)
{
	json_tokener *tokener = json_tokener_new();
	enum json_tokener_error status;
	json_object *value;

	json_tokener_set_flags(tokener,
			       JSON_TOKENER_STRICT |
				       JSON_TOKENER_ALLOW_TRAILING_CHARS);
	value = json_tokener_parse_ex(tokener, text, (int)size);
	status = json_tokener_get_error(tokener);
	*used = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);

	if (status == json_tokener_continue)
		lab_fail(error, "the JSON is cut short");
	else if (status != json_tokener_success)
		lab_fail(error, "bad JSON at byte %zu: %s", *used,
			 json_tokener_error_desc(status));
	else if (!value)
		lab_fail(error, "not one JSON object");
	return value;
}

json_object *json_parse(const char *text, size_t size, GError **error)
{
	g_autoptr(json_object) value = NULL;
	size_t used;

	if (json_check_size(text, size, error))
		value = json_parse_next(text, size, &used, error);
	if (value && (used < size || !json_get_object(value, "")))
		return lab_null(error, "not one JSON object");
	return g_steal_pointer(&value);
}

json_object *json_load(const char *path, GError **error)
{
	g_autofree char *text = NULL;
	json_object *value;
	struct stat status;
	size_t size = 0;

	/* Opening a FIFO would wait for ever. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return lab_null(error, "%s: not a regular file", path);
	text = file_read(path, JSON_MAX_BYTES, &size, error);
	if (!text)
		return NULL;
	value = json_parse(text, size, error);
	if (!value)
		g_prefix_error(error, "%s: ", path);
	return value;
}

const char *json_pretty(json_object *value)
{
	return json_object_to_json_string_ext(
		value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
			       JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *json_line(json_object *value)
{
	return json_object_to_json_string_ext(value,
					      JSON_C_TO_STRING_NOSLASHESCAPE);
}

bool json_save(const char *path, json_object *value, GError **error)
{
	g_autofree char *text = g_strconcat(json_pretty(value), "\n", NULL);

	if (strlen(text) > JSON_MAX_BYTES)
		return lab_fail(error, "%s: more than the limit of %d MiB",
				path, JSON_MAX_BYTES >> 20);
	return g_file_set_contents_full(path, text, -1,
					G_FILE_SET_CONTENTS_CONSISTENT |
						G_FILE_SET_CONTENTS_DURABLE,
					0666, error);
}
