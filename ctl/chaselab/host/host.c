// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "host/attribute.h"
#include "host/cgroups.h"
#include "host/host.h"
#include "host/module.h"
#include "host/params.h"
#include "host/survey.h"
#include "host/swap.h"
#include "host/sysfs.h"
#include "util/error.h"

/*
 * A run that sets knobs holds this alone, and runs that set none share it:
 * they would otherwise measure a host that changes under them.
 */
#define KNOBS_LOCK JOURNAL_DIR "/knobs.lock"

struct host {
	struct journal *journal;
	int lock_fd;
	bool exclusive;
	GPtrArray *warnings;
};

static bool undo(const struct change *change, GError **error)
{
	static const struct {
		const char *kind;
		journal_undo_fn *undo;
	} kinds[] = {
		{ "file", attribute_undo },
		{ "module", module_undo_reload },
		{ "loaded", module_undo_load },
		{ "swap", swap_undo },
		{ "zram", swap_undo_zram },
		{ "cgroup", cgroups_undo_group },
		{ "controller", cgroups_undo_controller },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(change->kind, kinds[i].kind))
			return kinds[i].undo(change, error);
	return lab_fail(error, "this version cannot undo a change of kind '%s'",
			change->kind);
}

bool host_recover(GPtrArray *undone, GError **error)
{
	return journal_recover(undo, undone, error);
}

struct host *host_new(void)
{
	struct host *host = g_new0(struct host, 1);

	host->lock_fd = -1;
	host->warnings = g_ptr_array_new_null_terminated(1, g_free, true);
	return host;
}

struct journal *host_journal(struct host *host, GError **error)
{
	if (!host->journal)
		host->journal = journal_open(undo, error);
	return host->journal;
}

bool host_recover_first(GError **error)
{
	if (!journal_count_dead())
		return true;
	g_printerr(
		"chaselab: undoing the host changes that a killed run left\n");
	return host_recover(NULL, error);
}

static bool lock_knobs(struct host *host, bool exclusive, GError **error)
{
	g_autofree char *dir = sysfs_path(JOURNAL_DIR);
	g_autofree char *path = sysfs_path(KNOBS_LOCK);

	if (host->exclusive)
		return true;
	if (host->lock_fd < 0 && !g_mkdir_with_parents(dir, 0755))
		host->lock_fd =
			open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
	/* Without root there may be no lock to share, and nothing to guard. */
	if (host->lock_fd < 0)
		return true;
	if (flock(host->lock_fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB))
		return lab_fail(
			error,
			"another chaselab is running on this host, and one of the two changes its settings; wait for it to end");
	host->exclusive = exclusive;
	return true;
}

static bool set_one(struct host *host, const struct host_setting *setting,
		    const struct settings *settings, GError **error)
{
	if (!strcmp(setting->name, "thp"))
		return thp_set(host->journal, setting->value, settings->share,
			       error);
	if (!strcmp(setting->name, "lru_gen"))
		return lru_gen_set(host->journal, setting->value,
				   host->warnings, error);
	if (!strcmp(setting->name, "swap"))
		return swap_set(host->journal, setting->value, error);
	return true;
}

static bool set_all(struct host *host, const struct settings *settings,
		    GError **error)
{
	unsigned int i;

	if (!host_journal(host, error) ||
	    !params_set(host->journal, settings, error))
		return false;
	for (i = 0; i < settings->host->len; i++) {
		const struct host_setting *setting =
			&g_array_index(settings->host, struct host_setting, i);

		if (!set_one(host, setting, settings, error)) {
			g_prefix_error(error, "%s = %s: ", setting->name,
				       setting->value);
			return false;
		}
	}
	return true;
}

bool host_apply(struct host *host, const struct settings *settings,
		GError **error)
{
	g_autoptr(GPtrArray) lacks = g_ptr_array_new_with_free_func(g_free);
	bool changes = settings->host->len;

	/*
	 * Every repeat starts from the original host, so that no arm inherits
	 * anything, not even the contents of swap, from the one before it.
	 */
	g_ptr_array_set_size(host->warnings, 0);
	if (!lock_knobs(host, changes, error) || !host_recover_first(error) ||
	    !host_restore(host, error))
		return false;
	survey_lacks(settings, lacks);
	if (lacks->len)
		return lab_fail(error, "%s", (char *)lacks->pdata[0]);
	return !changes || set_all(host, settings, error);
}

const char *const *host_warnings(const struct host *host)
{
	return (const char *const *)host->warnings->pdata;
}

bool host_restore(struct host *host, GError **error)
{
	return !host->journal || journal_rewind(host->journal, 0, error);
}

void host_free(struct host *host)
{
	g_autoptr(GError) error = NULL;

	if (!host)
		return;
	if (!host_restore(host, &error))
		g_printerr("chaselab: %s\n", error->message);
	if (host->journal)
		journal_close(host->journal);
	if (host->lock_fd >= 0)
		close(host->lock_fd);
	g_ptr_array_unref(host->warnings);
	g_free(host);
}
