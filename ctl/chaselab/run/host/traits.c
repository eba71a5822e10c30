// SPDX-License-Identifier: GPL-2.0-or-later
#include "run/host/sysfs.h"
#include "run/host/traits.h"

const struct host_traits *host_traits(void)
{
	static struct host_traits traits;
	static json_object *file;
	g_autofree char *path = sysfs_path(HOST_TRAITS_FILE);

	if (!file)
		file = json_load(path, NULL) ?: json_object_new_object();
	traits.nested = json_get_bool(file, "nested");
	traits.spare_cpus = json_get_u64(file, "spare_cpus", 0);
	traits.instruction_clock = json_get_bool(file, "instruction_clock");
	traits.packed_guest = json_get_bool(file, "packed_guest");
	return &traits;
}

json_object *host_traits_save(const struct host_traits *traits)
{
	json_object *file = json_object_new_object();

	json_set_bool(file, "nested", traits->nested);
	json_set_u64(file, "spare_cpus", traits->spare_cpus);
	json_set_bool(file, "instruction_clock", traits->instruction_clock);
	json_set_bool(file, "packed_guest", traits->packed_guest);
	return file;
}
