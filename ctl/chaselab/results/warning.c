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

static void load_warning(json_object *warning, const char *text,
			 json_object *detail)
{
	g_autofree char *code = text_excerpt(
		json_get_text(detail, "code", NULL) ?: code_of_old_text(text),
		MAX_CODE_CHARS);
	g_autofree char *old_job =
		detail ? NULL : text_first_match(text, "^job (\\d{1,2}) \\(");
	u64 job = old_job ? g_ascii_strtoull(old_job, NULL, 10) :
			    json_get_u64(detail, "job", U64_MAX);

	json_set_text(warning, "code", code);
	json_set_text(warning, "text", text);
	if (job != U64_MAX)
		json_set_u64(warning, "job", job);
	if (json_get_number(detail, "size") >= 0)
		json_set_ref(warning, "size", json_get(detail, "size"));
}

json_object *warnings_load(json_object *object)
{
	json_object *warnings = json_object_new_array();
	size_t i, count = MIN(json_count(object, "warnings"), MAX_LOADED);

	for (i = 0; i < count; i++)
		load_warning(json_append_object(warnings),
			     json_get_text(json_at(object, "warnings", i), "",
					   "?"),
			     json_at(object, "warning_details", i));
	return warnings;
}
