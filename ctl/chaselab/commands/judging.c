// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/judging.h"
#include "util/error.h"

bool judging_parse(struct judging_options *given, GError **error)
{
	given->judging =
		(struct judging){ (const char *const *)given->metrics,
				  better_by_name(given->better),
				  given->gate ? &given->gate_pct : NULL };
	if (given->better && !given->judging.better)
		return lab_usage(error, "--better is '%s', not lower or higher",
				 given->better);
	return !given->gate ||
	       setting_parse_percent(given->gate, &given->gate_pct) ||
	       lab_usage(
		       error,
		       "--fail-on-regression is '%s', not a percentage such as 5",
		       given->gate);
}
