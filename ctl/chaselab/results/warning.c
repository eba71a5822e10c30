// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/warning.h"

void warning_add(json_object *warnings, const char *code, const char *format,
		 ...)
{
	g_autoptr(json_object) warning = json_object_new_object();
	g_autofree char *text = NULL;
	va_list args;
	size_t i;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_set_text(warning, "code", code);
	json_set_text(warning, "text", text);
	for (i = 0; i < json_count(warnings, ""); i++)
		if (json_object_equal(json_at(warnings, "", i), warning))
			return;
	json_object_array_add(warnings, g_steal_pointer(&warning));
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
