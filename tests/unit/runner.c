// SPDX-License-Identifier: GPL-2.0-or-later
/* The run loop, between a policy and a site that are both made up. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "results/reader.h"
#include "runner/estimate.h"
#include "runner/runner.h"
#include "unit/support/scratch.h"
#include "util/error.h"
#include "util/file.h"

#define TEXT "[experiment]\ncommand = true\nrepeats = 9\n"

static unsigned int runs, runs_allowed;
static GString *learnt;

/* These stand in for image/guest.c, which would build the module. */
GHashTable *guest_image_store_new(void)
{
	return g_hash_table_new(NULL, NULL);
}

const struct guest_image *
guest_image_get(GHashTable *store G_GNUC_UNUSED,
		const struct settings *settings G_GNUC_UNUSED,
		GError **error G_GNUC_UNUSED)
{
	static struct kernel kernel;
	static const struct guest_image image = { .kernel = &kernel };

	return &image;
}

char *guest_image_key(const struct settings *settings G_GNUC_UNUSED)
{
	return NULL;
}

bool guest_image_check_command(const struct settings *settings G_GNUC_UNUSED,
			       GError **error G_GNUC_UNUSED)
{
	return true;
}

bool guest_image_choose_board(struct kernel *kernel G_GNUC_UNUSED,
			      const struct settings *settings G_GNUC_UNUSED,
			      GError **error G_GNUC_UNUSED)
{
	return true;
}

static bool is_installed(GError **error G_GNUC_UNUSED)
{
	return true;
}

static struct site_host describe(const struct site *site G_GNUC_UNUSED,
				 const struct settings *settings G_GNUC_UNUSED)
{
	return (struct site_host){ .cpus = 1, .check_installed = is_installed };
}

static bool open_site(struct site *site G_GNUC_UNUSED,
		      const struct repeat_options *options G_GNUC_UNUSED,
		      GError **error G_GNUC_UNUSED)
{
	return true;
}

static bool rehearse(struct site *site G_GNUC_UNUSED,
		     const struct repeat_order *order G_GNUC_UNUSED,
		     GError **error G_GNUC_UNUSED)
{
	return true;
}

/* Round N takes 10 * N seconds, but round 1 fails. */
static bool run(struct site *site G_GNUC_UNUSED,
		const struct repeat_order *order, GError **error)
{
	unsigned int round = order->trial->round;
	const struct guest_record guest = { .measured = true,
					    .value = 10 * round };
	const struct repeat_outcome outcome = {
		.failure = round == 1 ? "it hung" : NULL, .guests = 1
	};
	struct repeat_writer *writer;

	if (runs == runs_allowed)
		return lab_fail(error, "the site is gone");
	runs++;
	writer = repeat_writer_open(order->options->dir, order->trial, NULL);
	assert_true(repeat_writer_guest(writer, 0, &guest, NULL));
	assert_true(repeat_writer_finish(writer, &outcome, NULL));
	repeat_writer_free(writer);
	return true;
}

static struct policy fixed;
static bool enough;

static const struct trial *next(struct policy *policy)
{
	return enough ? NULL : fixed.next(policy);
}

/* It has had enough once a repeat takes over 25 s. */
static void learn(struct policy *policy, const struct trial *trial,
		  const GArray *figures)
{
	double value =
		figures ? g_array_index(figures, struct figure_value, 0).value :
			  -1;

	g_string_append_printf(learnt, "%u:%g ", trial->round, value);
	enough = value > 25;
	fixed.learn(policy, trial, figures);
}

static bool run_in(const char *dir, const char *conclusion)
{
	static const char *const phase;
	g_autoptr(experiment_t) experiment =
		experiment_parse("x.ini", TEXT, strlen(TEXT), NULL);
	g_autoptr(policy_t) policy =
		policy_rounds(experiment, SHARD_WHOLE, dir, NULL, NULL);
	struct site site = { .name = "nowhere",
			     .phase = &phase,
			     .describe = describe,
			     .open = open_site,
			     .rehearse = rehearse,
			     .run = run };
	const struct run_request request = {
		experiment, SHARD_WHOLE, true, { .dir = dir }, policy, &site
	};
	g_autoptr(GError) error = NULL;
	bool ok;

	fixed = *policy;
	policy->next = next;
	policy->learn = learn;
	g_string_truncate(learnt, 0);
	ok = runner_run(&request, &error);
	if (ok)
		assert_false(policy->conclude(policy, &error));
	assert_string_equal(error->message, conclusion);
	return ok;
}

static void a_resumed_policy_learns_the_same(void **state G_GNUC_UNUSED)
{
	char *dir = scratch_new();

	learnt = g_string_new(NULL);
	runs_allowed = 2;
	assert_false(run_in(dir, "the site is gone"));
	assert_string_equal(learnt->str, "0:0 1:-1 ");
	runs_allowed = 9;
	assert_true(run_in(dir, "1 of 4 repeats failed"));
	assert_string_equal(learnt->str, "0:0 1:-1 2:20 3:30 ");
	assert_int_equal(runs, 4);
	scratch_free(dir);
}

static void settings_survive_the_journey(void **state G_GNUC_UNUSED)
{
	g_autoptr(experiment_t) file =
		experiment_load("tests/data/every-setting.ini", NULL);
	const struct settings *sent = &file->cells[1].settings;
	g_autoptr(json_object) values = settings_save(sent);
	struct settings got = {};

	assert_true(settings_load(&got, values, sent->directory, NULL));
	assert_string_equal(got.share, sent->share);
	assert_string_equal(got.kernel, sent->kernel);
	assert_true(g_strv_equal((void *)got.job, (void *)sent->job));
	assert_true(CPU_EQUAL(&got.host_cpus, &sent->host_cpus));
	assert_int_equal(got.warmup_ns, sent->warmup_ns);
	assert_int_equal(got.host->len, sent->host->len);
	settings_clear(&got);
}

static bool open_with(const char *dir, const char *first, const char *second)
{
	g_autofree char *text = g_strdup_printf(
		TEXT "[arm a]\nvcpus = %s\n[arm b]\nvcpus = %s\n", first,
		second);
	g_autoptr(experiment_t) file =
		experiment_parse("x.ini", text, strlen(text), NULL);
	g_auto(path_lock) lock =
		results_open(dir, file, SHARD_WHOLE, true, NULL);
	const struct trial trial = { .cell = file->cells, .round = 7 };
	const struct repeat_options options = { .dir = dir };

	runs_allowed = runs + 1;
	if (!repeat_is_saved(dir, &trial))
		run(NULL,
		    &(struct repeat_order){ .trial = &trial,
					    .options = &options },
		    NULL);
	return lock >= 0;
}

static void a_cell_without_repeats_may_change(void **state G_GNUC_UNUSED)
{
	g_autoptr(results_t) results = NULL;
	g_autofree char *copy = NULL;
	char *dir = scratch_new();

	assert_true(open_with(dir, "1", "2"));
	assert_true(open_with(dir, "1", "3"));
	assert_false(open_with(dir, "4", "5"));
	results = results_read(dir, NULL);
	assert_string_equal(json_get_text(results_cell(results, 0, 1),
					  "settings.vcpus", ""),
			    "3");
	copy = file_text(dir, RESULTS_EXPERIMENT);
	assert_non_null(strstr(copy, "vcpus = 3"));
	scratch_free(dir);
}

/* Three repeats of 10 s by the estimate, of which the second takes 100 s. */
static void the_bar_only_advances(void **state G_GNUC_UNUSED)
{
	static const int seconds[] = { 5, 100, 10 };
	struct eta eta = { .expected_ns = 30e9, .own_ns = 10e9 };
	double last = -1;
	int repeat, spent;

	for (repeat = 0; repeat < 3; repeat++) {
		for (spent = 0; spent < seconds[repeat]; spent++) {
			struct eta_reading now = eta_read(&eta, spent * 1e9);

			assert_true(now.fraction > last && now.fraction < 1);
			assert_int_equal(now.left_ns < 0,
					 repeat == 1 && spent >= 5);
			last = now.fraction;
		}
		eta.finished_ns += eta.own_ns;
		eta.taken_ns += spent * 1e9;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_resumed_policy_learns_the_same),
		cmocka_unit_test(settings_survive_the_journey),
		cmocka_unit_test(the_bar_only_advances),
		cmocka_unit_test(a_cell_without_repeats_may_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
