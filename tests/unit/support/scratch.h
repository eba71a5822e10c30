/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A temporary directory for one test. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

char *scratch_new(void);

/* Removes the directory with all that it holds, and frees its name. */
void scratch_free(char *dir);

#endif /* SUPPORT_SCRATCH_H */
