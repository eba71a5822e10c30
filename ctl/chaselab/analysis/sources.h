/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two ways to fill a dataset; dataset_load() chooses between them. */
#ifndef ANALYSIS_SOURCES_H
#define ANALYSIS_SOURCES_H

#include "analysis/dataset.h"

#define CSV_MAX_BYTES (16 * 1024 * 1024)

/* Several folders become arms, named after them. */
struct dataset *dataset_from_folders(const char *const *dirs, size_t count,
				     GError **error);

/* @data is the file's contents. An error starts with "FILE:LINE: ". */
struct dataset *dataset_from_csv(const char *path, const char *data,
				 size_t size, GError **error);

/* Warns of whatever makes the groups of a filled dataset less comparable. */
void dataset_check(struct dataset *dataset);

#endif /* ANALYSIS_SOURCES_H */
