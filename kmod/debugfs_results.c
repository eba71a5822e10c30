// SPDX-License-Identifier: GPL-2.0
/* Lines of key=value, named as in the JSON. Mode 0444 keeps them in lockdown. */
#include <linux/module.h>
#include <linux/seq_file.h>

#include "alloc.h"
#include "debugfs.h"
#include "run.h"

/**
 * struct view - a file that shows part of a snapshot
 * @name: of the file
 * @show: prints it
 * @table: for show_table()
 */
struct view {
	const char *name;
	int (*show)(struct seq_file *seq, const struct kchase_result *result,
		    const struct view *view);
	unsigned int table;
};

static void show_field(struct seq_file *seq, const struct kchase_field *field,
		       const void *data)
{
	char buf[KCHASE_FIELD_LEN];
	const char *text = kchase_field_text(buf, field, data);

	if (text && strchr(text, ' '))
		seq_printf(seq, " %s=\"%s\"", field->name, text);
	else
		seq_printf(seq, " %s=%s", field->name, text ?: "n/a");
}

static void show_record(struct seq_file *seq,
			const struct kchase_record *record, const void *data)
{
	const struct kchase_field *field;

	for (field = record->fields; field->name; field++)
		show_field(seq, field, data);
}

static void show_line(struct seq_file *seq, u64 run_id,
		      const struct kchase_record *record, const void *data)
{
	seq_printf(seq, "run_id=%llu", run_id);
	show_record(seq, record, data);
	seq_putc(seq, '\n');
}

static void show_knobs(struct seq_file *seq, const struct kchase_settings *job,
		       char *buf)
{
	const struct kchase_knob *knob;

	kchase_for_each_knob(knob, job->schema) {
		u64 value = job->value[knob->id];

		seq_printf(seq, " knobs.%s=", knob->name);
		if (value == KCHASE_NONE || kchase_knob_is_text(knob))
			seq_puts(seq, kchase_knob_text(buf, job, knob));
		else if (knob->type == KCHASE_KNOB_BOOL)
			seq_puts(seq, value ? "true" : "false");
		else
			seq_printf(seq, "%llu", value);
	}
}

static int show_stats(struct seq_file *seq, const struct kchase_result *result,
		      const struct view *view)
{
	char *buf = kchase_alloc(KCHASE_LIST_LEN, NUMA_NO_NODE);
	const struct kchase_status *status = &result->status;
	const struct kchase_figure *figure;
	u32 i;

	if (!buf)
		return -ENOMEM;
	for (i = 0; i < result->spec.nr_jobs; i++) {
		const struct kchase_settings *job = &result->spec.jobs[i];

		seq_printf(
			seq,
			"run_id=%llu state=%s interval_ns=%llu elapsed_ns=%llu workload=%s",
			result->run_id, kchase_state_name(status->state),
			status->interval_ns, status->elapsed_ns,
			job->schema->name);
		show_record(seq, &kchase_job_record, &result->jobs[i].stats);
		kchase_for_each_figure(figure, kchase_workload_of(job))
			show_field(seq, &figure->field,
				   &result->jobs[i].figures);
		show_knobs(seq, job, buf);
		seq_putc(seq, '\n');
	}
	kvfree(buf);
	return 0;
}

static int show_environment(struct seq_file *seq,
			    const struct kchase_result *result,
			    const struct view *view)
{
	show_line(seq, result->run_id, &kchase_environment_record,
		  &result->environment);
	return 0;
}

static int show_table(struct seq_file *seq, const struct kchase_result *result,
		      const struct view *view)
{
	u32 i, row;

	for (i = 0; i < result->spec.nr_jobs; i++) {
		const struct kchase_job_result *job = &result->jobs[i];

		for (row = 0; row < job->tables[view->table].count; row++)
			show_line(seq, result->run_id,
				  &kchase_table_records[view->table],
				  kchase_table_row(job, view->table, row));
	}
	return 0;
}

static const struct view views[] = {
	{ "stats", show_stats },
	{ "environment", show_environment },
	{ "threads", show_table, KCHASE_THREADS },
	{ "histogram", show_table, KCHASE_BUCKETS },
	{ "pairs", show_table, KCHASE_PAIRS },
};

static int view_show(struct seq_file *seq, void *unused)
{
	struct kchase_run *run = kchase_run_get(KCHASE_NONE);
	struct kchase_result *result = kchase_run_result(run);
	const struct view *view = seq->private;
	int err = result ? view->show(seq, result, view) : -ENOMEM;

	kchase_result_free(result);
	kchase_run_put(run);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(view);

static int status_show(struct seq_file *seq, void *unused)
{
	struct kchase_run *run = kchase_run_get(KCHASE_NONE);
	struct kchase_status status;

	kchase_run_status(run, &status);
	show_line(seq, kchase_run_id(run), &kchase_status_record, &status);
	kchase_run_put(run);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(status);

/**
 * struct reader - an open file that reads one run, and does not chase its end
 * @run: that run
 * @end: the position past the last sample, or the number of @thread's last gap
 * @sample: the one to show
 * @thread: of the run, whose gaps are being read
 * @line: the position that follows @gap's
 * @gap: the one to show
 */
struct reader {
	struct kchase_run *run;
	u64 end;
	struct kchase_sample sample;
	u32 thread;
	loff_t line;
	struct kchase_gap gap;
};

static void *samples_start(struct seq_file *seq, loff_t *pos)
{
	struct reader *reader = seq->private;
	u64 position = *pos;

	if (position >= reader->end)
		return NULL;
	if (!kchase_samples_read(reader->run, &position, &reader->sample))
		return kchase_run_is_evicted(reader->run) ? ERR_PTR(-ESTALE) :
							    NULL;
	if (position >= reader->end)
		return NULL;
	*pos = position;
	return reader;
}

static int samples_show(struct seq_file *seq, void *data)
{
	const struct reader *reader = data;

	show_line(seq, kchase_run_id(reader->run), &kchase_sample_record,
		  &reader->sample);
	return 0;
}

static void turn_to(struct reader *reader, u32 thread)
{
	reader->thread = thread;
	reader->end = kchase_gaps_count(reader->run, thread);
	reader->gap = (struct kchase_gap){};
}

/* seq_file asks for the first line, for the same one again, or for the next. */
static void *gaps_start(struct seq_file *seq, loff_t *pos)
{
	struct reader *reader = seq->private;

	if (!*pos) {
		turn_to(reader, 0);
		reader->line = 0;
	}
	while (reader->line <= *pos && reader->end != KCHASE_NONE) {
		struct kchase_gaps_read read = { reader->gap.number,
						 reader->gap.total_ns };

		if (read.number >= reader->end) {
			turn_to(reader, reader->thread + 1);
			continue;
		}
		if (!kchase_gaps_read(reader->run, reader->thread, &read,
				      &reader->gap))
			return ERR_PTR(-ESTALE);
		reader->line++;
	}
	return reader->end == KCHASE_NONE ? NULL : reader;
}

static int gaps_show(struct seq_file *seq, void *data)
{
	const struct reader *reader = data;

	show_line(seq, kchase_run_id(reader->run), &kchase_gap_record,
		  &reader->gap);
	return 0;
}

static void *reader_next(struct seq_file *seq, void *unused, loff_t *pos)
{
	++*pos;
	return seq->op->start(seq, pos);
}

static void reader_stop(struct seq_file *seq, void *unused)
{
}

static const struct seq_operations samples_ops = {
	.start = samples_start,
	.next = reader_next,
	.stop = reader_stop,
	.show = samples_show,
};

static const struct seq_operations gaps_ops = {
	.start = gaps_start,
	.next = reader_next,
	.stop = reader_stop,
	.show = gaps_show,
};

static int reader_open(struct inode *inode, struct file *file)
{
	struct reader *reader =
		__seq_open_private(file, inode->i_private, sizeof(*reader));

	if (!reader)
		return -ENOMEM;
	reader->run = kchase_run_get(KCHASE_NONE);
	reader->end = kchase_samples_end(reader->run);
	return 0;
}

static int reader_release(struct inode *inode, struct file *file)
{
	const struct seq_file *seq = file->private_data;
	const struct reader *reader = seq->private;

	kchase_run_put(reader->run);
	return seq_release_private(inode, file);
}

static const struct file_operations reader_fops = {
	.owner = THIS_MODULE,
	.open = reader_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = reader_release,
};

int kchase_debugfs_add_results(struct dentry *dir)
{
	int err = kchase_debugfs_add(dir, "status", 0444, NULL, &status_fops);
	size_t i;

	for (i = 0; !err && i < ARRAY_SIZE(views); i++)
		err = kchase_debugfs_add(dir, views[i].name, 0444, &views[i],
					 &view_fops);
	if (!err)
		err = kchase_debugfs_add(dir, "samples", 0444, &samples_ops,
					 &reader_fops);
	if (!err)
		err = kchase_debugfs_add(dir, "gaps", 0444, &gaps_ops,
					 &reader_fops);
	return err;
}
