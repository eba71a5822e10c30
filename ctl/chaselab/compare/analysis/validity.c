// SPDX-License-Identifier: GPL-2.0-or-later
/* Why a comparison is not valid, whatever its test would say. */

#include "compare/analysis/judgement.h"
#include "results/disturbance.h"
#include "util/text.h"

/* A disturbance may cost more than its own time: in caches, and in lock holders. */
#define LEVERAGE 2
/* A GB is 7.4% short of a GiB. */
#define ROUGH_RATIO 1.074

/* The baseline and the arm, and what of them is compared. */
struct sides {
	const struct cell_data *cells[2];
	const struct measure *measure;
	const struct judgement *row;
	unsigned int rounds;
};

static const char *check_present(const struct sides *of, unsigned int side)
{
	const struct cell_data *cell = of->cells[side];
	unsigned int failed = 0, all = 0;
	const struct repeat *repeat;

	if (cell->doubt)
		return cell->doubt;
	for_each_item(repeat, cell->repeats) {
		all += repeat->index < of->rounds;
		failed += repeat->index < of->rounds && repeat->failure;
	}
	/* The repeats that are left out tend to be the worst. */
	if (failed)
		return text_intern("%u of the %u repeats of %s failed", failed,
				   all, cell_arm_name(cell));
	if (!(side ? of->row->test.arm.n : of->row->test.base.n))
		return text_intern("%s has no value", cell_arm_name(cell));
	if (cell_is_incomplete(cell, of->measure))
		return text_intern("some repeats of %s have no value",
				   cell_arm_name(cell));
	return NULL;
}

static const char *check_conditions(const struct sides *of)
{
	const struct cell_data *base = of->cells[0], *arm = of->cells[1];
	const char *before = cell_values(base, of->measure)->method;
	const char *after = cell_values(arm, of->measure)->method;
	unsigned int i;

	if (base->under[CONDITION_INSTRUCTION_CLOCK] ||
	    arm->under[CONDITION_INSTRUCTION_CLOCK])
		return "time is counted in instructions, so repeats that agree say nothing about hardware";
	for (i = 0; i < CONDITIONS; i++) {
		unsigned int under = base->under[i] + arm->under[i];

		if (under && under < base->good + arm->good)
			return text_intern(
				"%u of the %u repeats are %s, which by itself changes the result",
				under, base->good + arm->good,
				condition_names[i].label);
	}
	if (before && after && before != after)
		return text_intern("%s was measured by %s, and %s by %s",
				   cell_arm_name(base), before,
				   cell_arm_name(arm), after);
	return NULL;
}

/* How far apart the means are, as the logarithm of their ratio. */
static double distance(const struct sides *of)
{
	double base = of->row->test.base.mean, arm = of->row->test.arm.mean;

	return base == arm ? 0 : fabs(log(fabs(arm / base)));
}

static const char *check_values(const struct sides *of)
{
	const struct test *test = &of->row->test;

	if (of->measure->doubt)
		return of->measure->doubt;
	if (of->measure->metric.foreign && of->cells[0]->saved &&
	    fmin(test->base.least, test->arm.least) == 0 &&
	    fmax(test->base.most, test->arm.most) == 0)
		return "it is 0 in every repeat; the last match of its pattern counts, and may be another figure";
	if (of->measure->rough && distance(of) < log(ROUGH_RATIO))
		return "it came in units such as kB and MB, whose steps may be 1000 or 1024, and that could explain the difference";
	return NULL;
}

/* What it may cost to lose @more of the time and not @less, on the scale of distance(). */
static double cost_of(double less, double more)
{
	return more > less ? LEVERAGE * log((1 - less) / (1 - more)) : 0;
}

/* The shares that one side's repeats lost, with the @worst one's cause. */
struct loss_of_side {
	const struct cell_data *cell;
	double mean;
	double spread;
	double least;
	struct disturbance_share worst;
};

static struct loss_of_side loss_of(const struct sides *of, unsigned int side)
{
	struct loss_of_side loss = { .cell = of->cells[side], .least = 1 };
	double sum = 0, squares = 0, n = 0;
	const struct repeat *repeat;

	for_each_item(repeat, loss.cell->repeats) {
		struct disturbance_share own = repeat->disturbance;

		if (repeat->index >= of->rounds)
			continue;
		n++;
		loss.least = fmin(loss.least, own.share);
		sum += own.share;
		squares += own.share * own.share;
		if (own.share > loss.worst.share)
			loss.worst = own;
	}
	loss.mean = fmin(sum / fmax(n, 1), 1);
	loss.spread = sqrt(fmax(squares - sum * loss.mean, 0) / fmax(n - 1, 1));
	return loss;
}

static const char *check_disturbance(const struct sides *of)
{
	const struct loss_of_side both[] = { loss_of(of, 0), loss_of(of, 1) };
	bool arm = both[1].mean > both[0].mean;
	const struct loss_of_side *less = &both[!arm], *more = &both[arm];
	const struct summary *values = arm ? &of->row->test.arm :
					     &of->row->test.base;
	double range = values->least > 0 ? log(values->most / values->least) :
					   INFINITY;
	/* If the quietest repeat agrees with the others, those have lost no more than it. */
	double cost = fmin(cost_of(less->mean, more->mean),
			   range + cost_of(less->mean, more->least));

	if (!(distance(of) <= cost) || 100 * cost <= of->row->margin_pct ||
	    !disturbance_stands_out(more->mean, less->mean, less->spread))
		return NULL;
	return text_intern(
		"%s was disturbed by %s, for %.0f%% of the time against %.0f%% in %s, which could explain the difference",
		cell_arm_name(more->cell), more->worst.what, 100 * more->mean,
		100 * less->mean, cell_arm_name(less->cell));
}

static const char *check_clocks(const struct sides *of)
{
	const double both[] = { cell_values(of->cells[0], of->measure)->stood,
				cell_values(of->cells[1], of->measure)->stood };
	enum stood stood = of->measure->metric.stood;
	bool arm = both[1] > both[0];

	if (stood == STOOD_DECIDES && both[arm] > 0)
		return text_intern(
			"in %s the guest's clock stood still, which hides a gap: see the event's blackout_ns",
			cell_arm_name(of->cells[arm]));
	if (stood != STOOD_UNSEEN ||
	    !(distance(of) <= cost_of(both[!arm], both[arm])) ||
	    100 * (both[arm] - both[!arm]) <= of->row->margin_pct)
		return NULL;
	return text_intern(
		"in %s the guest's clock stood still for %.0f%% of the time, which this figure leaves out",
		cell_arm_name(of->cells[arm]), 100 * both[arm]);
}

void validity_check(const struct cell_data *cell, const struct measure *measure,
		    struct judgement *row)
{
	const struct sides of = { { cell_base(cell), cell },
				  measure,
				  row,
				  cell_rounds_compared(cell) };
	const char *reason = check_present(&of, 1) ?: check_present(&of, 0);

	reason = reason ?: check_conditions(&of);
	reason = reason ?: check_values(&of);
	reason = reason ?: check_clocks(&of);
	row->reason = reason ?: check_disturbance(&of);
	row->disturbed = row->reason != reason;
}
