// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/output/document.h"
#include "util/text.h"

void html_element(GString *out, const char *open, const char *text,
		  const char *close)
{
	g_autofree char *line = text_one_line(text);
	g_autofree char *escaped = g_markup_escape_text(line, -1);

	g_string_append_printf(out, "%s%s%s", open, escaped, close);
}

static void write_cell(GString *out, const struct table_cell *cell)
{
	g_string_append(out, "<td");
	if (cell->kind == CELL_SHARE && isfinite(cell->value) &&
	    cell->value > 0)
		g_string_append_printf(out,
				       " class=\"bar\" style=\"--bar:%.0f%%\"",
				       cell->value);
	html_element(out, ">", cell->text, "");
	if (cell->verdict)
		g_string_append_printf(out, " <span class=\"%s\">%s</span>",
				       verdict_names[cell->verdict],
				       verdict_names[cell->verdict]);
	else if (cell->mark)
		html_element(out, " ", cell->mark, "");
	g_string_append(out, "</td>");
}

/* A row with several verdicts has no colour of its own. */
static void write_row(GString *out, const struct block *table, unsigned int row)
{
	enum verdict verdict = VERDICT_NONE;
	unsigned int column, verdicts = 0;

	for (column = 0; column < table_width(table); column++) {
		verdicts += !!table_at(table, row, column)->verdict;
		verdict = verdict ?: table_at(table, row, column)->verdict;
	}
	if (verdicts == 1)
		g_string_append_printf(out, "<tr class=\"%s\">",
				       verdict_names[verdict]);
	else
		g_string_append(out, "<tr>");
	for (column = 0; column < table_width(table); column++) {
		if (row)
			write_cell(out, table_at(table, row, column));
		else
			html_element(out, "<th>",
				     table_at(table, 0, column)->text, "</th>");
	}
	g_string_append(out, "</tr>\n");
}

static void write_table(GString *out, const struct block *table)
{
	const char *note;
	unsigned int row;

	html_element(out, "<h3>", table->text, "</h3>\n");
	g_string_append_printf(out, "<div class=\"scroll\"><table%s>\n",
			       table->wordy ? " class=\"wordy\"" : "");
	for (row = 0; row < table->rows->len; row++)
		write_row(out, table, row);
	g_string_append(out, "</table></div>\n");
	/* Here a word stands in place of the mark that such a note explains. */
	for_each_item(note, table->notes)
		html_element(out, "<p class=\"note\">",
			     note + (strchr("~=?!", *note) && *note &&
						     note[1] == ' ' ?
					     2 :
					     0),
			     "</p>\n");
}

static void write_block(GString *out, const struct block *block,
			unsigned int *headings)
{
	switch (block->kind) {
	case BLOCK_OUTCOME:
		g_string_append_printf(out, "<p class=\"outcome %s\"",
				       verdict_names[block->verdict] ?: "");
		html_element(out, ">", block->text, "</p>\n");
		break;
	case BLOCK_PARAGRAPH:
		html_element(out, "<p>", block->text, "</p>\n");
		break;
	case BLOCK_WARNING:
		html_element(out, "<p class=\"warning\">", block->text,
			     "</p>\n");
		break;
	case BLOCK_TABLE:
		write_table(out, block);
		break;
	case BLOCK_HEADING:
		g_string_append_printf(out, "<h2 id=\"part%u\"", ++*headings);
		html_element(out, ">", block->text, "</h2>\n");
		break;
	case BLOCK_PLOT:
		g_string_append(out, block->text);
	}
}

void document_to_html(const GPtrArray *document, GString *out)
{
	const struct block *block;
	unsigned int headings = 0;

	for_each_item(block, document)
		write_block(out, block, &headings);
}

void html_contents(const GPtrArray *document, GString *out)
{
	const struct block *block;
	unsigned int headings = 0;

	g_string_append(out, "<nav>\n");
	for_each_item(block, document) {
		if (block->kind != BLOCK_HEADING)
			continue;
		g_string_append_printf(out, "<a href=\"#part%u\"", ++headings);
		html_element(out, ">", block->text, "</a>\n");
	}
	g_string_append(out, "</nav>\n");
}
