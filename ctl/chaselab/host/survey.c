// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/units.h>

#include "host/attribute.h"
#include "host/cgroups.h"
#include "host/module.h"
#include "host/params.h"
#include "host/survey.h"
#include "host/swap.h"
#include "util/argv.h"

static const struct host_setting *setting_at(const struct settings *settings,
					     unsigned int index)
{
	return &g_array_index(settings->host, struct host_setting, index);
}

static bool check_one(const struct host_setting *setting,
		      const struct settings *settings, GError **error)
{
	struct param param;

	if (param_resolve(setting, &param))
		return param_check(&param, settings, error);
	if (!strcmp(setting->name, "thp"))
		return thp_check(setting->value, settings->share, error);
	if (!strcmp(setting->name, "lru_gen"))
		return lru_gen_check(error);
	return swap_check(setting->value, error);
}

static bool has_swap(const struct settings *settings)
{
	g_autofree char *active = swap_describe();

	return settings_value(settings, "swap") ||
	       (active && strcmp(active, "none") != 0);
}

void survey_lacks(const struct settings *settings, GPtrArray *lacks)
{
	g_autoptr(GError) no_groups = NULL;
	unsigned int i;

	for (i = 0; i < settings->host->len; i++) {
		const struct host_setting *setting = setting_at(settings, i);
		g_autoptr(GError) error = NULL;

		if (!check_one(setting, settings, &error))
			argv_add_once(lacks, "%s: %s", setting->name,
				      error->message);
	}
	if (settings_limit_memory(settings) && !cgroups_check(&no_groups))
		argv_add_once(lacks, "memory limits: %s", no_groups->message);
	/* Nothing could be reclaimed, and guests that are set up ask for no more. */
	if ((settings->memory_high_bytes ||
	     settings->fleet_memory_high_bytes) &&
	    !has_swap(settings))
		argv_add_once(
			lacks,
			"memory_high does nothing on a host with no swap: add 'swap = zram:SIZE', or a device");
}

static void add_limit(GPtrArray *changes, const char *what, u64 bytes)
{
	char size[KCHASE_UNIT_LEN];

	if (bytes)
		argv_add_once(changes, "set %s to %s", what,
			      kchase_format_size(size, bytes));
}

static void add_change(GPtrArray *changes, const struct host_setting *setting)
{
	struct param param;

	if (!param_resolve(setting, &param))
		argv_add_once(changes, "set %s to %s", setting->name,
			      setting->value);
	else if (param_needs_reload(&param))
		argv_add_once(changes, "reload %s with %s=%s", param.module,
			      param.name, param.value);
	else
		argv_add_once(changes, "set %s.%s to %s", param.module,
			      param.name, param.value);
}

void survey_changes(const struct settings *settings, GPtrArray *changes)
{
	unsigned int i;

	for (i = 0; i < settings->host->len; i++)
		add_change(changes, setting_at(settings, i));
	add_limit(changes, "each guest's memory.high",
		  settings->memory_high_bytes);
	add_limit(changes, "each guest's memory.max",
		  settings->memory_max_bytes);
	add_limit(changes, "the fleet's memory.high",
		  settings->fleet_memory_high_bytes);
}

const char *survey_needs_kvm(const struct settings *settings)
{
	struct param param;
	unsigned int i;

	for (i = 0; i < settings->host->len; i++)
		if (param_resolve(setting_at(settings, i), &param) &&
		    g_str_has_prefix(param.module, "kvm"))
			return setting_at(settings, i)->name;
	return NULL;
}
