// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "output/document.h"
#include "output/figure.h"
#include "util/text.h"

static void block_free(void *data)
{
	struct block *block = data;

	g_free(block->text);
	g_ptr_array_unref(block->rows);
	g_ptr_array_unref(block->notes);
	g_hash_table_unref(block->bars);
	g_free(block);
}

GPtrArray *document_new(void)
{
	return g_ptr_array_new_with_free_func(block_free);
}

struct block *document_add(GPtrArray *document, enum block_kind kind,
			   const char *format, ...)
{
	struct block *block = g_new0(struct block, 1);
	g_autofree char *text = TEXT_OF_ARGS(format);

	block->kind = kind;
	block->text = text_one_line(text);
	block->rows = g_ptr_array_new_with_free_func(
		(GDestroyNotify)g_ptr_array_unref);
	block->notes = g_ptr_array_new_with_free_func(g_free);
	block->bars = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_ptr_array_add(document, block);
	return block;
}

void table_row(struct block *table, const char *name)
{
	g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
	table_cell(table, name);
}

void table_cell(struct block *table, const char *text)
{
	g_ptr_array_add(table->rows->pdata[table->rows->len - 1],
			text_one_line(text));
}

void table_bar(struct block *table, double pct)
{
	char *cell = g_strdup(figure_share(pct).text);

	g_ptr_array_add(table->rows->pdata[table->rows->len - 1], cell);
	if (isfinite(pct) && pct > 0)
		g_hash_table_insert(table->bars, cell,
				    g_memdup2(&pct, sizeof(pct)));
}

void table_note(struct block *table, const char *text)
{
	g_autofree char *note = text_one_line(text);

	if (!g_ptr_array_find_with_equal_func(table->notes, note, g_str_equal,
					      NULL))
		g_ptr_array_add(table->notes, g_steal_pointer(&note));
}

const char *table_at(const struct block *table, unsigned int row,
		     unsigned int column)
{
	const GPtrArray *cells = table->rows->pdata[row];

	return column < cells->len ? cells->pdata[column] : "";
}

unsigned int table_width(const struct block *table)
{
	return ((const GPtrArray *)table->rows->pdata[0])->len;
}
