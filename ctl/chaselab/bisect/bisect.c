// SPDX-License-Identifier: GPL-2.0-or-later
#include "bisect/bench.h"
#include "bisect/ground.h"
#include "bisect/history.h"
#include "compare/analysis/facts.h"
#include "compare/analysis/judgement.h"
#include "compare/output/compare.h"
#include "results/directory.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"

#define STATE	     "bisect.json"
#define MAX_SUSPECTS 20

/**
 * struct bisection - one, in progress
 * @bench: measures
 * @history: the commits
 * @ground: the kernels that must stay
 * @metric: as the two ends have it
 * @heading: likewise; see struct reading
 * @step: from the good end to the bad one, in that unit
 * @runs: for each commit, how many single runs the search has had
 * @checks: how many suspects have been measured afresh
 * @tables: for each commit, the results of that, or NULL
 * @error: why a probe failed
 */
struct bisection {
	struct bench bench;
	struct history history;
	struct ground ground;
	struct metric metric;
	const char *heading;
	double step;
	unsigned int *runs;
	unsigned int checks;
	GHashTable *tables;
	GError **error;
};

static const char *hash_of(const struct bisection *self, unsigned int commit)
{
	return self->history.hashes->pdata[commit];
}

/* It holds what the bisection was started with. */
static bool open_state(const struct bisection *self)
{
	const struct bisect_request *request = self->bench.request;
	g_autofree char *path = g_build_filename(self->bench.dir, STATE, NULL);
	g_autofree char *digest = g_compute_checksum_for_string(
		G_CHECKSUM_MD5, self->bench.text, -1);
	g_autoptr(json_object) state = json_object_new_object(), saved = NULL;
	json_object *wanted = json_add_object(state, "request");

	json_set_text(wanted, "good", hash_of(self, 0));
	json_set_text(wanted, "bad",
		      hash_of(self, self->history.hashes->len - 1));
	json_set_text(wanted, "build", request->build);
	json_set_text(wanted, "as", request->setting);
	json_set_text(wanted, "metric", request->metric);
	json_set_text(wanted, "experiment file", digest);
	json_set_bool(wanted, "nested", request->nested);
	json_set_text(wanted, "site", request->site);
	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return json_save(path, state, self->error);
	saved = json_load(path, self->error);
	json_object_object_foreach(wanted, key, value)
		if (saved &&
		    !json_object_equal(
			    value, json_get(json_get(saved, "request"), key)))
			return lab_fail(
				self->error,
				"%s holds a bisection with another %s: name another directory",
				request->options.dir, key);
	return saved;
}

static bool pass_over(struct bisection *self, unsigned int commit,
		      const char *cause)
{
	note("passing over %.12s: %s", hash_of(self, commit), cause);
	search_skip(self->history.search, commit);
	return true;
}

static const struct measure *measure_in(const struct bisection *self,
					const struct dataset *dataset)
{
	return row_measure(dataset->rows->pdata[0], self->metric.name);
}

/* From its first arm to its second, in the unit of the two ends; 0 unless they differ. */
static double step_in(const struct bisection *self,
		      const struct dataset *dataset)
{
	const struct measure *measure = measure_in(self, dataset);
	struct judgement row = judgement_of(dataset_cell(dataset, 1), measure);
	double step = row.test.arm.mean - row.test.base.mean;

	if (!verdict_differs(row.verdict))
		return 0;
	unit_convert(&step, measure->metric.unit ?: "",
		     self->metric.unit ?: "");
	return step;
}

/* Passes the values of @arm to the search, in the unit that the two ends have. */
static void feed(struct bisection *self, const struct dataset *dataset,
		 unsigned int arm, unsigned int commit)
{
	const struct measure *measure = measure_in(self, dataset);
	const GArray *values =
		cell_values(dataset_cell(dataset, arm), measure)->numbers;
	const double *value;
	double factor = 1;

	if (!values)
		pass_over(self, commit, "its repeat failed");
	else if (measure->doubt)
		pass_over(self, commit, measure->doubt);
	else if (measure->heading != self->heading ||
		 unit_convert(&factor, measure->metric.unit ?: "",
			      self->metric.unit ?: "") > UNIT_ROUGH)
		pass_over(self, commit,
			  "its metric has another unit than the two ends'");
	else
		for_each_element(value, values)
			search_add(self->history.search, commit,
				   factor * *value);
}

static bool check_ground(struct bisection *self, const struct dataset *dataset,
			 const char *name)
{
	const char *mark = ground_moved(&self->ground, dataset);

	return !mark ||
	       lab_fail(
		       self->error,
		       "%s has changed during the bisection: go back to the first kernel and delete %s/%s, or name another directory",
		       mark, self->bench.dir, name);
}

static bool probe_once(void *data, unsigned int commit)
{
	struct bisection *self = data;
	g_autofree char *name = g_strdup_printf(
		"runs/%s-%u", hash_of(self, commit), self->runs[commit]++);
	g_autoptr(dataset_t) dataset = NULL;
	g_autoptr(GError) cause = NULL;
	bool broken;

	dataset = bench_run(&self->bench, name, ARGV(hash_of(self, commit)),
			    (struct looks){ 0, 1 }, &broken, &cause);
	if (dataset) {
		feed(self, dataset, 0, commit);
		return check_ground(self, dataset, name);
	}
	if (broken)
		return pass_over(self, commit, cause->message);
	g_propagate_error(self->error, g_steal_pointer(&cause));
	return false;
}

static bool probe_afresh(void *data, unsigned int parent, unsigned int commit,
			 bool *differ)
{
	struct bisection *self = data;
	g_autofree char *name = g_strdup_printf("check%u-%.12s", ++self->checks,
						hash_of(self, commit));
	u64 least = MAX(self->bench.own_repeats, SEARCH_LEAST);
	struct dataset *dataset;
	double share;
	bool broken;

	note("measuring %.12s against its parent", hash_of(self, commit));
	dataset = bench_run(&self->bench, name,
			    ARGV(hash_of(self, parent), hash_of(self, commit)),
			    least < SEARCH_CHECK_MOST ?
				    (struct looks){ least, SEARCH_CHECK_MOST } :
				    (struct looks){ 0, least },
			    &broken, self->error);
	if (!dataset)
		return false;
	g_hash_table_insert(self->tables, GUINT_TO_POINTER(commit), dataset);
	feed(self, dataset, 0, parent);
	feed(self, dataset, 1, commit);
	share = step_in(self, dataset) / self->step;
	*differ = share != 0;
	if (share < SEARCH_HALF)
		note("%.12s is not shown to make half of the change",
		     hash_of(self, commit));
	return check_ground(self, dataset, name);
}

static void print_table(const struct dataset *dataset)
{
	compare_render(dataset, COMPARE_TEXT, stdout);
	putchar('\n');
}

static bool measure_ends(struct bisection *self)
{
	unsigned int bad = self->history.hashes->len - 1, counts[VERDICTS];
	struct bench *bench = &self->bench;
	g_autoptr(dataset_t) dataset = NULL;
	const struct measure *measure;
	const struct cell_data *cell;
	bool broken;

	bench->judging.metrics = *bench->metrics ? bench->metrics : NULL;
	dataset = bench_run(bench, "ends",
			    ARGV(hash_of(self, 0), hash_of(self, bad)),
			    (struct looks){ SEARCH_LEAST, SEARCH_END_MOST },
			    &broken, self->error);
	if (!dataset)
		return false;
	ground_lay(&self->ground, dataset);
	if (!check_ground(self, dataset, "ends"))
		return false;
	cell = dataset_cell(dataset, 1);
	for_each_main(measure, cell->row) {
		enum verdict verdict = judgement_of(cell, measure).verdict;

		if (!verdict_differs(verdict))
			continue;
		note("the bad end is %s in %s", verdict_names[verdict],
		     measure->metric.name);
		self->metric = measure->metric;
		self->heading = measure->heading;
		self->step = step_in(self, dataset);
		bench->metrics[0] = self->metric.name;
		bench->judging.metrics = bench->metrics;
		feed(self, dataset, 0, 0);
		feed(self, dataset, 1, bad);
		return true;
	}
	print_table(dataset);
	return lab_fail(
		self->error,
		"the two ends %s, so there is nothing to bisect between %.12s and %.12s",
		dataset_verdict(dataset, counts) == VERDICT_UNJUDGED ?
			"cannot be judged" :
			"do not differ, as far as their repeats can tell",
		hash_of(self, 0), hash_of(self, bad));
}

static bool tell(const struct bisection *self, const GArray *left, bool found)
{
	const unsigned int *commits = (void *)left->data;
	unsigned int i;

	if (found) {
		print_table(g_hash_table_lookup(self->tables,
						GUINT_TO_POINTER(*commits)));
		printf("%s changed %s: %s\n", hash_of(self, *commits),
		       self->metric.name,
		       (char *)self->history.subjects->pdata[*commits]);
		return true;
	}
	printf("These commits are left, the oldest first, with their chances:\n");
	for (i = 0; i < left->len; i++) {
		if (i == MAX_SUSPECTS - 1 && i + 1 < left->len) {
			printf("  and %u more, up to\n", left->len - 1 - i);
			i = left->len - 1;
		}
		printf("  %s %3.0f%% %s\n", hash_of(self, commits[i]),
		       100 * search_chance(self->history.search, commits[i]),
		       (char *)self->history.subjects->pdata[commits[i]]);
	}
	fflush(stdout);
	return lab_fail(
		self->error,
		"cannot tell which commit changed %s: none is shown to make half of the change, against its parent",
		self->metric.name);
}

/*
 * A merge may only have brought the change in, from a branch whose level is not
 * that of the good end. Then that branch becomes the history, and *@found is false.
 */
static bool enter_branch(struct bisection *self, unsigned int commit,
			 bool *found)
{
	const char *repo = self->bench.trees.repo;
	const struct dataset *table =
		g_hash_table_lookup(self->tables, GUINT_TO_POINTER(commit));
	g_autoptr(GPtrArray) ends = history_branches(&self->history, repo,
						     hash_of(self, commit),
						     table->arms->pdata[0]);
	const char *const *end;
	bool broken;

	for (end = STRV(ends); *end; end += 2) {
		g_autofree char *name = g_strdup_printf("branch-%.12s", end[1]);
		g_autoptr(dataset_t) dataset = NULL;

		note("measuring the branch that %.12s merged",
		     hash_of(self, commit));
		dataset = bench_run(&self->bench, name, ARGV(end[0], end[1]),
				    (struct looks){ SEARCH_LEAST,
						    SEARCH_END_MOST },
				    &broken, self->error);
		if (!dataset && broken) {
			note("passing over that branch: %s",
			     (*self->error)->message);
			g_clear_error(self->error);
			continue;
		}
		if (!dataset || !check_ground(self, dataset, name))
			return false;
		if (step_in(self, dataset) / self->step < SEARCH_HALF)
			continue;
		*found = false;
		history_clear(&self->history);
		g_hash_table_remove_all(self->tables);
		if (!history_read(&self->history, repo, end[0], end[1],
				  self->error))
			return false;
		feed(self, dataset, 0, 0);
		feed(self, dataset, 1, self->history.hashes->len - 1);
		break;
	}
	return true;
}

static bool search(struct bisection *self)
{
	const struct probe probe = { probe_once, probe_afresh, self };

	for (;;) {
		g_autofree unsigned int *runs =
			g_new0(unsigned int, self->history.hashes->len);
		g_autoptr(GArray) left = NULL;
		bool found;

		self->runs = runs;
		left = search_run(self->history.search, &probe, &found);
		if (!left || !found)
			return left && tell(self, left, false);
		if (!enter_branch(self, g_array_index(left, unsigned int, 0),
				  &found))
			return false;
		if (found)
			return tell(self, left, true);
	}
}

static bool go(struct bisection *self)
{
	const char *dir = self->bench.dir;
	g_auto(path_lock) lock = -1;

	if (!directory_is_empty(dir) && !paths_has(dir, STATE))
		return lab_fail(self->error,
				"%s is not empty, and holds no bisection", dir);
	lock = paths_lock(dir, self->error);
	return lock >= 0 && open_state(self) && measure_ends(self) &&
	       search(self);
}

bool bisect_run(const struct bisect_request *request, GError **error)
{
	g_autofree char *dir =
		g_canonicalize_filename(request->options.dir, NULL);
	g_autofree char *repo = g_canonicalize_filename(request->repo, NULL);
	g_autofree char *trees = g_build_filename(dir, "trees", NULL);
	g_autoptr(GHashTable) tables = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)dataset_free);
	g_autoptr(GTree) marks = facts_new();
	size_t size;
	g_autofree char *data =
		file_read(request->file, EXPERIMENT_MAX_BYTES, &size, error);
	g_autofree char *text =
		data ? file_decode(request->file, data, size, error) : NULL;
	struct bisection self = {
		.bench = { request,
			   dir,
			   text,
			   { trees, repo, request->build },
			   .metrics = { request->metric } },
		.ground.marks = marks,
		.tables = tables,
		.error = error,
	};
	bool ok = text && bench_check(&self.bench, error) &&
		  history_read(&self.history, repo, request->good, request->bad,
			       error) &&
		  go(&self);

	history_clear(&self.history);
	return ok;
}
