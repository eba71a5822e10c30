// SPDX-License-Identifier: GPL-2.0-or-later
/* A document as plain text. No cell is cut or wrapped: a figure stays whole. */
#include <string.h>

#include "compare/output/document.h"

/* Names get at least this much, before the columns are split over two tables. */
#define MIN_NAME_WIDTH 4

/* Columns from @first up to @end, beside the names. */
struct strip {
	unsigned int first;
	unsigned int end;
	unsigned int name_width;
	unsigned int gap;
};

static unsigned int char_width(const char *at)
{
	gunichar c = g_utf8_get_char(at);

	return g_unichar_iszerowidth(c) ? 0 : 1 + !!g_unichar_iswide(c);
}

static unsigned int text_width(const char *text)
{
	unsigned int width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += char_width(text);
	return width;
}

static void pad(GString *out, char filler, unsigned int count)
{
	while (count--)
		g_string_append_c(out, filler);
}

/* git am would end the commit message at such a line. */
static bool starts_patch(const char *text)
{
	return g_str_has_prefix(text, "---") ||
	       g_str_has_prefix(text, "diff -") ||
	       g_str_has_prefix(text, "Index: ");
}

/* Breaks at spaces if it can; lines after the first get @hang spaces. */
static void wrap(GString *out, const char *text, unsigned int hang)
{
	unsigned int indent = 0;

	do {
		const char *end = text, *space = NULL;
		unsigned int width;

		indent = MAX(indent, starts_patch(text));
		width = indent;
		for (; *end && width + char_width(end) <= MAIL_COLUMNS;
		     end = g_utf8_next_char(end)) {
			width += char_width(end);
			if (end[0] != ' ' && end[1] == ' ')
				space = end + 1;
		}
		if (*end && space)
			end = space;
		pad(out, ' ', indent);
		g_string_append_len(out, text, end - text);
		g_string_append_c(out, '\n');
		text = end + strspn(end, " ");
		indent = hang;
	} while (*text);
}

static struct strip plan_strip(const unsigned int *widths, unsigned int count,
			       unsigned int first)
{
	struct strip strip = { first, first, widths[0], 1 };
	unsigned int room = MAIL_COLUMNS - MIN(widths[0], MIN_NAME_WIDTH);
	unsigned int used = 0;

	while (strip.end < count &&
	       (strip.end == first || used + 1 + widths[strip.end] <= room))
		used += 1 + widths[strip.end++];

	if (widths[0] + used + (strip.end - first) <= MAIL_COLUMNS)
		strip.gap = 2;
	else if (widths[0] + used > MAIL_COLUMNS)
		strip.name_width = MAIL_COLUMNS - MIN(used, MAIL_COLUMNS);
	return strip;
}

static void write_row(GString *out, const struct block *table, unsigned int row,
		      const unsigned int *widths, const struct strip *strip)
{
	g_autoptr(GString) line = g_string_new(table_at(table, row, 0)->text);
	unsigned int column;

	/* A name that is too long for its column has a line of its own. */
	if (text_width(line->str) > strip->name_width) {
		wrap(out, line->str, 0);
		g_string_truncate(line, 0);
	}
	pad(line, ' ', strip->name_width - text_width(line->str));
	for (column = strip->first; column < strip->end; column++) {
		g_autofree char *cell = table_marked(table, row, column);

		pad(line, ' ', strip->gap + widths[column] - text_width(cell));
		g_string_append(line, cell);
	}
	wrap(out, g_strchomp(line->str), 0);
}

static void write_strip(GString *out, const struct block *table,
			const unsigned int *widths, const struct strip *strip)
{
	unsigned int i, width = strip->name_width;

	for (i = strip->first; i < strip->end; i++)
		width += strip->gap + widths[i];
	write_row(out, table, 0, widths, strip);
	/* Not hyphens, which in a mail announce a patch. */
	pad(out, '=', MIN(width, MAIL_COLUMNS));
	g_string_append_c(out, '\n');
	for (i = 1; i < table->rows->len; i++)
		write_row(out, table, i, widths, strip);
}

static void write_table(GString *out, const struct block *table)
{
	unsigned int row, column, count = table_width(table);
	g_autofree unsigned int *widths = g_new0(unsigned int, count);
	struct strip strip = { .end = 1 };

	for (row = 0; row < table->rows->len; row++) {
		for (column = 0; column < count; column++) {
			g_autofree char *cell =
				table_marked(table, row, column);

			widths[column] = MAX(widths[column], text_width(cell));
		}
	}
	do {
		g_string_append_c(out, '\n');
		strip = plan_strip(widths, count, strip.end);
		write_strip(out, table, widths, &strip);
	} while (strip.end < count);

	if (table->notes->len)
		g_string_append_c(out, '\n');
	for (row = 0; row < table->notes->len; row++)
		wrap(out, table->notes->pdata[row], 2);
}

void document_to_mail(const GPtrArray *document, GString *out)
{
	enum block_kind previous = BLOCK_TABLE;
	unsigned int i;

	for (i = 0; i < document->len; i++) {
		const struct block *block = document->pdata[i];

		if (i &&
		    (block->kind == BLOCK_TABLE || block->kind != previous))
			g_string_append_c(out, '\n');
		wrap(out, block->text, block->kind == BLOCK_OUTCOME ? 0 : 2);
		if (block->kind == BLOCK_TABLE)
			write_table(out, block);
		previous = block->kind;
	}
}
