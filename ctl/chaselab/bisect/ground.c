// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/ground.h"
#include "compare/analysis/facts.h"
#include "util/array.h"
#include "util/text.h"

/* Patterns: the settings that name a kernel, and the facts that mark its build. */
static const struct kernel_facts {
	const char *setting;
	const char *mark;
} kernels[] = {
	{ "setting.host_kernel", "host.k*_build_id" },
	{ "setting*.kernel", "guest*.kernel_digest" },
};

/* A hook may install it, and then each end has a build of its own. */
static bool is_from_trees(const struct kernel_facts *kernel, GTree *good,
			  GTree *bad)
{
	const char *name;

	for_each_key(name, good) {
		g_autofree char *value = facts_text(good, name);
		bool differs = !facts_agree(good, bad, name);

		if (g_pattern_match_simple(kernel->setting, name) &&
		    (differs || strstr(value, "{tree}")))
			return true;
		if (g_pattern_match_simple(kernel->mark, name) && differs &&
		    facts_count(good, name) == 1 && facts_count(bad, name) == 1)
			return true;
	}
	return false;
}

void ground_lay(struct ground *ground, const struct dataset *ends)
{
	const char **fixed = ground->fixed;
	size_t i;

	G_STATIC_ASSERT(ARRAY_SIZE(ground->fixed) > ARRAY_SIZE(kernels));
	for (i = 0; i < ARRAY_SIZE(kernels); i++)
		if (!is_from_trees(&kernels[i], dataset_cell(ends, 0)->facts,
				   dataset_cell(ends, 1)->facts))
			*fixed++ = kernels[i].mark;
}

const char *ground_moved(struct ground *ground, const struct dataset *dataset)
{
	const char *name;
	unsigned int arm;

	for (arm = 0; arm < dataset->arms->len; arm++) {
		GTree *facts = dataset_cell(dataset, arm)->facts;

		for_each_key(name, facts) {
			if (!text_matches_any(name, ground->fixed))
				continue;
			facts_copy(ground->marks, facts, name);
			if (facts_count_known(ground->marks, name) > 1)
				return name;
		}
	}
	return NULL;
}
