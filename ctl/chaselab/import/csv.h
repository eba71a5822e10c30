/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The passes over the rows of a CSV file, in the order in which they run. */
#ifndef IMPORT_CSV_H
#define IMPORT_CSV_H

#include "import/input.h"
#include "import/sheet.h"
#include "util/error.h"

struct loader {
	const struct input *input;
	const char *path;
	struct sheet sheet;
	struct dataset *dataset; /* for warnings; its rows come last */
	GError **error;
};

#define refuse(loader, row, ...) \
	lab_fail_at((loader)->error, (loader)->path, (row)->line, __VA_ARGS__)

/* New strings that are equal for rows of one case and metric; and of one arm. */
char *csv_metric_key(const struct sheet_row *row);
char *csv_arm_key(const struct sheet_row *row);

static inline GHashTable *csv_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     free_value);
}

/* Gives each arm, case and metric one spelling, which is one pointer. */
bool csv_settle_names(struct loader *loader);

/* Sets each row's value. */
bool csv_read_values(struct loader *loader);

/* Fills in COLUMN_BETTER wherever something says which way is better. */
bool csv_settle_directions(struct loader *loader);

/* Sets each row's round: ROUND_UNKNOWN throughout a case that cannot be paired. */
void csv_read_rounds(struct loader *loader);

/* Looks for an ignored column that tells rows apart. */
bool csv_check_ignored(struct loader *loader);

#endif /* IMPORT_CSV_H */
