// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/comparison.h"
#include "bisect/bench.h"
#include "bisect/history.h"
#include "output/compare.h"
#include "results/directory.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/file.h"

#define STATE "bisect.json"
#define END_REPEATS \
	G_STRINGIFY(SEARCH_END_LEAST) ".." G_STRINGIFY(SEARCH_END_MOST)
#define MAX_SUSPECTS 20

/**
 * struct bisection - one, in progress
 * @bench: measures
 * @history: the commits
 * @state: what it was started with, and the commits that were passed over
 * @metric: the name in the bench's @metrics
 * @runs: for each commit, how many single runs the search has had
 * @checks: how many suspects have been measured afresh
 * @tables: for each commit, the results of that, or NULL
 * @error: why a probe failed
 */
struct bisection {
	struct bench bench;
	struct history history;
	json_object *state;
	char *metric;
	unsigned int *runs;
	unsigned int checks;
	GHashTable *tables;
	GError **error;
};

static const char *hash_of(const struct bisection *self, unsigned int commit)
{
	return self->history.hashes->pdata[commit];
}

static bool save_state(const struct bisection *self)
{
	g_autofree char *path = g_build_filename(self->bench.dir, STATE, NULL);

	return json_save(path, self->state, self->error);
}

static bool open_state(struct bisection *self)
{
	const struct bisect_request *request = self->bench.request;
	g_autofree char *path = g_build_filename(self->bench.dir, STATE, NULL);
	g_autofree char *digest = g_compute_checksum_for_string(
		G_CHECKSUM_MD5, self->bench.text, -1);
	g_autoptr(json_object) wanted = json_object_new_object();

	json_set_text(wanted, "good", hash_of(self, 0));
	json_set_text(wanted, "bad",
		      hash_of(self, self->history.hashes->len - 1));
	json_set_text(wanted, "build", request->build);
	json_set_text(wanted, "as", request->setting);
	json_set_text(wanted, "metric", request->metric);
	json_set_text(wanted, "experiment file", digest);
	json_set_bool(wanted, "nested", request->nested);
	if (request->site)
		json_set_text(wanted, "site", request->site);
	if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
		self->state = json_object_new_object();
		json_set_ref(self->state, "request", wanted);
		json_add_object(self->state, "skipped");
		return save_state(self);
	}
	self->state = json_load(path, self->error);
	if (self->state && !json_get_object(self->state, "skipped"))
		return lab_fail(self->error, "%s is damaged", path);
	json_object_object_foreach(wanted, key, value)
		if (self->state &&
		    !json_object_equal(
			    value,
			    json_get(json_get(self->state, "request"), key)))
			return lab_fail(
				self->error,
				"%s holds a bisection with another %s: name another directory",
				request->options.dir, key);
	return self->state;
}

/* Passes the values of @arm to the search. Returns whether there were any. */
static bool feed(const struct bisection *self, const struct dataset *dataset,
		 unsigned int arm, unsigned int commit)
{
	const struct row *row = dataset->rows->pdata[0];
	const GArray *values =
		group_values(row->groups->pdata[arm], self->metric);
	const double *value;

	if (values)
		for_each_element(value, values)
			search_add(self->history.search, commit, *value);
	return values;
}

static bool pass_over(struct bisection *self, unsigned int commit,
		      const char *cause)
{
	note("passing over %.12s: %s", hash_of(self, commit), cause);
	search_skip(self->history.search, commit);
	return true;
}

static bool probe_once(void *data, unsigned int commit)
{
	struct bisection *self = data;
	unsigned int round = self->runs[commit]++;
	g_autofree char *name =
		g_strdup_printf("runs/%s-%u", hash_of(self, commit), round);
	json_object *skipped = json_get(self->state, "skipped");
	g_autoptr(dataset_t) dataset = NULL;
	g_autoptr(GError) cause = NULL;
	bool broken;

	if (json_get(skipped, name))
		return pass_over(self, commit,
				 json_get_text(skipped, name, ""));
	dataset = bench_run(&self->bench, name, ARGV(hash_of(self, commit)),
			    "1", &broken, &cause);
	if (dataset)
		return feed(self, dataset, 0, commit) ||
		       pass_over(self, commit, "its repeat failed");
	if (!broken) {
		g_propagate_error(self->error, g_steal_pointer(&cause));
		return false;
	}
	json_set_text(skipped, name, cause->message);
	return save_state(self) && pass_over(self, commit, cause->message);
}

static bool probe_afresh(void *data, unsigned int parent, unsigned int commit)
{
	struct bisection *self = data;
	g_autofree char *name = g_strdup_printf("check%u-%.12s", ++self->checks,
						hash_of(self, commit));
	bool own_repeats =
		g_regex_match_simple("^\\s*repeats\\b", self->bench.text,
				     G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
	struct dataset *dataset;
	bool broken;

	note("measuring %.12s against its parent", hash_of(self, commit));
	dataset =
		bench_run(&self->bench, name,
			  ARGV(hash_of(self, parent), hash_of(self, commit)),
			  own_repeats ? NULL : G_STRINGIFY(SEARCH_CHECK_ROUNDS),
			  &broken, self->error);
	if (!dataset)
		return false;
	g_hash_table_insert(self->tables, GUINT_TO_POINTER(commit), dataset);
	return (feed(self, dataset, 0, parent) ||
		pass_over(self, parent, "its repeats failed")) &&
	       (feed(self, dataset, 1, commit) ||
		pass_over(self, commit, "its repeats failed"));
}

static void print_table(const struct dataset *dataset)
{
	g_autoptr(GString) out = g_string_new(NULL);

	compare_render(dataset, COMPARE_TEXT, out);
	printf("%s\n", out->str);
}

static bool measure_ends(struct bisection *self)
{
	unsigned int bad = self->history.hashes->len - 1;
	g_autoptr(dataset_t) dataset = NULL;
	const struct metric *metric;
	const struct row *row;
	bool broken;

	dataset = bench_run(&self->bench, "ends",
			    ARGV(hash_of(self, 0), hash_of(self, bad)),
			    END_REPEATS, &broken, self->error);
	if (!dataset)
		return false;
	row = dataset->rows->pdata[0];
	for_each_item(metric, row->metrics) {
		enum verdict verdict =
			comparison_of(row, metric->name, 1).verdict;

		if (!metric->headline ||
		    (verdict != VERDICT_BETTER && verdict != VERDICT_WORSE))
			continue;
		note("the bad end is %s in %s", verdict_names[verdict],
		     metric->name);
		self->metric = g_strdup(metric->name);
		self->bench.metrics[0] = self->metric;
		return feed(self, dataset, 0, 0) && feed(self, dataset, 1, bad);
	}
	print_table(dataset);
	return lab_fail(
		self->error,
		"the two ends do not differ, as far as their repeats can tell, so there is nothing to bisect");
}

static bool tell(const struct bisection *self, const GArray *left, bool found)
{
	const unsigned int *commits = (void *)left->data;
	unsigned int i;

	if (found) {
		print_table(g_hash_table_lookup(self->tables,
						GUINT_TO_POINTER(*commits)));
		printf("%s changed %s: %s\n", hash_of(self, *commits),
		       self->metric,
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
	return lab_fail(self->error, "cannot tell which commit changed %s",
			self->metric);
}

static bool go(struct bisection *self)
{
	const struct probe probe = { probe_once, probe_afresh, self };
	const char *dir = self->bench.dir;
	g_auto(path_lock) lock = -1;
	g_autoptr(GArray) left = NULL;
	bool found;

	if (!directory_is_empty(dir) && !paths_has(dir, STATE))
		return lab_fail(self->error,
				"%s is not empty, and holds no bisection", dir);
	lock = paths_lock(dir, self->error);
	self->runs = g_new0(unsigned int, self->history.hashes->len);
	if (lock >= 0 && open_state(self) && measure_ends(self))
		left = search_run(self->history.search, &probe, &found);
	return left && tell(self, left, found);
}

bool bisect_run(const struct bisect_request *request, GError **error)
{
	g_autofree char *dir =
		g_canonicalize_filename(request->options.dir, NULL);
	g_autofree char *repo = g_canonicalize_filename(request->repo, NULL);
	g_autofree char *trees = g_build_filename(dir, "trees", NULL);
	g_autoptr(GHashTable) tables = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)dataset_free);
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
			   { request->metric } },
		.tables = tables,
		.error = error,
	};
	bool ok = text && bench_check(&self.bench, error) &&
		  history_read(&self.history, repo, request->good, request->bad,
			       error) &&
		  go(&self);

	history_clear(&self.history);
	json_object_put(self.state);
	g_free(self.metric);
	g_free(self.runs);
	return ok;
}
