// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verdict.h"

const char *const verdict_names[] = { "undecided", "better", "worse", "same" };

struct looks looks_of(json_object *settings)
{
	struct looks looks = {};

	settings_parse_repeats(json_get_text(settings, "repeats", ""),
			       &looks.least, &looks.most);
	if (looks.most > SETTINGS_MAX_REPEATS)
		looks.least = 0;
	if (!setting_parse_percent(json_get_text(settings, "margin", ""),
				   &looks.margin_pct))
		looks.margin_pct = VERDICT_MARGIN_PCT;
	return looks;
}

/* Each has about 1.6 times the rounds of the last: 3, 5, 8, 13, 20. */
static u64 look_after(const struct looks *looks, u64 rounds)
{
	u64 next = (rounds * 8 + 4) / 5;

	return next * 6 / 5 >= looks->most ? looks->most : next;
}

bool looks_include(const struct looks *looks, u64 rounds)
{
	u64 look = looks->least;

	while (look && look < MIN(rounds, looks->most))
		look = look_after(looks, look);
	return !look || look == rounds;
}

double looks_alpha(const struct looks *looks)
{
	unsigned int count = 1;
	u64 look;

	for (look = looks->least; look && look < looks->most;
	     look = look_after(looks, look))
		count++;
	return STATS_ALPHA / count;
}

enum verdict verdict_of(const struct contrast *contrast, bool gain,
			double alpha, double margin_pct)
{
	if (contrast->low_pct > -margin_pct && contrast->high_pct < margin_pct)
		return VERDICT_SAME;
	if (contrast->p < alpha)
		return gain ? VERDICT_BETTER : VERDICT_WORSE;
	return VERDICT_UNDECIDED;
}
