// SPDX-License-Identifier: GPL-2.0-or-later
/* Tables with a row for each case and arm, which explain the main metric. */

#include <kchase/schemas.h>

#include "compare/output/tables.h"
#include "util/argv.h"
#include "util/text.h"

/* A case is in the table of a @job if this is true of one of its cells. */
typedef bool digest_applies(const struct kchase_digest *digest,
			    const struct cell_data *cell,
			    const struct job_data *job);

/* The heading of a column that compares with the baseline. */
static const char change[] = "change";

/* Without a stall, samples only count the intervals. */
static bool samples_matter(const struct kchase_digest *digest G_GNUC_UNUSED,
			   const struct cell_data *cell,
			   const struct job_data *job)
{
	return cell_mean(cell, job->prefix, "stalls") > 0;
}

static bool is_declared(const struct kchase_digest *digest,
			const struct cell_data *cell,
			const struct job_data *job)
{
	const struct job_data *own = jobs_find(cell->jobs, job->prefix);

	return own && own->workload >= 0 &&
	       kchase_results_schemas[own->workload].digest == digest &&
	       !isnan(cell_mean(cell, job->prefix, digest->columns->metric));
}

static bool memory_matters(const struct kchase_digest *digest G_GNUC_UNUSED,
			   const struct cell_data *cell,
			   const struct job_data *job)
{
	return !job->index && (cell_mean(cell, "", "swap_ins") > 0 ||
			       cell_mean(cell, "", "zswap_ins") > 0 ||
			       cell_mean(cell, "", "memory_pressure_pct") >= 1);
}

static const struct kchase_digest samples = { "Total samples, and the rate",
					      { { "samples", "total_samples" },
						{ change, "total_samples" },
						{ "stalls", "stalls" },
						{ "ops/s", "ops_per_s" },
						{ change, "ops_per_s" },
						{ "per op", "ns_per_op" } },
					      NULL };

static const struct kchase_digest memory = {
	"Host memory",
	{ { "swap-ins/s", "swap_ins_per_s" },
	  { "refaults/s", "refaults_per_s" },
	  { "PSI", "memory_pressure_pct" },
	  { "host PSI", "host_memory_pressure_pct" },
	  { "steal", "steal_pct" },
	  { "longest gap", "max_gap_ns" } },
	"Swap-ins and refaults are pages; PSI is the share of the time in which some task of the guests waited for memory, and host PSI is the same for any task of the host, which includes swap I/O."
};

static bool is_shown(const struct dataset *dataset,
		     const struct kchase_column *column)
{
	return column->heading != change || dataset->arms->len > 1;
}

static struct block *start_table(GPtrArray *document,
				 const struct dataset *dataset,
				 const struct kchase_digest *digest,
				 const struct job_data *job)
{
	g_autoptr(GPtrArray) headings = argv_new();
	const struct kchase_column *column;
	const char *which = job_title(job);

	for (column = digest->columns; column->heading; column++)
		if (is_shown(dataset, column))
			argv_add(headings, "%s", column->heading);
	return table_of_means(document,
			      text_intern("%s%s%s", digest->title,
					  *which ? ", " : "", which),
			      STRV(headings), digest->note);
}

static void add_row(struct block *table, const struct kchase_digest *digest,
		    const struct cell_data *cell, const struct job_data *job)
{
	const struct kchase_column *column;

	table_row(table, cell_name(cell));
	for (column = digest->columns; column->heading; column++) {
		const struct measure *own =
			row_measure(cell->row, text_intern("%s%s", job->prefix,
							   column->metric));

		if (!is_shown(cell->row->dataset, column))
			continue;
		/* The host's metrics are no group's. */
		if (column->heading != change)
			table_means(table, cell,
				    own || digest != &memory ? job->prefix : "",
				    ARGV(column->metric));
		else if (cell->arm)
			table_change(table, cell, own);
		else
			table_text(table, "");
	}
}

static void add_table(GPtrArray *document, const struct dataset *dataset,
		      const struct kchase_digest *digest,
		      digest_applies *applies, const struct job_data *job)
{
	const struct cell_data *cell;
	struct block *table = NULL;
	const struct row *row;

	for_each_item(row, dataset->rows) {
		bool shown = false;

		for_each_item(cell, row->cells) {
			const struct job_data *own =
				jobs_find(cell->jobs, job->prefix);

			/* A command has the host's table too. */
			shown |= (own ? !own->load : !*job->prefix) &&
				 applies(digest, cell, job);
		}
		if (!shown)
			continue;
		table = table ?: start_table(document, dataset, digest, job);
		for_each_item(cell, row->cells)
			add_row(table, digest, cell, job);
	}
	document_prune(document, table);
}

static void add_tables(GPtrArray *document, const struct dataset *dataset,
		       const struct kchase_digest *digest,
		       digest_applies *applies)
{
	const struct job_data *job;

	for_each_element(job, dataset->jobs)
		add_table(document, dataset, digest, applies, job);
	if (!dataset->jobs->len)
		add_table(document, dataset, digest, applies,
			  &(struct job_data){ .prefix = "", .group = "" });
}

void section_digests(GPtrArray *document, const struct dataset *dataset)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	unsigned int i;

	/* A CSV file's metrics may have these names, and mean something else. */
	if (!dataset->directories->len)
		return;
	add_tables(document, dataset, &samples, samples_matter);
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++) {
		const struct kchase_digest *own =
			kchase_results_schemas[i].digest;

		if (own && g_hash_table_add(seen, (void *)own))
			add_tables(document, dataset, own, is_declared);
	}
	add_tables(document, dataset, &memory, memory_matters);
}
