// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "alloc.h"
#include "debugfs.h"
#include "run.h"

#define LONGEST_WRITE SZ_16K

/* A knob's file. */
struct knob_file {
	struct kchase_settings *settings;
	const struct kchase_knob *knob;
};

/**
 * struct knob_dir - the directory of a workload, or of the run's options
 * @defaults: what its files hold
 * @files: by knob id
 */
struct knob_dir {
	struct kchase_settings defaults;
	struct knob_file files[KCHASE_A_KNOB_MAX + 1];
};

static struct dentry *root;

/* Guards the defaults and the last refusal. */
static DEFINE_MUTEX(text_lock);
static struct knob_dir run_dir, workload_dirs[KCHASE_NR_WORKLOADS];
static struct kchase_error last_refusal;

/* A write() can return only a number, so the reason goes where it can be read. */
static int note_outcome(int err, const struct kchase_error *error)
{
	mutex_lock(&text_lock);
	kchase_error_set(&last_refusal, "%s", err ? error->text : "");
	mutex_unlock(&text_lock);
	if (err)
		pr_notice("%s\n", error->text);
	return err;
}

static bool sets_length(const struct kchase_settings *settings)
{
	return kchase_knob_given(settings, KCHASE_A_KNOB_INTERVALS) ||
	       kchase_knob_given(settings, KCHASE_A_KNOB_DURATION);
}

static void apply_defaults(struct kchase_settings *settings,
			   const struct kchase_settings *defaults)
{
	u64 wanted = defaults->given & ~settings->given;
	const struct kchase_knob *knob;

	/* Either way of giving the window's length overrides both files. */
	if (sets_length(settings))
		wanted &= ~(BIT_ULL(KCHASE_A_KNOB_INTERVALS) |
			    BIT_ULL(KCHASE_A_KNOB_DURATION));
	kchase_for_each_knob(knob, settings->schema)
		if (wanted & BIT_ULL(knob->id))
			kchase_knob_copy(settings, defaults, knob);
}

static int start(char *jobs, struct kchase_error *error)
{
	struct kchase_spec *spec = kchase_alloc(sizeof(*spec), NUMA_NO_NODE);
	u64 run_id;
	int err;
	u32 i;

	if (!spec)
		return kchase_refuse(error, -ENOMEM,
				     "no memory for the request");
	err = kchase_spec_parse(spec, jobs, error);
	if (!err) {
		mutex_lock(&text_lock);
		apply_defaults(&spec->options, &run_dir.defaults);
		for (i = 0; i < spec->nr_jobs; i++) {
			struct kchase_settings *job = &spec->jobs[i];

			apply_defaults(job,
				       &workload_dirs[kchase_workload_of(job)]
						.defaults);
		}
		mutex_unlock(&text_lock);
		err = kchase_start(spec, &run_id, error);
	}
	kvfree(spec);
	return err;
}

int kchase_debugfs_start(const char *jobs)
{
	char *copy = kstrdup(jobs, GFP_KERNEL);
	struct kchase_error error;
	int err;

	if (!copy)
		return -ENOMEM;
	err = note_outcome(start(copy, &error), &error);
	kfree(copy);
	return err;
}

static int control(char *line, struct kchase_error *error)
{
	if (!strcmp(line, "go"))
		return kchase_go(KCHASE_NONE, error);
	if (!strcmp(line, "wait"))
		return kchase_wait(error);
	/* A script's next line may be a start, so this waits for the threads. */
	if (!strcmp(line, "stop"))
		return kchase_stop(KCHASE_NONE, true, error);
	if (!strncmp(line, "start", 5) && (!line[5] || isspace(line[5])))
		return start(skip_spaces(line + 5), error);
	return kchase_refuse(
		error, -EINVAL,
		"unknown command '%.40s': it must be start JOBS, go, stop or wait",
		line);
}

static int set_knob(const struct knob_file *file, const char *text,
		    struct kchase_error *error)
{
	int err;

	mutex_lock(&text_lock);
	err = kchase_knob_parse(file->settings, file->knob, text, error);
	mutex_unlock(&text_lock);
	return err;
}

static int take_write(struct file *file, const char __user *buf, size_t count,
		      struct kchase_error *error)
{
	const struct knob_file *knob = file_inode(file)->i_private;
	char *text;
	int err;

	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return kchase_refuse(
			error, -EPERM,
			"writing needs CAP_SYS_ADMIN in the initial user namespace");
	if (count > LONGEST_WRITE)
		return kchase_refuse(error, -E2BIG,
				     "a write is at most %d bytes",
				     LONGEST_WRITE);
	text = memdup_user_nul(buf, count);
	if (IS_ERR(text))
		return kchase_refuse(error, (int)PTR_ERR(text),
				     "cannot copy what was written");
	if (strlen(text) != count)
		err = kchase_refuse(error, -EINVAL, "a write must be text");
	else if (knob)
		err = set_knob(knob, strim(text), error);
	else
		err = control(strim(text), error);
	kfree(text);
	return err;
}

static ssize_t text_write(struct file *file, const char __user *buf,
			  size_t count, loff_t *pos)
{
	struct kchase_error error;

	return note_outcome(take_write(file, buf, count, &error), &error) ?:
		       (ssize_t)count;
}

static int knob_show(struct seq_file *seq, void *unused)
{
	char *buf = kchase_alloc(KCHASE_LIST_LEN, NUMA_NO_NODE);
	const struct knob_file *file = seq->private;

	if (!buf)
		return -ENOMEM;
	mutex_lock(&text_lock);
	/* Sizes are plain bytes, for scripts to do sums with. */
	if (file->knob->type == KCHASE_KNOB_SIZE &&
	    file->settings->value[file->knob->id] != KCHASE_NONE)
		seq_printf(seq, "%llu\n",
			   file->settings->value[file->knob->id]);
	else
		seq_printf(seq, "%s\n",
			   kchase_knob_text(buf, file->settings, file->knob));
	mutex_unlock(&text_lock);
	kvfree(buf);
	return 0;
}

static int knob_open(struct inode *inode, struct file *file)
{
	return single_open(file, knob_show, inode->i_private);
}

static const struct file_operations knob_fops = {
	.owner = THIS_MODULE,
	.open = knob_open,
	.read = seq_read,
	.write = text_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.write = text_write,
};

static int error_show(struct seq_file *seq, void *unused)
{
	mutex_lock(&text_lock);
	if (last_refusal.text[0])
		seq_printf(seq, "%s\n", last_refusal.text);
	mutex_unlock(&text_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(error);

static int check_made(const struct dentry *dentry)
{
	return PTR_ERR(dentry) == -ENOMEM ? -ENOMEM : 0;
}

int kchase_debugfs_add(struct dentry *dir, const char *name, umode_t mode,
		       const void *data, const struct file_operations *fops)
{
	return check_made(
		debugfs_create_file(name, mode, dir, (void *)data, fops));
}

static int add_knobs(struct knob_dir *knobs, const struct kchase_schema *schema)
{
	struct dentry *dir = debugfs_create_dir(schema->name, root);
	const struct kchase_knob *knob;
	int err = check_made(dir);

	kchase_settings_init(&knobs->defaults, schema);
	kchase_for_each_knob(knob, schema) {
		struct knob_file *file = &knobs->files[knob->id];

		*file = (struct knob_file){ &knobs->defaults, knob };
		if (!err)
			err = kchase_debugfs_add(dir, knob->name, 0644, file,
						 &knob_fops);
	}
	return err;
}

int kchase_debugfs_init(void)
{
	int err, i;

	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	err = check_made(root) ?: add_knobs(&run_dir, &kchase_run_schema);
	for (i = 0; !err && i < KCHASE_NR_WORKLOADS; i++)
		err = add_knobs(&workload_dirs[i], &kchase_schemas[i]);
	if (!err)
		err = kchase_debugfs_add_results(root);
	if (!err)
		err = kchase_debugfs_add(root, "error", 0444, NULL,
					 &error_fops);
	if (!err)
		err = kchase_debugfs_add(root, "control", 0200, NULL,
					 &control_fops);
	return err;
}

void kchase_debugfs_exit(void)
{
	debugfs_remove(root);
}
