/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The .jsonl files: a line of column names, then a line of whole numbers for
 * each row. A week's run has tens of millions of rows, so they are streamed,
 * and without json-c, which is some twenty times slower at this.
 */
#ifndef RESULTS_SERIES_H
#define RESULTS_SERIES_H

#include <glib.h>

#include "results/format.h"

#define SERIES_MAX_LINE 1024

struct series_column {
	const char *name;
	size_t offset; /* of a u64 in the row's struct */
};

/* A file's name, and its columns, which end with one that has no name. */
struct series_kind {
	const char *file;
	const struct series_column *columns;
};

extern const struct series_kind series_of_guests; /* struct guest_sample */
extern const struct series_kind series_of_host; /* struct host_sample */

struct series;

/* Starts the file of @kind in @directory, which must not have one. */
struct series *series_create(const struct series_kind *kind,
			     const char *directory, GError **error);

bool series_write(struct series *series, const void *row, GError **error);

/* Hands all rows to the kernel, and reports whether any were lost. */
bool series_flush(struct series *series, GError **error);

struct series *series_open(const struct series_kind *kind,
			   const char *directory, GError **error);

/*
 * Reads the next row, with SAMPLE_UNKNOWN for a null or a missing column.
 * Returns false at the end, and also sets @error if the file is damaged.
 */
bool series_read(struct series *series, void *row, GError **error);

void series_close(struct series *series);

typedef struct series series_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(series_t, series_close)

#endif /* RESULTS_SERIES_H */
