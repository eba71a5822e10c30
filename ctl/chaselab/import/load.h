/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A dataset from whatever the user names. */
#ifndef IMPORT_LOAD_H
#define IMPORT_LOAD_H

#include "analysis/dataset.h"

/* Reads results directories, or files. */
struct dataset *dataset_load(const char *const *paths, size_t count,
			     GError **error);

/* Of one file, whose contents are @data. An error starts with "FILE:". */
struct dataset *dataset_from_data(const char *path, const char *data,
				  size_t size, GError **error);

#endif /* IMPORT_LOAD_H */
