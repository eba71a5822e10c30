// SPDX-License-Identifier: GPL-2.0-or-later
#include <ftw.h>
#include <glib.h>
#include <stdio.h>

#include "unit/support/scratch.h"

char *scratch_new(void)
{
	char *dir = g_dir_make_tmp("kchase-test-XXXXXX", NULL);

	g_assert(dir);
	return dir;
}

static int remove_entry(const char *path,
			const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	return remove(path);
}

void scratch_free(char *dir)
{
	nftw(dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	g_free(dir);
}
