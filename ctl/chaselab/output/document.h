/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Paragraphs and tables of plain text, which are put together once and written
 * for a mail, as Markdown or as HTML. A document is a GPtrArray of blocks.
 */
#ifndef OUTPUT_DOCUMENT_H
#define OUTPUT_DOCUMENT_H

#include <glib.h>
#include <stdbool.h>

#include "util/array.h"

#define MAIL_COLUMNS 72

enum block_kind {
	BLOCK_PARAGRAPH,
	BLOCK_WARNING,
	BLOCK_TABLE,
};

/**
 * struct block - a part of a document
 * @kind: what it is
 * @text: a paragraph's text, or a table's title
 * @rows: a table's rows, each a GPtrArray of cells; the first is the header.
 *        The first column holds names, and the rest figures.
 * @notes: texts that go under a table
 * @wordy: in HTML, the other columns hold words too
 * @bars: a cell to the percentage that a bar behind it shows, in HTML
 */
struct block {
	enum block_kind kind;
	char *text;
	GPtrArray *rows;
	GPtrArray *notes;
	bool wordy;
	GHashTable *bars;
};

GPtrArray *document_new(void);

struct block *document_add(GPtrArray *document, enum block_kind kind,
			   const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Starts a row with its name. */
void table_row(struct block *table, const char *name);

void table_cell(struct block *table, const char *text);

/* Adds a cell that shows a share, as text and as a bar. */
void table_bar(struct block *table, double pct);

/* Adds a note, unless the table has it. */
void table_note(struct block *table, const char *text);

/* The cell's text; empty past the end of its row. */
const char *table_at(const struct block *table, unsigned int row,
		     unsigned int column);

unsigned int table_width(const struct block *table);

/* No line is wider than MAIL_COLUMNS, and nothing is cut off. */
void document_to_mail(const GPtrArray *document, GString *out);

void document_to_markdown(const GPtrArray *document, GString *out);
void document_to_html(const GPtrArray *document, GString *out);

/* Appends @text between markup, so that it stays text, even in an attribute. */
void html_element(GString *out, const char *open, const char *text,
		  const char *close);

#endif /* OUTPUT_DOCUMENT_H */
