// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/output/document.h"
#include "compare/output/figure.h"
#include "util/text.h"

static void block_free(void *data)
{
	struct block *block = data;

	g_free(block->text);
	g_ptr_array_unref(block->rows);
	g_ptr_array_unref(block->notes);
	g_free(block);
}

GPtrArray *document_new(void)
{
	return g_ptr_array_new_with_free_func(block_free);
}

static struct block *add_block(GPtrArray *document, enum block_kind kind,
			       char *text)
{
	struct block *block = g_new0(struct block, 1);

	block->kind = kind;
	block->text = text;
	block->rows =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	block->notes = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(document, block);
	return block;
}

struct block *document_add(GPtrArray *document, enum block_kind kind,
			   const char *format, ...)
{
	g_autofree char *text = TEXT_OF_ARGS(format);

	return add_block(document, kind, text_one_line(text));
}

void document_add_plot(GPtrArray *document, GString *html)
{
	add_block(document, BLOCK_PLOT, g_string_free(html, FALSE));
}

static void cell_clear(void *cell)
{
	g_free(((struct table_cell *)cell)->text);
}

void table_row(struct block *table, const char *name)
{
	GArray *cells = g_array_new(FALSE, FALSE, sizeof(struct table_cell));

	g_array_set_clear_func(cells, cell_clear);
	g_ptr_array_add(table->rows, cells);
	table_text(table, name);
}

void table_add(struct block *table, struct table_cell cell)
{
	cell.text = text_one_line(cell.text);
	g_array_append_val(table->rows->pdata[table->rows->len - 1], cell);
}

void table_text(struct block *table, const char *text)
{
	table_add(table,
		  (struct table_cell){ .text = (char *)text, .value = NAN });
}

void table_figure(struct block *table, double value, const char *text)
{
	table_add(table, (struct table_cell){ CELL_FIGURE, (char *)text,
					      .value = value });
}

void table_share(struct block *table, double pct)
{
	struct human text = figure_share(pct);

	table_add(table,
		  (struct table_cell){ CELL_SHARE, text.text, .value = pct });
}

void table_note(struct block *table, const char *format, ...)
{
	g_autofree char *text = TEXT_OF_ARGS(format);
	g_autofree char *note = text_one_line(text);

	if (!g_ptr_array_find_with_equal_func(table->notes, note, g_str_equal,
					      NULL))
		g_ptr_array_add(table->notes, g_steal_pointer(&note));
}

const struct table_cell *table_at(const struct block *table, unsigned int row,
				  unsigned int column)
{
	static const struct table_cell empty = { .text = "", .value = NAN };
	const GArray *cells = table->rows->pdata[row];

	return column < cells->len ?
		       &g_array_index(cells, struct table_cell, column) :
		       &empty;
}

char *table_marked(const struct block *table, unsigned int row,
		   unsigned int column)
{
	const struct table_cell *cell = table_at(table, row, column);

	return g_strjoin(" ", cell->text, cell->mark, NULL);
}

unsigned int table_width(const struct block *table)
{
	return ((const GArray *)table->rows->pdata[0])->len;
}

static bool is_unknown(const struct block *table, unsigned int column)
{
	unsigned int row;

	for (row = 1; row < table->rows->len; row++) {
		const struct table_cell *cell = table_at(table, row, column);

		if (cell->kind ? !isnan(cell->value) || cell->mark :
				 *cell->text)
			return false;
	}
	return true;
}

void table_drop_unknown(struct block *table)
{
	unsigned int column = table_width(table);
	GArray *cells;

	while (--column)
		if (is_unknown(table, column))
			for_each_item(cells, table->rows)
				g_array_remove_index(cells, column);
}

void document_prune(GPtrArray *document, struct block *table)
{
	const struct table_cell *cell;
	const GArray *cells;

	if (!table)
		return;
	table_drop_unknown(table);
	for_each_item(cells, table->rows)
		for_each_element(cell, cells)
			if (islessgreater(cell->value, 0))
				return;
	g_ptr_array_remove(document, table);
}
