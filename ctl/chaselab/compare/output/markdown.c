// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "compare/output/document.h"

static bool is_markup(const char *text, const char *at)
{
	/* Within a word an underscore is plain, and symbols are full of them. */
	if (*at == '_')
		return at == text || !g_ascii_isalnum(at[-1]) ||
		       !g_ascii_isalnum(at[1]);
	/* What would make a list of a paragraph, or a link of an address. */
	if (strchr("-+.)", *at) && (!at[1] || at[1] == ' '))
		return at == text + strspn(text, "0123456789");
	if (*at == '.')
		return at - text >= 3 && !g_ascii_strncasecmp(at - 3, "www", 3);
	if (*at == ':')
		return at[1] == '/';
	return strchr("\\`*[]<>|~&#$@", *at);
}

static void append_text(GString *out, const char *text)
{
	const char *at;

	for (at = text; *at; at++) {
		if (is_markup(text, at))
			g_string_append_c(out, '\\');
		g_string_append_c(out, *at);
	}
}

static void write_table(GString *out, const struct block *table)
{
	unsigned int row, column, count = table_width(table);

	for (row = 0; row < table->rows->len; row++) {
		g_string_append(out, "\n|");
		for (column = 0; column < count; column++) {
			g_autofree char *cell =
				table_marked(table, row, column);

			g_string_append_c(out, ' ');
			append_text(out, g_strchomp(cell));
			g_string_append(out, " |");
		}
		if (row)
			continue;
		g_string_append(out, "\n|");
		for (column = 0; column < count; column++)
			g_string_append(out, column ? "--:|" : ":--|");
	}
	g_string_append_c(out, '\n');
	for (row = 0; row < table->notes->len; row++) {
		g_string_append_c(out, '\n');
		append_text(out, table->notes->pdata[row]);
		g_string_append_c(out, '\n');
	}
}

void document_to_markdown(const GPtrArray *document, GString *out)
{
	static const char *const lead[] = {
		[BLOCK_OUTCOME] = "",
		[BLOCK_PARAGRAPH] = "",
		[BLOCK_WARNING] = "> ",
		[BLOCK_TABLE] = "### ",
	};
	unsigned int i;

	for (i = 0; i < document->len; i++) {
		const struct block *block = document->pdata[i];

		if (i)
			g_string_append_c(out, '\n');
		g_string_append(out, lead[block->kind]);
		append_text(out, block->text);
		g_string_append_c(out, '\n');
		if (block->kind == BLOCK_TABLE)
			write_table(out, block);
	}
}
