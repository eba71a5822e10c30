// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "debugfs.h"
#include "netlink.h"

static char *start;
module_param(start, charp, 0444);
MODULE_PARM_DESC(start,
		 "jobs to start at once, such as chase,size=4g,threads=2");

/* The run ends first: it sends events, and a writer may be waiting for it. */
static void shut_down(void)
{
	kchase_runs_exit();
	kchase_debugfs_exit();
}

/*
 * A module whose load fails is freed even if a reader holds it. So netlink,
 * which any user can reach, comes last, and a refused start comes first.
 */
static int __init kchase_init(void)
{
	int err;

	err = kchase_runs_init(&kchase_nl_listener);
	if (err)
		return err;
	if (start)
		err = kchase_debugfs_start(start);
	if (!err)
		err = kchase_debugfs_init();
	if (!err)
		err = kchase_netlink_init();
	if (err)
		shut_down();
	return err;
}

static void __exit kchase_exit(void)
{
	shut_down();
	kchase_netlink_exit();
}

module_init(kchase_init);
module_exit(kchase_exit);

MODULE_DESCRIPTION(
	"Measures what a hypervisor does to a guest's memory and locks");
MODULE_LICENSE("GPL");
MODULE_VERSION(KCHASE_VERSION);
