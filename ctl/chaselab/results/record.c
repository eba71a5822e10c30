// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/record.h"
#include "util/text.h"

#define MEMBER(type) G_STRUCT_MEMBER(type, data, field->offset)

#define for_each_field(field, record) \
	for ((field) = (record)->fields; (field)->path; (field)++)

static void *element_at(const struct record *record, const GArray *list,
			size_t index)
{
	return list->data + index * record->size;
}

static void *load_element(const struct record *record, json_object *json,
			  GArray *list)
{
	void *data;

	g_array_set_size(list, list->len + 1);
	data = element_at(record, list, list->len - 1);
	record_load(record, json, data);
	return data;
}

static GArray *load_list(const struct field *field, json_object *json)
{
	const struct record *of = field->of;
	bool map = of && field->type == FIELD_MAP;
	struct json_object_iter it;
	GArray *list;
	size_t i;

	if (!json_object_is_type(json,
				 map ? json_type_object : json_type_array))
		return NULL;
	list = g_array_new(FALSE, TRUE, of ? of->size : sizeof(double));
	if (map)
		json_object_object_foreachC(json, it)
			*(char **)load_element(of, it.val, list) =
				text_excerpt(it.key, NAME_MAX);
	for (i = 0; i < json_count(json, ""); i++) {
		json_object *element = json_at(json, "", i);
		double number = json_get_number(element, "");

		if (of)
			load_element(of, element, list);
		else
			g_array_append_val(list, number);
	}
	return list;
}

static void load_field(const struct field *field, json_object *json, void *data)
{
	const char *text = json_get_text(json, "", NULL);

	switch (field->type) {
	case FIELD_U64:
		MEMBER(u64) = json_get_u64(json, "", U64_MAX);
		break;
	case FIELD_S64:
		MEMBER(s64) = json_object_is_type(json, json_type_int) ?
				      json_object_get_int64(json) :
				      0;
		break;
	case FIELD_NUMBER:
		MEMBER(double) = json_get_number(json, "");
		break;
	case FIELD_BOOL:
		MEMBER(bool) = json_get_bool(json, "");
		break;
	case FIELD_TEXT:
		MEMBER(char *) =
			text ? text_excerpt(text, field->max_chars ?:
							  FIELD_TEXT_CHARS) :
			       NULL;
		break;
	case FIELD_JSON:
		MEMBER(json_object *) = json_object_get(json);
		break;
	case FIELD_PART:
		MEMBER(bool) = json_get_object(json, "");
		break;
	default:
		MEMBER(GArray *) = load_list(field, json);
	}
}

void record_load(const struct record *record, json_object *json, void *data)
{
	const struct field *field;

	for_each_field(field, record)
		load_field(field, json_get(json, field->path), data);
}

static void clear_list(const struct field *field, GArray *list)
{
	size_t i;

	for (i = 0; field->of && i < list->len; i++) {
		void *element = element_at(field->of, list, i);

		record_clear(field->of, element);
		if (field->type == FIELD_MAP)
			g_free(*(char **)element);
	}
	g_array_unref(list);
}

void record_clear(const struct record *record, void *data)
{
	const struct field *field;

	for_each_field(field, record) {
		if (field->type == FIELD_TEXT)
			g_clear_pointer(&MEMBER(char *), g_free);
		else if (field->type == FIELD_JSON)
			g_clear_pointer(&MEMBER(json_object *),
					json_object_put);
		else if (field->type >= FIELD_NUMBERS && MEMBER(GArray *))
			clear_list(field, g_steal_pointer(&MEMBER(GArray *)));
	}
}

static json_object *save_list(const struct field *field, const GArray *list)
{
	const struct record *of = field->of;
	bool map = of && field->type == FIELD_MAP;
	json_object *all = map ? json_object_new_object() :
				 json_object_new_array();
	size_t i;

	for (i = 0; i < list->len; i++) {
		json_object *element =
			of ? record_save(of, element_at(of, list, i),
					 json_object_new_object()) :
			     json_new_number(g_array_index(list, double, i));

		if (map)
			json_set_new(all, *(char **)element_at(of, list, i),
				     element);
		else
			json_object_array_add(all, element);
	}
	return all;
}

static json_object *field_save(const struct field *field, const void *data)
{
	switch (field->type) {
	case FIELD_U64:
		return MEMBER(u64) == U64_MAX ?
			       NULL :
			       json_object_new_uint64(MEMBER(u64));
	case FIELD_S64:
		return json_object_new_int64(MEMBER(s64));
	case FIELD_NUMBER:
		return json_new_number(MEMBER(double));
	case FIELD_BOOL:
		return json_object_new_boolean(MEMBER(bool));
	case FIELD_TEXT:
		return json_new_text(MEMBER(const char *));
	case FIELD_JSON:
		return json_object_get(MEMBER(json_object *));
	case FIELD_PART:
		return MEMBER(bool) ? json_object_new_object() : NULL;
	default:
		return MEMBER(GArray *) ? save_list(field, MEMBER(GArray *)) :
					  NULL;
	}
}

/* Leaves *@path at its last key. NULL within a part that is not there. */
static json_object *parent_of(json_object *json, const char **path)
{
	const char *dot;

	for (; json && (dot = strchr(*path, '.')); *path = dot + 1) {
		g_autofree char *key = g_strndup(*path, dot - *path);
		json_object *child;

		json = json_object_object_get_ex(json, key, &child) ?
			       child :
			       json_add_object(json, key);
	}
	return json;
}

json_object *record_save(const struct record *record, const void *data,
			 json_object *json)
{
	const struct field *field;

	for_each_field(field, record) {
		const char *key = field->path;
		json_object *parent = parent_of(json, &key);
		json_object *value = parent ? field_save(field, data) : NULL;

		if (value || (parent && !record->sparse))
			json_object_object_add_ex(
				parent, key, value,
				JSON_C_OBJECT_KEY_IS_CONSTANT);
	}
	return json;
}
