/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A dataset from whatever the user names. */
#ifndef IMPORT_LOAD_H
#define IMPORT_LOAD_H

#include "compare/analysis/dataset.h"

/* Reads results directories, or files, and judges them as @asked, which may be NULL. */
struct dataset *dataset_load(const char *const *paths, size_t count,
			     const struct judging *asked, GError **error);

/* Of one file, whose contents are @data. An error starts with "FILE:". */
struct dataset *dataset_from_data(const char *path, const char *data,
				  size_t size, const struct judging *asked,
				  GError **error);

/* The stopping rule, as a run's rounds_look. @asked is a struct judging. */
bool dataset_look(const char *dir, const void *asked, bool *settled,
		  GError **error);

#endif /* IMPORT_LOAD_H */
