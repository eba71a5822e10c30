/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Made-up repeats, which go through compare's own judgement. */
#ifndef SUPPORT_SIMULATION_H
#define SUPPORT_SIMULATION_H

#include <gsl/gsl_randist.h>

#include "compare/analysis/judgement.h"

#define SIMULATION_SEED	  2012
#define SIMULATION_ROUNDS 20

/* A repeat about a mean of 1, with that @spread as its standard deviation. */
typedef double noise_fn(gsl_rng *dice, double spread);

noise_fn noise_normal, noise_skewed, noise_lognormal;

/* Adds a repeat of the rate of @arm, which is 0 for the baseline. */
struct cell_data *simulation_add(struct dataset *dataset, unsigned int row,
				 unsigned int arm, double value);

/* An experiment of one row. A @least of 0 in @repeats means a fixed number. */
struct simulation {
	gsl_rng *dice;
	noise_fn *noise;
	double spread;
	struct looks repeats;
	const double *gate_pct;
	/* What the last run gave. */
	double values[2][SIMULATION_ROUNDS];
	unsigned int rounds;
};

/* Repeats until the stopping rule has had enough. The arm's mean is @ratio. */
struct judgement simulation_run(struct simulation *self, double ratio);

/* Prints @line, which it frees, and returns whether method.md has it. */
bool simulation_is_documented(char *line);

#endif /* SUPPORT_SIMULATION_H */
