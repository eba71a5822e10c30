/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs directory, shared by the two files that make it. */
#ifndef KMOD_DEBUGFS_H
#define KMOD_DEBUGFS_H

#include <linux/debugfs.h>

/* debugfs.c: the directory, its knobs and its control file. Exit undoes any init. */
int kchase_debugfs_init(void);
void kchase_debugfs_exit(void);

/* Adds a file. A kernel that has no debugfs, or forbids it, is no error. */
int kchase_debugfs_add(struct dentry *dir, const char *name, umode_t mode,
		       const void *data, const struct file_operations *fops);

/* Carries out the text of a start command, and logs any refusal. */
int kchase_debugfs_start(const char *jobs);

/* debugfs_results.c: the read-only files. */
int kchase_debugfs_add_results(struct dentry *dir);

#endif /* KMOD_DEBUGFS_H */
