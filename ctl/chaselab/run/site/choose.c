// SPDX-License-Identifier: GPL-2.0-or-later
/* The site that a command line asks for. */
#include "run/site/site.h"
#include "util/error.h"

struct site *site_choose(const struct experiment *experiment, bool nested,
			 const char *text, GError **error)
{
	if (!text)
		return nested ? site_nested(experiment) : site_local(NULL);
	if (!nested)
		return site_ssh(experiment, text, error);
	lab_usage(error, "give --nested or --site, and not both");
	return NULL;
}
