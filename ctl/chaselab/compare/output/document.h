/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Paragraphs, tables and plots, which are put together once and written for a
 * mail, as Markdown or as HTML. A document is a GPtrArray of blocks.
 */
#ifndef OUTPUT_DOCUMENT_H
#define OUTPUT_DOCUMENT_H

#include "compare/analysis/judgement.h"

#define MAIL_COLUMNS 72

/* Only HTML has the last two. */
enum block_kind {
	BLOCK_OUTCOME,
	BLOCK_PARAGRAPH,
	BLOCK_WARNING,
	BLOCK_TABLE,
	BLOCK_HEADING,
	BLOCK_PLOT,
};

enum cell_kind {
	CELL_TEXT,
	CELL_FIGURE,
	CELL_SHARE, /* in HTML, with a bar behind it */
	CELL_CHANGE, /* with its verdict: a mark, or in HTML a word and a colour */
};

/* @text shows @value, which is NAN if it is unknown or the cell is a text. */
struct table_cell {
	enum cell_kind kind;
	char *text;
	double value;
	enum verdict verdict;
	const char *mark;
};

/**
 * struct block - a part of a document
 * @kind: what it is
 * @text: a paragraph's text, or a title; a plot's HTML
 * @verdict: of an outcome
 * @rows: a table's rows, each a GArray of cells; the first is the header.
 *        The first column holds names, and the rest figures.
 * @notes: texts that go under a table
 * @wordy: in HTML, the other columns hold words too
 */
struct block {
	enum block_kind kind;
	char *text;
	enum verdict verdict;
	GPtrArray *rows;
	GPtrArray *notes;
	bool wordy;
};

GPtrArray *document_new(void);

struct block *document_add(GPtrArray *document, enum block_kind kind,
			   const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes over @html. */
void document_add_plot(GPtrArray *document, GString *html);

/* Starts a row with its name. */
void table_row(struct block *table, const char *name);

/* Adds @cell, with a copy of its text. The rest are short for that. */
void table_add(struct block *table, struct table_cell cell);
void table_text(struct block *table, const char *text);
void table_figure(struct block *table, double value, const char *text);
void table_share(struct block *table, double pct);

/* Adds a note, unless the table has it. */
void table_note(struct block *table, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* An empty text past the end of its row. */
const struct table_cell *table_at(const struct block *table, unsigned int row,
				  unsigned int column);

/* A new string: its text, and its mark. */
char *table_marked(const struct block *table, unsigned int row,
		   unsigned int column);

unsigned int table_width(const struct block *table);

/* Removes each column in which no figure is known. */
void table_drop_unknown(struct block *table);

/* The same, and then the whole @table if all its figures are 0. It may be NULL. */
void document_prune(GPtrArray *document, struct block *table);

/* No line is wider than MAIL_COLUMNS, and nothing is cut off. */
void document_to_mail(const GPtrArray *document, GString *out);

void document_to_markdown(const GPtrArray *document, GString *out);
void document_to_html(const GPtrArray *document, GString *out);

/* Links to its headings. */
void html_contents(const GPtrArray *document, GString *out);

/* Appends @text between markup, so that it stays text, even in an attribute. */
void html_element(GString *out, const char *open, const char *text,
		  const char *close);

#endif /* OUTPUT_DOCUMENT_H */
