// SPDX-License-Identifier: GPL-2.0-or-later
/* Every setting of an experiment file, declared once. */
#include "experiment/setting.h"
#include "lib/nearest.h"

#define MIB  (1ULL << 20)
#define TIB  (1ULL << 40)
#define HOUR (3600 * NSEC_PER_SEC)
#define DAY  (24 * HOUR)

#define FIELD(key, kind, field)        \
	.name = (key), .type = (kind), \
	.offset = offsetof(struct settings, field)
#define HOST(key, kind)	 .name = (key), .type = (kind), .offset = SETTING_ON_HOST
#define RANGE(low, high) .min = (low), .max = (high)

static const char *const placements[] = { "shared", "pinned", "per-guest",
					  NULL };
static const char *const vendors[] = { "amd", "intel", NULL };
static const char *const directions[] = { "higher", "lower", NULL };
static const char *const thp_modes[] = { "always", "madvise", "never", NULL };

const struct setting setting_table[] = {
	{ FIELD("repeats", SETTING_COUNT, repeats),
	  RANGE(1, SETTINGS_MAX_REPEATS), .fallback = "5" },
	{ FIELD("duration", SETTING_TIME, duration_ns),
	  RANGE(NSEC_PER_MSEC, 30 * DAY), .fallback = "30s" },
	{ FIELD("warmup", SETTING_TIME, warmup_ns), RANGE(0, HOUR) },
	{ FIELD("interval", SETTING_TIME, interval_ns),
	  RANGE(NSEC_PER_MSEC, HOUR), .fallback = "500ms" },
	{ FIELD("seed", SETTING_COUNT, seed), RANGE(0, U64_MAX),
	  .fallback = "1" },

	{ FIELD("host_kernel", SETTING_KERNEL, host_kernel) },
	{ FIELD("nested_vendor", SETTING_CHOICE, nested_vendor),
	  .choices = vendors },
	{ FIELD("nested_cpus", SETTING_COUNT, nested_cpus), RANGE(1, 255),
	  .fallback = "2" },
	{ FIELD("nested_memory", SETTING_SIZE, nested_memory_bytes),
	  RANGE(256 * MIB, 16 * TIB) },

	{ FIELD("guests", SETTING_COUNT, guests), RANGE(1, SETTINGS_MAX_GUESTS),
	  .fallback = "1", .rival = "overcommit" },
	{ FIELD("overcommit", SETTING_RATIO, overcommit),
	  RANGE(0, SETTINGS_MAX_GUESTS), .rival = "guests" },
	{ FIELD("vcpus", SETTING_COUNT, vcpus), RANGE(1, 255),
	  .fallback = "2" },
	{ FIELD("memory", SETTING_SIZE, memory_bytes),
	  RANGE(64 * MIB, 16 * TIB), .fallback = "512m" },
	{ FIELD("kernel", SETTING_KERNEL, kernel) },
	{ FIELD("append", SETTING_TEXT, append) },
	{ FIELD("cpu", SETTING_TEXT, cpu) },
	{ FIELD("qemu_args", SETTING_WORDS, qemu_args) },
	{ FIELD("share", SETTING_FOLDER, share) },

	{ FIELD("job", SETTING_JOB, job), .rival = "command" },
	{ FIELD("command", SETTING_SHELL, command), .rival = "job" },
	{ FIELD("metric", SETTING_PATTERN, metric) },
	{ FIELD("better", SETTING_CHOICE, better), .choices = directions },

	{ FIELD("host_cpus", SETTING_CPUS, host_cpus) },
	{ FIELD("placement", SETTING_CHOICE, placement), .choices = placements,
	  .fallback = "shared" },

	{ FIELD("memory_high", SETTING_SIZE, memory_high_bytes),
	  RANGE(MIB, 1024 * TIB) },
	{ FIELD("memory_max", SETTING_SIZE, memory_max_bytes),
	  RANGE(MIB, 1024 * TIB) },
	{ FIELD("fleet_memory_high", SETTING_SIZE, fleet_memory_high_bytes),
	  RANGE(MIB, 1024 * TIB) },
	{ HOST("swap", SETTING_SWAP), RANGE(MIB, 1024 * TIB) },
	{ HOST("thp", SETTING_CHOICE), .choices = thp_modes },
	{ HOST("lru_gen", SETTING_LRU_GEN), RANGE(0, G_MAXUINT16) },

	{ HOST("ple_gap", SETTING_CYCLES), RANGE(0, U32_MAX) },
	{ HOST("ple_window", SETTING_CYCLES), RANGE(0, U32_MAX) },
	{ HOST("ple_window_grow", SETTING_CYCLES), RANGE(0, U32_MAX) },
	{ HOST("ple_window_shrink", SETTING_CYCLES), RANGE(0, U32_MAX) },
	{ HOST("ple_window_max", SETTING_CYCLES), RANGE(0, U32_MAX) },
	{ HOST("pause_filter_thresh", SETTING_CYCLES), RANGE(0, G_MAXUINT16) },
	{ HOST("pause_filter_count", SETTING_CYCLES), RANGE(0, G_MAXUINT16) },
	{ HOST("pause_filter_count_grow", SETTING_CYCLES),
	  RANGE(0, G_MAXUINT16) },
	{ HOST("pause_filter_count_shrink", SETTING_CYCLES),
	  RANGE(0, G_MAXUINT16) },
	{ HOST("pause_filter_count_max", SETTING_CYCLES),
	  RANGE(0, G_MAXUINT16) },
	{ HOST("halt_poll_ns", SETTING_NANOSECONDS), RANGE(0, U32_MAX) },
	{}
};

static const struct setting module_parameter = { HOST("module.MODULE.PARAM",
						      SETTING_PARAMETER) };

const struct setting *setting_find(const char *key)
{
	const struct setting *setting;

	for (setting = setting_table; setting->name; setting++)
		if (!strcmp(key, setting->name))
			return setting;
	if (g_str_has_prefix(key, "module.") &&
	    g_regex_match_simple("^module\\.\\w{1,55}\\.\\w{1,64}$", key,
				 G_REGEX_RAW, 0))
		return &module_parameter;
	return NULL;
}

const char *setting_nearest(const char *key)
{
	g_autofree char *flat = g_strdelimit(g_strdup(key), ".", '_');
	const char *names[ARRAY_SIZE(setting_table)];
	const char *dot = strchr(key, '.'), *name;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(setting_table); i++)
		names[i] = setting_table[i].name;
	name = nearest_name(flat, names);
	if (name || !dot)
		return name;

	/* The kernel's names: cgroup.memory.high, kvm_intel.ple_window. */
	name = flat + (dot - key) + 1;
	if (setting_find(name))
		return setting_find(name)->name;
	flat[dot - key] = '\0';
	if (nearest_distance(flat, "module") <= 2 ||
	    g_str_has_prefix(flat, "kvm"))
		return module_parameter.name;
	return NULL;
}
