/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "run --nested": has a chaselab in the nested host run each repeat. */
#ifndef NESTED_DRIVER_H
#define NESTED_DRIVER_H

#include "runner/runner.h"

/*
 * As runner_run(), in the same order. The host is booted afresh whenever the
 * next repeat asks for another, and after it has crashed, which fails the
 * repeat in hand. With @profile, the repeats are recorded with perf.
 */
bool driver_run(const struct run_request *request, bool profile,
		GError **error);

#endif /* NESTED_DRIVER_H */
