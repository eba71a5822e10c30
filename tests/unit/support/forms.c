// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/output/document.h"
#include "unit/support/forms.h"

static bool is_plain(const char *text, unsigned int max_columns)
{
	unsigned int column = 0;

	if (!g_utf8_validate(text, -1, NULL))
		return false;
	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (c == '\n')
			column = 0;
		else if (g_unichar_iscntrl(c))
			return false;
		else if (!g_unichar_iszerowidth(c))
			column += g_unichar_iswide(c) ? 2 : 1;
		if (column > max_columns)
			return false;
	}
	return true;
}

GString *form_text(const struct dataset *dataset, enum compare_form form)
{
	g_autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	compare_render(dataset, form, out);
	fclose(out);
	return g_string_new_len(text, (gssize)size);
}

static bool form_is_sound(const struct dataset *dataset, enum compare_form form)
{
	g_autoptr(GString) out = form_text(dataset, form);
	g_autoptr(json_object) json = NULL;

	switch (form) {
	case COMPARE_TEXT:
		return is_plain(out->str, MAIL_COLUMNS);
	case COMPARE_MARKDOWN:
		return is_plain(out->str, UINT_MAX) &&
		       !strstr(out->str, "<script>");
	case COMPARE_JSON:
		json = json_parse(out->str, out->len, NULL);
		return json || out->len > JSON_MAX_BYTES;
	default:
		return is_plain(out->str, UINT_MAX) && !strstr(out->str, "\n=");
	}
}

bool forms_are_sound(const struct dataset *dataset)
{
	return form_is_sound(dataset, COMPARE_TEXT) &&
	       form_is_sound(dataset, COMPARE_MARKDOWN) &&
	       form_is_sound(dataset, COMPARE_JSON) &&
	       form_is_sound(dataset, COMPARE_CSV);
}

bool page_is_sound(const GString *page)
{
	return is_plain(page->str, UINT_MAX) && !strstr(page->str, "<script") &&
	       !g_regex_match_simple(" (d|c?[xy]|transform)=\"[^\"]*(nan|inf)",
				     page->str, G_REGEX_RAW, 0);
}
