// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>
#include <unistd.h>

#include "host/attribute.h"
#include "host/cgroups.h"
#include "host/counters.h"
#include "host/sysfs.h"
#include "util/argv.h"
#include "util/error.h"
#include "util/loop.h"

#define CGROUP_ROOT  "/sys/fs/cgroup"
#define ROOT_SUBTREE CGROUP_ROOT "/cgroup.subtree_control"

/* While this exists, the memory controller is on only for chaselab's runs. */
#define CONTROLLER_FLAG JOURNAL_DIR "/memory-controller"
#define GROUP_PREFIX	"chaselab-"
/* In the journal, for a group that may not have been made. */
#define INTENDED "intended"

/* A large guest takes a while to give back its memory and swap. */
#define EMPTY_WAIT_US (60 * G_USEC_PER_SEC)
#define EMPTY_POLL_US 20000

struct cgroups {
	struct journal *journal; /* NULL without groups */
	unsigned int journal_start;
	char *fleet; /* as sysfs_write() takes it */
	char *fleet_dir;
	GPtrArray *guest_dirs;
	u64 high_bytes;
	u64 max_bytes;
	u64 fleet_high_bytes;
};

static bool lists_memory(const char *path)
{
	g_autofree char *text = sysfs_read(path);

	return text && g_regex_match_simple("\\bmemory\\b", text, 0, 0);
}

bool cgroups_check(GError **error)
{
	if (!sysfs_exists(CGROUP_ROOT "/cgroup.controllers"))
		return lab_fail(
			error,
			"cgroup v2 is not mounted on %s; boot with systemd.unified_cgroup_hierarchy=1, or use --nested",
			CGROUP_ROOT);
	if (!lists_memory(CGROUP_ROOT "/cgroup.controllers"))
		return lab_fail(
			error,
			"cgroup v2 has no memory controller; boot with cgroup_enable=memory, or use --nested");
	return sysfs_check_writable(CGROUP_ROOT, error);
}

void cgroups_check_limits(const struct settings *settings, GPtrArray *problems)
{
	g_autofree char *areas = sysfs_read("/proc/swaps");
	g_autoptr(GError) error = NULL;

	if (settings_limit_memory(settings) && !cgroups_check(&error))
		argv_add_once(problems, "memory limits: %s", error->message);
	/* Nothing could be reclaimed, and guests that are set up ask for no more. */
	if ((settings->memory_high_bytes ||
	     settings->fleet_memory_high_bytes) &&
	    !settings_value(settings, "swap") &&
	    !(areas && strchr(areas, '\n')))
		argv_add_once(
			problems,
			"memory_high does nothing on a host with no swap: add 'swap = zram:SIZE', or a device");
}

void cgroups_explain_limits(const struct settings *settings, GPtrArray *changes)
{
	static const char *const limits[][2] = {
		{ "memory_high", "each guest's memory.high" },
		{ "memory_max", "each guest's memory.max" },
		{ "fleet_memory_high", "the fleet's memory.high" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(limits); i++)
		if (settings_value(settings, limits[i][0]))
			argv_add(changes, "set %s to %s", limits[i][1],
				 settings_value(settings, limits[i][0]));
}

static char *guest_group(const struct cgroups *groups, unsigned int guest)
{
	return g_strdup_printf("%s/guest%u", groups->fleet, guest);
}

/* Returns the new group's folder. */
static char *make_group(const char *group, GError **error)
{
	g_autofree char *dir = sysfs_path(group);

	if (!mkdir(dir, 0755))
		return g_steal_pointer(&dir);
	return lab_null(error, "cannot make the cgroup %s: %s", group,
			g_strerror(errno));
}

static bool write_in(const char *group, const char *file, const char *value,
		     GError **error)
{
	g_autofree char *path = g_build_filename(group, file, NULL);

	return sysfs_write(path, value, error);
}

/* Runs may overlap, and only the last of them can switch it off again. */
static bool enable_controller(struct journal *journal, GError **error)
{
	g_autofree char *flag = sysfs_path(CONTROLLER_FLAG);

	if (lists_memory(ROOT_SUBTREE) && !sysfs_exists(CONTROLLER_FLAG))
		return true;
	return journal_add(journal, "controller", ROOT_SUBTREE, "-memory",
			   error) &&
	       g_file_set_contents(flag, "", 0, error) &&
	       sysfs_write(ROOT_SUBTREE, "+memory", error);
}

/* A process in another PID namespace may have our id, and so our name. */
static char *free_name(void)
{
	char *group =
		g_strdup_printf(CGROUP_ROOT "/" GROUP_PREFIX "%d", getpid());
	unsigned int suffix = 1;

	while (sysfs_exists(group)) {
		g_free(group);
		group = g_strdup_printf(CGROUP_ROOT "/" GROUP_PREFIX "%d-%u",
					getpid(), ++suffix);
	}
	return group;
}

static bool make_fleet_group(struct cgroups *groups, GError **error)
{
	groups->fleet = free_name();
	if (!journal_add(groups->journal, "cgroup", groups->fleet, INTENDED,
			 error))
		return false;
	groups->fleet_dir = make_group(groups->fleet, error);
	if (groups->fleet_dir)
		return journal_mark(groups->journal, groups->fleet, error);
	journal_retract(groups->journal, NULL);
	return false;
}

static bool make_all(struct cgroups *groups, unsigned int guests,
		     GError **error)
{
	unsigned int i;

	if (!enable_controller(groups->journal, error) ||
	    !make_fleet_group(groups, error) ||
	    !write_in(groups->fleet, "cgroup.subtree_control", "+memory",
		      error))
		return false;
	for (i = 0; i < guests; i++) {
		g_autofree char *group = guest_group(groups, i);
		char *dir = make_group(group, error);

		if (!dir)
			return false;
		g_ptr_array_add(groups->guest_dirs, dir);
	}
	return true;
}

/* Undoes what there is, and leaves a set without groups. */
static bool dissolve(struct cgroups *groups, GError **error)
{
	struct journal *journal = g_steal_pointer(&groups->journal);

	g_clear_pointer(&groups->fleet_dir, g_free);
	g_ptr_array_set_size(groups->guest_dirs, 0);
	return !journal ||
	       journal_rewind(journal, groups->journal_start, error);
}

static bool populate(struct cgroups *groups, struct host *host,
		     unsigned int guests, GError **error)
{
	if (!cgroups_check(error))
		return false;
	groups->journal = host_journal(host, error);
	if (!groups->journal)
		return false;
	groups->journal_start = journal_length(groups->journal);
	if (make_all(groups, guests, error))
		return true;
	dissolve(groups, NULL);
	return false;
}

struct cgroups *cgroups_none(void)
{
	struct cgroups *groups = g_new0(struct cgroups, 1);

	groups->guest_dirs = g_ptr_array_new_with_free_func(g_free);
	return groups;
}

struct cgroups *cgroups_create(struct host *host,
			       const struct settings *settings,
			       unsigned int guests, GError **error)
{
	struct cgroups *groups = cgroups_none();
	g_autoptr(GError) cause = NULL;
	static bool told;

	groups->high_bytes = settings->memory_high_bytes;
	groups->max_bytes = settings->memory_max_bytes;
	groups->fleet_high_bytes = settings->fleet_memory_high_bytes;
	if (populate(groups, host, guests, &cause))
		return groups;
	if (settings_limit_memory(settings)) {
		lab_fail(error, "memory limits need cgroups: %s",
			 cause->message);
		cgroups_remove(groups, NULL);
		return NULL;
	}
	if (!told)
		note("the guests get no cgroups of their own: %s",
		     cause->message);
	told = true;
	return groups;
}

const char *cgroups_guest_dir(const struct cgroups *groups, unsigned int guest)
{
	return guest < groups->guest_dirs->len ?
		       groups->guest_dirs->pdata[guest] :
		       NULL;
}

const char *cgroups_fleet_dir(const struct cgroups *groups)
{
	return groups->fleet_dir;
}

/* A limit goes with its group, so it needs no entry in the journal. */
static bool set_limit(const char *group, const char *file, u64 bytes,
		      GError **error)
{
	g_autofree char *path = g_build_filename(group, file, NULL);
	g_autofree char *wanted = NULL;

	if (!bytes)
		return true;
	/* A signal cuts short only the reclaim that it arrives in. */
	if (loop_interrupted(error))
		return false;
	wanted = g_strdup_printf("%llu", bytes - bytes % getpagesize());
	return sysfs_write(path, wanted, error) &&
	       attribute_holds(path, wanted, error);
}

bool cgroups_limit(struct cgroups *groups, GError **error)
{
	unsigned int i;

	for (i = 0; i < groups->guest_dirs->len; i++) {
		g_autofree char *group = guest_group(groups, i);

		if (!set_limit(group, "memory.high", groups->high_bytes,
			       error) ||
		    !set_limit(group, "memory.max", groups->max_bytes, error))
			return false;
	}
	return set_limit(groups->fleet, "memory.high", groups->fleet_high_bytes,
			 error);
}

void cgroups_unlimit(struct cgroups *groups)
{
	unsigned int i;

	if (groups->fleet_dir && groups->fleet_high_bytes)
		write_in(groups->fleet, "memory.high", "max", NULL);
	for (i = 0; i < groups->guest_dirs->len; i++) {
		g_autofree char *group = guest_group(groups, i);

		write_in(group, "memory.high", "max", NULL);
		write_in(group, "memory.max", "max", NULL);
	}
}

bool cgroups_oom_killed(const struct cgroups *groups, unsigned int guest)
{
	const char *dir = cgroups_guest_dir(groups, guest);
	u64 kills = dir ? counter_field(dir, "memory.events", "oom_kill") : 0;

	return kills && kills != SAMPLE_UNKNOWN;
}

bool cgroups_remove(struct cgroups *groups, GError **error)
{
	bool ok;

	if (!groups)
		return true;
	ok = dissolve(groups, error);
	g_ptr_array_unref(groups->guest_dirs);
	g_free(groups->fleet);
	g_free(groups);
	return ok;
}

/* With every group below it. */
static bool remove_group(const char *group, gint64 deadline, GError **error)
{
	g_autofree char *dir = sysfs_path(group);
	g_auto(GStrv) names = sysfs_list(group);
	char **name;

	for (name = names; *name; name++) {
		g_autofree char *child = g_build_filename(group, *name, NULL);

		if (!remove_group(child, deadline, error))
			return false;
	}
	while (rmdir(dir) && errno != ENOENT && errno != ENOTDIR) {
		if (errno != EBUSY || g_get_monotonic_time() > deadline)
			return lab_fail(error,
					"cannot remove the cgroup %s: %s",
					group, g_strerror(errno));
		g_usleep(EMPTY_POLL_US);
	}
	return true;
}

static bool undo_group(const struct change *change, GError **error)
{
	g_autofree char *dir = sysfs_path(change->name);

	/* Ours would still be empty, and rmdir() takes no other. */
	if (!change->marked && !strcmp(change->original, INTENDED)) {
		rmdir(dir);
		return true;
	}
	/* Whatever still runs in there was started for these guests. */
	write_in(change->name, "cgroup.kill", "1", NULL);
	return remove_group(change->name,
			    g_get_monotonic_time() + EMPTY_WAIT_US, error);
}

static bool another_run_has_groups(void)
{
	g_auto(GStrv) names = sysfs_list(CGROUP_ROOT);
	char **name;

	for (name = names; *name; name++)
		if (g_str_has_prefix(*name, GROUP_PREFIX))
			return true;
	return false;
}

static bool undo_controller(const struct change *change, GError **error)
{
	g_autofree char *flag = sysfs_path(CONTROLLER_FLAG);

	if (lists_memory(change->name) &&
	    !sysfs_write(change->name, change->original, NULL)) {
		/* Busy means that another group has come to depend on it. */
		if (errno != EBUSY)
			return sysfs_write(change->name, change->original,
					   error);
		if (another_run_has_groups())
			return true;
	}
	unlink(flag);
	return true;
}

const struct undo cgroups_undo[] = { { "cgroup", undo_group },
				     { "controller", undo_controller },
				     {} };
