// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/document.h"
#include "util/text.h"

void html_element(GString *out, const char *open, const char *text,
		  const char *close)
{
	g_autofree char *line = text_one_line(text);
	g_autofree char *escaped = g_markup_escape_text(line, -1);

	g_string_append_printf(out, "%s%s%s", open, escaped, close);
}

static void write_cell(GString *out, const struct block *table,
		       unsigned int row, unsigned int column)
{
	const char *text = table_at(table, row, column);
	const double *pct = g_hash_table_lookup(table->bars, text);

	if (!row) {
		html_element(out, "<th>", text, "</th>");
		return;
	}
	g_string_append(out, "<td");
	if (pct)
		g_string_append_printf(
			out, " class=\"bar\" style=\"--bar:%.0f%%\"", *pct);
	html_element(out, ">", text, "</td>");
}

static void write_table(GString *out, const struct block *table)
{
	unsigned int row, column;

	html_element(out, "<h3>", table->text, "</h3>\n");
	g_string_append_printf(out, "<div class=\"scroll\"><table%s>\n",
			       table->wordy ? " class=\"wordy\"" : "");
	for (row = 0; row < table->rows->len; row++) {
		g_string_append(out, "<tr>");
		for (column = 0; column < table_width(table); column++)
			write_cell(out, table, row, column);
		g_string_append(out, "</tr>\n");
	}
	g_string_append(out, "</table></div>\n");
	for (row = 0; row < table->notes->len; row++)
		html_element(out, "<p class=\"note\">",
			     table->notes->pdata[row], "</p>\n");
}

void document_to_html(const GPtrArray *document, GString *out)
{
	const struct block *block;

	for_each_item(block, document) {
		if (block->kind == BLOCK_TABLE)
			write_table(out, block);
		else
			html_element(out,
				     block->kind == BLOCK_WARNING ?
					     "<p class=\"warning\">" :
					     "<p>",
				     block->text, "</p>\n");
	}
}
