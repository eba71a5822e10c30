// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <stdio.h>

#include "lib/status.h"

int status_flush(int status)
{
	if (fflush(stdout))
		warn("cannot write the output");
	else if (ferror(stdout))
		warnx("cannot write the output");
	else
		return status;
	return status == STATUS_OK ? STATUS_FAILED : status;
}
