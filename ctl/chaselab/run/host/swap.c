// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The swap setting: zram:SIZE, or a device or file that is swap already. It goes
 * ahead of the host's other swap, which stays on. The only thing ever formatted
 * is a zram device that has just been made.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <kchase/units.h>

#include "experiment/event.h"
#include "run/host/attribute.h"
#include "run/host/module.h"
#include "run/host/sysfs.h"
#include "util/argv.h"
#include "util/array.h"
#include "util/error.h"

#define ZRAM_PREFIX  "zram:"
#define ZRAM_CONTROL "/sys/class/zram-control"
#define ZRAM_BLOCK   "/sys/block/zram"
#define ZRAM_DEVICE  "/dev/zram"

/* mkswap ends the first page with this. Hibernation puts another there. */
#define SWAP_MAGIC   "SWAPSPACE2"
#define TOP_PRIORITY 32767

/* udev opens a device for a moment after each change. */
#define BUSY_TRIES   100
#define BUSY_POLL_US 50000

struct area {
	char path[PATH_MAX];
	u64 size_kib;
	gint64 priority;
};

/* The active areas, or NULL on a kernel without swap. */
static GArray *list_areas(void)
{
	g_autofree char *text = sysfs_read("/proc/swaps");
	g_auto(GStrv) lines = NULL;
	GArray *areas;
	char **line;

	if (!text)
		return NULL;
	areas = g_array_new(false, false, sizeof(struct area));
	lines = g_strsplit(text, "\n", -1);
	for (line = lines; *line; line++) {
		g_auto(GStrv) words = g_regex_split_simple("\\s+", *line, 0, 0);
		g_autofree char *path = NULL;
		struct area area;

		if (g_strv_length(words) != 5 ||
		    kchase_parse_count(words[2], &area.size_kib))
			continue;
		path = g_strcompress(words[0]);
		g_strlcpy(area.path, path, sizeof(area.path));
		area.priority = g_ascii_strtoll(words[4], NULL, 10);
		g_array_append_val(areas, area);
	}
	return areas;
}

static const struct area *find_area(const GArray *areas, const char *path)
{
	unsigned int i;

	for (i = 0; areas && i < areas->len; i++)
		if (!strcmp(g_array_index(areas, struct area, i).path, path))
			return &g_array_index(areas, struct area, i);
	return NULL;
}

static bool is_active(const char *path)
{
	g_autoptr(GArray) areas = list_areas();

	return find_area(areas, path);
}

/* Pages go to the area of the highest priority, and alternate in a tie. */
static bool check_goes_first(const char *path, GError **error)
{
	g_autoptr(GArray) areas = list_areas();
	const struct area *ours = find_area(areas, path);
	const struct area *other;

	if (!ours)
		return lab_fail(error, "%s is not in /proc/swaps after swapon",
				path);
	for_each_element(other, areas)
		if (other != ours && other->priority >= ours->priority)
			return lab_fail(
				error,
				"pages would go to %s, whose priority is no lower than that of %s; run swapoff on either",
				other->path, path);
	return true;
}

/* /proc/swaps names the device that a link such as by-uuid points to. */
static char *resolve(const char *path)
{
	g_autofree char *root = sysfs_path("");
	g_autofree char *real = sysfs_path(path);
	char resolved[PATH_MAX];

	if (!realpath(real, resolved) || !g_str_has_prefix(resolved, root))
		return g_strdup(path);
	return g_strdup(resolved + strlen(root));
}

static bool check_formatted(const char *path, GError **error)
{
	g_autofree char *real = sysfs_path(path);
	int fd = open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char magic[sizeof(SWAP_MAGIC) - 1];
	ssize_t got;

	if (fd < 0)
		return lab_fail(error, "cannot open %s: %s", path,
				g_strerror(errno));
	got = pread(fd, magic, sizeof(magic),
		    getpagesize() - (off_t)sizeof(magic));
	close(fd);
	if (got == sizeof(magic) && !memcmp(magic, SWAP_MAGIC, sizeof(magic)))
		return true;
	return lab_fail(
		error,
		"%s is not a swap area, and chaselab formats nothing; if its contents may go, run mkswap on it",
		path);
}

static bool check_zram(GError **error)
{
	if (!sysfs_exists(ZRAM_CONTROL) &&
	    !sysfs_run(ARGV("modprobe", "--dry-run", "zram"), NULL))
		return lab_fail(error, "this kernel has no zram (CONFIG_ZRAM)");
	return sysfs_check_writable("/sys/module", error);
}

static bool check(const struct knob_use *use, GError **error)
{
	g_autofree char *path = NULL;

	if (!sysfs_exists("/proc/swaps"))
		return lab_fail(error, "this kernel has no swap (CONFIG_SWAP)");
	if (g_str_has_prefix(use->value, ZRAM_PREFIX))
		return check_zram(error);
	path = resolve(use->value);
	if (is_active(path))
		return check_goes_first(path, error);
	return check_formatted(path, error) &&
	       sysfs_check_writable(path, error);
}

/* A later zram device may get the same name. */
static bool mark_zram(struct journal *journal, const char *id, GError **error)
{
	g_autofree char *dir = g_strconcat(ZRAM_BLOCK, id, NULL);

	return journal_mark(journal, dir, error);
}

static bool turn_on(struct journal *journal, const char *path, GError **error)
{
	return is_active(path) ||
	       (journal_add(journal, "swap", path, "", error) &&
		(!g_str_has_prefix(path, ZRAM_DEVICE) ||
		 mark_zram(journal, path + strlen(ZRAM_DEVICE), error)) &&
		sysfs_run(ARGV("swapon", "-p", G_STRINGIFY(TOP_PRIORITY), path),
			  error));
}

static bool zram_exists(const char *id)
{
	g_autofree char *dir = g_strconcat(ZRAM_BLOCK, id, NULL);

	return sysfs_exists(dir);
}

/* The kernel gives a new device the lowest free number. */
static char *next_zram_id(void)
{
	unsigned int number;

	for (number = 0;; number++) {
		g_autofree char *id = g_strdup_printf("%u", number);

		if (!zram_exists(id))
			return g_steal_pointer(&id);
	}
}

/* Returns the new device's number. */
static char *add_zram(struct journal *journal, GError **error)
{
	g_autofree char *expected = next_zram_id();
	g_autofree char *id = NULL;

	if (!journal_add(journal, "zram", expected, "", error))
		return NULL;
	id = sysfs_read(ZRAM_CONTROL "/hot_add");
	if (!g_strcmp0(id, expected))
		return g_steal_pointer(&id);
	if (!journal_retract(journal, error))
		return NULL;
	if (!id)
		return lab_null(error,
				"the kernel would not add a zram device");
	return journal_add(journal, "zram", id, "", error) ?
		       g_steal_pointer(&id) :
		       NULL;
}

static bool size_zram(const char *id, const char *size, GError **error)
{
	g_autofree char *path = g_strdup_printf(ZRAM_BLOCK "%s/disksize", id);
	g_autofree char *wanted = NULL;
	u64 bytes, page = getpagesize();

	if (kchase_parse_size(size, &bytes))
		return lab_fail(error, "'%s' is not a size", size);
	wanted = g_strdup_printf("%llu", (bytes + page - 1) / page * page);
	return sysfs_write(path, wanted, error) &&
	       attribute_holds(path, wanted, error);
}

/* Returns the new device. */
static char *make_zram(struct journal *journal, const char *size,
		       GError **error)
{
	g_autofree char *device = NULL;
	g_autofree char *id = NULL;

	if (module_load(journal, "zram", "num_devices=0", error))
		id = add_zram(journal, error);
	if (!id || !mark_zram(journal, id, error) ||
	    !size_zram(id, size, error))
		return NULL;
	device = g_strconcat(ZRAM_DEVICE, id, NULL);
	return sysfs_run(ARGV("mkswap", device), error) ?
		       g_steal_pointer(&device) :
		       NULL;
}

static bool names_zswap(const struct settings *settings)
{
	const struct host_setting *setting;
	const struct event *event;

	for_each_element(setting, settings->host)
		if (strstr(setting->name, "zswap"))
			return true;
	for_each_element(event, settings->events)
		if (strstr(event->text, "zswap"))
			return true;
	return false;
}

static bool apply(struct knob_use *use, GError **error)
{
	if (g_str_has_prefix(use->value, ZRAM_PREFIX))
		use->target = make_zram(
			use->journal, use->value + strlen(ZRAM_PREFIX), error);
	else
		use->target = resolve(use->value);
	if (!use->target || !turn_on(use->journal, use->target, error))
		return false;
	/* zswap would keep the pages from reaching it. */
	return !sysfs_exists(ZSWAP_FILE) || names_zswap(use->settings) ||
	       attribute_set(use->journal, ZSWAP_FILE, "N", error);
}

static bool read_back(const struct knob_use *use, GError **error)
{
	return check_goes_first(use->target, error);
}

/* At another priority, it is someone else who has turned it on. */
static bool undo_swap(const struct change *change, GError **error)
{
	g_autoptr(GArray) areas = list_areas();
	const struct area *area = find_area(areas, change->name);

	return !area || area->priority != TOP_PRIORITY ||
	       sysfs_run(ARGV("swapoff", change->name), error);
}

static bool undo_zram(const struct change *change, GError **error)
{
	const char *remove = ZRAM_CONTROL "/hot_remove";
	int tries;

	if (!zram_exists(change->name))
		return true;
	for (tries = 0; tries < BUSY_TRIES; tries++) {
		if (sysfs_write(remove, change->name, NULL))
			return true;
		if (errno != EBUSY)
			break;
		g_usleep(BUSY_POLL_US);
	}
	return sysfs_write(remove, change->name, error);
}

/* Unloading zram would destroy the idle devices that others have made since. */
static bool undo_load(const struct change *change, GError **error)
{
	g_auto(GStrv) devices = sysfs_list("/sys/block");
	char **device;

	for (device = devices; *device; device++)
		if (g_str_has_prefix(*device, "zram"))
			return true;
	return module_undo_load(change, error);
}

static void describe(json_object *state)
{
	g_autoptr(GArray) areas = list_areas();
	g_autoptr(GString) text =
		g_string_new(areas && areas->len ? "" : "none");
	unsigned int i;

	for (i = 0; areas && i < areas->len; i++) {
		const struct area *area = &g_array_index(areas, struct area, i);

		/* The header takes a page, so round up. */
		g_string_append_printf(text, "%s%s %llu MiB", i ? ", " : "",
				       area->path,
				       (area->size_kib + 1023) / 1024);
	}
	json_set_text(state, "swap", areas ? text->str : NULL);
}

static const struct undo undo[] = { { "swap", undo_swap },
				    { "zram", undo_zram },
				    { "loaded", undo_load },
				    { "dependency", module_undo_dependency },
				    {} };

const struct knob swap_knob = {
	.names = "^swap$",
	.check = check,
	.apply = apply,
	.read_back = read_back,
	.undo = undo,
	.describe = describe,
};
