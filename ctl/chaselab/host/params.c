// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>

#include "host/attribute.h"
#include "host/module.h"
#include "host/params.h"
#include "host/ple.h"
#include "host/sysfs.h"
#include "util/error.h"

#define MODULE_PREFIX "module."

bool param_resolve(const struct host_setting *setting, struct param *param)
{
	const char *module = ple_module_of(setting->name);
	const char *dot;

	param->name = setting->name;
	param->value = setting->value;
	if (!strcmp(setting->name, "halt_poll_ns"))
		module = "kvm";
	if (module) {
		g_strlcpy(param->module, module, sizeof(param->module));
		return true;
	}
	if (!g_str_has_prefix(setting->name, MODULE_PREFIX))
		return false;
	module = setting->name + strlen(MODULE_PREFIX);
	dot = strchr(module, '.');
	if (!dot)
		return false;
	g_snprintf(param->module, sizeof(param->module), "%.*s",
		   (int)(dot - module), module);
	param->name = dot + 1;
	return true;
}

static bool is_ple(const struct param *param)
{
	return !g_strcmp0(ple_module_of(param->name), param->module);
}

bool param_needs_reload(const struct param *param)
{
	g_autofree char *path = module_param_path(param->module, param->name);
	g_autofree char *real = sysfs_path(path);
	struct stat status;

	return stat(real, &status) ? is_ple(param) :
				     !(status.st_mode & S_IWUSR);
}

/* The parameters of @settings, in their order. */
static GArray *resolve_all(const struct settings *settings)
{
	GArray *params = g_array_new(false, false, sizeof(struct param));
	struct param param;
	unsigned int i;

	for (i = 0; i < settings->host->len; i++)
		if (param_resolve(&g_array_index(settings->host,
						 struct host_setting, i),
				  &param))
			g_array_append_val(params, param);
	return params;
}

/* What @params would load @module with, as a list of NAME=VALUE. */
static char **load_time_changes(const GArray *params, const char *module)
{
	char **changes = g_new0(char *, 1);
	unsigned int i;

	for (i = 0; i < params->len; i++) {
		const struct param *param =
			&g_array_index(params, struct param, i);

		if (!strcmp(param->module, module) && param_needs_reload(param))
			changes = g_environ_setenv(changes, param->name,
						   param->value, true);
	}
	return changes;
}

/* ple_gap and module.kvm_intel.ple_gap are two names for one knob. */
static bool check_single(const struct param *param, const GArray *params,
			 GError **error)
{
	unsigned int i;

	for (i = 0; i < params->len; i++) {
		const struct param *other =
			&g_array_index(params, struct param, i);

		if (!strcmp(other->module, param->module) &&
		    !strcmp(other->name, param->name) &&
		    !attribute_equal(other->value, param->value))
			return lab_fail(
				error,
				"it is also set to %s, under its other name",
				other->value);
	}
	return true;
}

static bool check_exists(const struct param *param, GError **error)
{
	g_autofree char *dir = g_strconcat("/sys/module/", param->module, NULL);
	g_autofree char *path = module_param_path(param->module, param->name);

	if (!sysfs_exists(dir))
		return lab_fail(
			error, "the module %s is not loaded; try 'modprobe %s'",
			param->module, param->module);
	if (!sysfs_exists(path))
		return lab_fail(
			error,
			"%s has no parameter %s that can be read back; see %s/parameters",
			param->module, param->name, dir);
	return true;
}

bool param_check(const struct param *param, const struct settings *settings,
		 GError **error)
{
	g_autoptr(GArray) params = resolve_all(settings);
	g_auto(GStrv) changes = load_time_changes(params, param->module);
	g_autofree char *path = module_param_path(param->module, param->name);
	g_autofree char *now = sysfs_read(path);

	if (!check_single(param, params, error) ||
	    (is_ple(param) && !ple_check(param->name, changes, error)) ||
	    !check_exists(param, error))
		return false;
	if (attribute_equal(now, param->value))
		return true;
	if (param_needs_reload(param))
		return module_check_reload(param->module, error);
	return sysfs_check_writable(path, error);
}

bool params_set(struct journal *journal, const struct settings *settings,
		GError **error)
{
	g_autoptr(GArray) params = resolve_all(settings);
	const struct param *all = (const struct param *)params->data;
	unsigned int i;

	/* Reloads come first, since they reset what was written. */
	for (i = 0; i < params->len; i++) {
		g_auto(GStrv) changes = NULL;

		changes = load_time_changes(params, all[i].module);
		if (!module_reload(journal, all[i].module, changes, error))
			return false;
	}
	/* This also reads the reloaded ones back, after the last reload. */
	for (i = 0; i < params->len; i++) {
		g_autofree char *path =
			module_param_path(all[i].module, all[i].name);

		if (!attribute_set(journal, path, all[i].value, error))
			return false;
	}
	return true;
}
