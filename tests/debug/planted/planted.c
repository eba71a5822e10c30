// SPDX-License-Identifier: GPL-2.0
/* Commits a fault when it is loaded, to prove that the tests would see one. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

static char *fault = "";
module_param(fault, charp, 0);
MODULE_PARM_DESC(fault, "leak, warning, overflow or race");

/* The compiler drops an allocation that it can see is never used. */
static noinline char *allocate(void)
{
	char *bytes = kzalloc(24, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(bytes);
	return bytes;
}

static unsigned long raced;

static void race(struct work_struct *unused)
{
	unsigned long until = jiffies + HZ;

	while (time_before(jiffies, until)) {
		raced++;
		cond_resched();
	}
}

static int __init planted_init(void)
{
	char *bytes;
	int i;

	if (!strcmp(fault, "leak")) {
		/* A stale pointer on some stack may hide one, but not all. */
		for (i = 0; i < 8; i++)
			if (!allocate())
				return -ENOMEM;
	} else if (!strcmp(fault, "overflow")) {
		bytes = allocate();
		if (bytes)
			pr_info("planted: read %d\n", bytes[24]);
		kfree(bytes);
	} else if (!strcmp(fault, "race")) {
		static DECLARE_WORK(first, race);
		static DECLARE_WORK(second, race);

		schedule_work_on(0, &first);
		schedule_work_on(1, &second);
		flush_work(&first);
		flush_work(&second);
	}
	WARN(!strcmp(fault, "warning"), "planted");
	return 0;
}
module_init(planted_init);

MODULE_DESCRIPTION("Faults that kchase's tests must notice");
MODULE_LICENSE("GPL");
