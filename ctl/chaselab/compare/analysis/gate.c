// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/gate.h"
#include "compare/analysis/judgement.h"
#include "util/error.h"

#define CANNOT "cannot tell whether %s is more than %g%% worse than %s in %s: "

static bool refuse(const struct cell_data *cell, const struct measure *measure,
		   GError **error)
{
	const struct judgement row = judgement_of(cell, measure);
	const char *base = cell_arm_name(cell_base(cell));
	const char *name = cell_name(cell), *metric = measure->metric.name;
	g_autofree char *remedy = NULL;

	if (row.gate == GATE_FAILED) {
		g_set_error(
			error, LAB_ERROR, LAB_ERROR_REGRESSED,
			"regression: %s is more than %g%% worse than %s in %s",
			name, row.gate_pct, base, metric);
		return false;
	}
	if (row.gate == GATE_INVALID)
		return lab_fail(
			error, CANNOT "%s", name, row.gate_pct, base, metric,
			row.reason ?:
				"nothing says which way is better; set better, or give --better");
	if (!cell_is_at_a_look(cell))
		remedy = g_strdup(
			"its rounds are not finished; run with --resume");
	else if (row.test.base.stddev == 0 && row.test.arm.stddev == 0)
		remedy = g_strdup(
			"its values never vary, and have too few digits to show so small a change");
	else if (isnan(row.needed))
		remedy =
			g_strdup("one repeat shows no noise; about 5 would do");
	else if (row.needed > SETTINGS_MAX_REPEATS)
		remedy = g_strdup_printf(
			"it is so near that limit that more than %d repeats would be needed",
			SETTINGS_MAX_REPEATS);
	else
		remedy = g_strdup_printf(
			"its %zu repeats are too noisy; about %.0f would do",
			row.test.arm.n, row.needed);
	g_set_error(error, LAB_ERROR, LAB_ERROR_UNSURE, CANNOT "%s", name,
		    row.gate_pct, base, metric, remedy);
	return false;
}

bool gate_check(const struct dataset *dataset, GError **error)
{
	const struct measure *measure, *worst_measure = NULL;
	const struct cell_data *cell, *worst_cell = NULL;
	struct judgement worst = { .gate = GATE_PASSED };
	const char *empty = NULL;

	for_each_cell_data(cell, dataset) {
		if (!cell->arm)
			continue;
		if (!cell->row->measures->len)
			empty = cell_name(cell);
		for_each_main(measure, cell->row) {
			struct judgement row = judgement_of(cell, measure);

			if (row.gate < worst.gate ||
			    (row.gate == worst.gate &&
			     !(row.needed > worst.needed)))
				continue;
			worst = row;
			worst_cell = cell;
			worst_measure = measure;
		}
	}
	if (dataset->arms->len < 2)
		return lab_fail(
			error,
			"cannot tell whether there is a regression: there is only one arm");
	if (empty && worst.gate != GATE_FAILED)
		return lab_fail(
			error,
			"cannot tell whether there is a regression: %s has no result",
			empty);
	return !worst.gate || refuse(worst_cell, worst_measure, error);
}
