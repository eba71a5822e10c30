// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/analysis/sources.h"
#include "unit/support/simulation.h"
#include "util/file.h"
#include "util/text.h"

double noise_normal(gsl_rng *dice, double spread)
{
	return 1 + gsl_ran_gaussian(dice, spread);
}

double noise_skewed(gsl_rng *dice, double spread)
{
	return 1 - spread + gsl_ran_exponential(dice, spread);
}

double noise_lognormal(gsl_rng *dice, double spread)
{
	double variance = log1p(spread * spread);

	return gsl_ran_lognormal(dice, -variance / 2, sqrt(variance));
}

struct cell_data *simulation_add(struct dataset *dataset, unsigned int row,
				 unsigned int arm, double value)
{
	const struct figure figure = { { .name = text_lasting("rate"),
					 .unit = text_lasting(""),
					 .better = BETTER_HIGHER,
					 .main = true },
				       .value = value };
	struct cell_data *cell = dataset_place(dataset, text_intern("%u", row),
					       arm ? "arm" : "base", NULL);

	cell_add(cell, &figure, (struct origin){ cell->good, 0 }, NULL);
	cell_count(cell, NULL);
	return cell;
}

/* As chaselab run looks at its directory. Returns whether to stop. */
static bool look(const struct simulation *self, struct judgement *row)
{
	const struct saved_cell saved = { .repeats = self->repeats.most,
					  .least_repeats = self->repeats.least,
					  .margin_pct = NAN };
	g_autoptr(dataset_t) dataset = dataset_new(
		"simulated", &(struct judging){ .gate_pct = self->gate_pct });
	static struct repeat repeats[SIMULATION_ROUNDS];
	struct cell_data *cell = NULL;

	for (unsigned int arm = 0; arm < 2; arm++) {
		for (unsigned int i = 0; i < self->rounds; i++) {
			cell = simulation_add(dataset, 0, arm,
					      self->values[arm][i]);
			repeats[i].index = i;
			g_ptr_array_add(cell->repeats, &repeats[i]);
			cell->saved = &saved;
			cell->planned = self->repeats.most;
			cell->sequential = self->repeats.least;
		}
	}
	dataset_judge(dataset);
	*row = judgement_of(cell, cell->row->measures->pdata[0]);
	return cell_is_settled(cell);
}

struct judgement simulation_run(struct simulation *self, double ratio)
{
	struct judgement row;

	for (self->rounds = 0;;) {
		self->values[0][self->rounds] =
			self->noise(self->dice, self->spread);
		self->values[1][self->rounds++] =
			ratio * self->noise(self->dice, self->spread);
		if ((self->repeats.least ?
			     looks_include(self->repeats, self->rounds) :
			     self->rounds == self->repeats.most) &&
		    look(self, &row))
			return row;
	}
}

bool simulation_is_documented(char *line)
{
	g_autofree char *manual = file_text("Documentation/method.md", NULL);
	bool found = manual && strstr(manual, line);

	printf("# %s\n", line);
	g_free(line);
	return found;
}
