// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "lib/nearest.h"

#define MAX_LEN 63

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t nearest_distance(const char *a, const char *b)
{
	size_t a_len = strnlen(a, MAX_LEN), b_len = strnlen(b, MAX_LEN), i, j;
	unsigned char cost[MAX_LEN + 1][MAX_LEN + 1] = { { 0 } };

	for (i = 0; i <= MAX_LEN; i++) {
		cost[i][0] = (unsigned char)i;
		cost[0][i] = (unsigned char)i;
	}
	for (i = 1; i <= a_len; i++) {
		for (j = 1; j <= b_len; j++) {
			int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			int change = !same(a[i - 1], b[j - 1]);

			best = MIN(best, cost[i - 1][j - 1] + change);
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) &&
			    same(a[i - 2], b[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (unsigned char)best;
		}
	}
	return cost[a_len][b_len];
}

/* More slips than these make another word: "swappiness" is not "append". */
static bool is_close(const char *typed, const char *name, size_t distance)
{
	size_t length = strlen(typed);

	return distance <= (length > 4 ? 2U : 1U) ||
	       (length >= 3 && !strncasecmp(typed, name, length));
}

const char *nearest_name(const char *typed, const char *const *names)
{
	const char *found = NULL;
	size_t best = MAX_LEN + 1;

	for (; *names; names++) {
		size_t distance = nearest_distance(typed, *names);

		if (distance < best && is_close(typed, *names, distance)) {
			best = distance;
			found = *names;
		}
	}
	return found;
}
