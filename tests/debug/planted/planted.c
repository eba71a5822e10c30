// SPDX-License-Identifier: GPL-2.0
/* Commits a fault when it is loaded, to prove that the tests would see one. */
#include <linux/module.h>
#include <linux/slab.h>

static char *fault = "";
module_param(fault, charp, 0);
MODULE_PARM_DESC(fault, "leak, warning or overflow");

/* The compiler drops an allocation that it can see is never used. */
static noinline char *allocate(void)
{
	char *bytes = kzalloc(24, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(bytes);
	return bytes;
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
	}
	WARN(!strcmp(fault, "warning"), "planted");
	return 0;
}
module_init(planted_init);

MODULE_DESCRIPTION("Faults that kchase's tests must notice");
MODULE_LICENSE("GPL");
