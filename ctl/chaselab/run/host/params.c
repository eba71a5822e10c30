// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>

#include "run/host/attribute.h"
#include "run/host/knobs.h"
#include "run/host/module.h"
#include "run/host/ple.h"
#include "run/host/sysfs.h"
#include "util/array.h"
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

/* Once it is "never", KVM refuses any other value until it is loaded again. */
static bool is_one_way(const struct param *param, const char *path)
{
	return !strcmp(param->module, "kvm") &&
	       !strcmp(param->name, "nx_huge_pages") &&
	       (!strcmp(param->value, "never") ||
		attribute_holds(path, "never", NULL));
}

static bool param_needs_reload(const struct param *param)
{
	g_autofree char *path = module_param_path(param->module, param->name);
	g_autofree char *real = sysfs_path(path);
	struct stat status;

	if (stat(real, &status))
		return is_ple(param);
	return !(status.st_mode & S_IWUSR) || is_one_way(param, path);
}

/* The parameters of @settings, in their order. */
static GArray *resolve_all(const struct settings *settings)
{
	GArray *params = g_array_new(false, false, sizeof(struct param));
	struct param param;
	const struct host_setting *setting;

	for_each_element(setting, settings->host)
		if (param_resolve(setting, &param))
			g_array_append_val(params, param);
	return params;
}

/* What @params would load @module with, as a list of NAME=VALUE. */
static char **load_time_changes(const GArray *params, const char *module)
{
	char **changes = g_new0(char *, 1);
	const struct param *param;

	for_each_element(param, params)
		if (!strcmp(param->module, module) && param_needs_reload(param))
			changes = g_environ_setenv(changes, param->name,
						   param->value, true);
	return changes;
}

/* ple_gap and module.kvm_intel.ple_gap are two names for one knob. */
static bool check_single(const struct param *param, const GArray *params,
			 GError **error)
{
	const struct param *other;

	for_each_element(other, params)
		if (!strcmp(other->module, param->module) &&
		    !strcmp(other->name, param->name) &&
		    !attribute_equal(other->value, param->value))
			return lab_fail(
				error,
				"it is also set to %s, under its other name",
				other->value);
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

static struct param param_of(const struct knob_use *use)
{
	struct param param = {};

	param_resolve(&(struct host_setting){ use->name, use->value }, &param);
	return param;
}

static bool check(const struct knob_use *use, GError **error)
{
	const struct param param = param_of(use);
	g_autoptr(GArray) params = resolve_all(use->settings);
	g_auto(GStrv) changes =
		is_ple(&param) ? load_time_changes(params, param.module) : NULL;
	g_autofree char *path = module_param_path(param.module, param.name);

	if (!check_single(&param, params, error) ||
	    (changes && !ple_check(param.name, changes, error)) ||
	    !check_exists(&param, error))
		return false;
	if (attribute_holds(path, param.value, NULL))
		return true;
	if (param_needs_reload(&param))
		return module_check_reload(param.module, error);
	return sysfs_check_writable(path, error);
}

/* The first of a module's settings reloads it for them all. */
static bool apply(struct knob_use *use, GError **error)
{
	const struct param param = param_of(use);
	g_autoptr(GArray) params = resolve_all(use->settings);
	g_auto(GStrv) changes = load_time_changes(params, param.module);

	use->target = module_param_path(param.module, param.name);
	return module_reload(use->journal, param.module, changes, error) &&
	       attribute_set(use->journal, use->target, use->value, error);
}

static bool read_back(const struct knob_use *use, GError **error)
{
	return attribute_holds(use->target, use->value, error);
}

static void describe_module(json_object *state, const char *module)
{
	g_auto(GStrv) params = module ? module_params(module) : NULL;
	char **param;

	for (param = params; param && *param; param++) {
		g_auto(GStrv) pair = g_strsplit(*param, "=", 2);
		g_autofree char *key =
			g_strjoin(".", "module", module, pair[0], NULL);

		json_set_text(state, key, pair[1]);
	}
}

static void describe(json_object *state)
{
	describe_module(state, "kvm");
	describe_module(state, module_kvm_vendor());
}

static char *explain(const struct knob_use *use)
{
	const struct param param = param_of(use);

	return g_strdup_printf(param_needs_reload(&param) ?
				       "reload %s with %s=%s" :
				       "set %s.%s to %s",
			       param.module, param.name, param.value);
}

static const struct undo undo[] = { { "file", attribute_undo },
				    { "module", module_undo_reload },
				    {} };

const struct knob parameter_knob = {
	.names = "^(ple_|pause_filter_|halt_poll_ns$|module\\.\\w+\\.)",
	.check = check,
	.apply = apply,
	.read_back = read_back,
	.undo = undo,
	.describe = describe,
	.explain = explain,
};
