// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/warning.h"
#include "util/text.h"

/* Guests supply some. No reader shows nearly so many. */
#define MAX_LOADED     1000
#define MAX_CODE_CHARS 64

/* What versions without codes wrote. Frozen: it must not follow today's texts. */
static const struct {
	const char *pattern;
	const char *code;
} old_texts[] = {
	{ "this machine is emulated*", "emulated" },
	{ "the oldest * samples were dropped*", "dropped_samples" },
	{ "a repeat has no profile: *", "no_profile" },
	{ "job * (*) fits in the last-level cache*", "fits_in_cache" },
};

void warning_add(json_object *warnings, const char *code, const char *format,
		 ...)
{
	g_autoptr(json_object) warning = json_object_new_object();
	g_autofree char *text = TEXT_OF_ARGS(format);
	size_t i;

	json_set_text(warning, "code", code);
	json_set_text(warning, "text", text);
	for (i = 0; i < json_count(warnings, ""); i++)
		if (json_object_equal(json_at(warnings, "", i), warning))
			return;
	json_object_array_add(warnings, g_steal_pointer(&warning));
}

void warning_add_sized(json_object *warnings, const char *code, double size,
		       const char *format, ...)
{
	json_object *warning = json_append_object(warnings);
	g_autofree char *text = TEXT_OF_ARGS(format);

	json_set_text(warning, "code", code);
	json_set_text(warning, "text", text);
	json_set_number(warning, "size", size);
}

void warnings_save(json_object *object, json_object *warnings)
{
	json_object *texts = json_add_array(object, "warnings");
	json_object *details = json_add_array(object, "warning_details");
	size_t i;

	for (i = 0; i < json_count(warnings, ""); i++) {
		json_object *warning = json_at(warnings, "", i);

		json_object_array_add(
			texts, json_object_get(json_get(warning, "text")));
		json_object_array_add(details, json_object_get(warning));
	}
}

static const char *code_of_old_text(const char *text)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(old_texts); i++)
		if (g_pattern_match_simple(old_texts[i].pattern, text))
			return old_texts[i].code;
	return "other";
}

const struct record warning_fields = {
	sizeof(struct saved_warning),
	(const struct field[]){
		{ FIELD_OF(saved_warning, code), .max_chars = MAX_CODE_CHARS },
		{ FIELD_OF(saved_warning, text) },
		{ FIELD_OF(saved_warning, job) },
		{ FIELD_OF(saved_warning, size) },
		{} },
	true
};

static void warning_clear(void *warning)
{
	record_clear(&warning_fields, warning);
}

GArray *warnings_new(void)
{
	GArray *warnings =
		g_array_new(FALSE, FALSE, sizeof(struct saved_warning));

	g_array_set_clear_func(warnings, warning_clear);
	return warnings;
}

static void upgrade(struct saved_warning *warning)
{
	g_autofree char *job =
		text_first_match(warning->text, "^job (\\d{1,2}) \\(");

	warning->code = g_strdup(code_of_old_text(warning->text));
	if (job)
		warning->job = g_ascii_strtoull(job, NULL, 10);
}

GArray *warnings_load(json_object *object)
{
	size_t i, count = MIN(json_count(object, "warnings"), MAX_LOADED);
	GArray *warnings = warnings_new();

	for (i = 0; i < count; i++) {
		json_object *text = json_at(object, "warnings", i);
		struct saved_warning warning;

		record_load(&warning_fields,
			    json_at(object, "warning_details", i), &warning);
		warning.text =
			warning.text ?:
				       text_excerpt(json_get_text(text, "", "?"),
						    FIELD_TEXT_CHARS);
		if (!warning.code)
			upgrade(&warning);
		g_array_append_val(warnings, warning);
	}
	return warnings;
}

const struct saved_warning *warnings_find(const GArray *warnings,
					  const char *code)
{
	const struct saved_warning *warning;

	for_each_element(warning, warnings)
		if (!strcmp(warning->code, code))
			return warning;
	return NULL;
}
