/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commits between two revisions of the user's repository, which is only read. */
#ifndef BISECT_HISTORY_H
#define BISECT_HISTORY_H

#include "bisect/search.h"

/* @hashes and @subjects are in the order of @search. */
struct history {
	GPtrArray *hashes;
	GPtrArray *subjects;
	struct search *search;
};

/* Fills a zeroed @history. Call history_clear() whatever the outcome. */
bool history_read(struct history *history, const char *repo, const char *good,
		  const char *bad, GError **error);
void history_clear(struct history *history);

/* The fork and then the tip of each branch that @merge brought into its @parent. */
GPtrArray *history_branches(const struct history *history, const char *repo,
			    const char *merge, const char *parent);

/* Runs git in @dir, and returns what it printed. */
char *git(const char *dir, const char *const *arguments, GError **error);

#endif /* BISECT_HISTORY_H */
