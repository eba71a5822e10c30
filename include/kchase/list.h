/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of CPUs and of weighted NUMA nodes, to and from text. */
#ifndef KCHASE_LIST_H
#define KCHASE_LIST_H

#include <kchase/base.h>

#define KCHASE_MAX_THREADS 1024
#define KCHASE_MAX_NODES   16
#define KCHASE_LIST_MAX_ID 65535

/* Room for the text of any list. */
#define KCHASE_LIST_LEN (KCHASE_MAX_THREADS * 6 + 1)

/* Ordered, and a CPU may come twice: thread i takes entry i modulo count. */
struct kchase_cpus {
	u32 count;
	u16 cpu[KCHASE_MAX_THREADS];
};

struct kchase_nodes {
	u32 count;
	u16 node[KCHASE_MAX_NODES];
	u16 weight[KCHASE_MAX_NODES];
};

/*
 * These parse "0,2-5", and "0:10,1:90" where a weight left out is 1. They
 * return 0, -EINVAL, or -ERANGE for too large a number or too long a list. With
 * a NULL result they only check the text.
 */
int kchase_parse_cpus(const char *text, struct kchase_cpus *cpus);
int kchase_parse_nodes(const char *text, struct kchase_nodes *nodes);

void kchase_format_cpus(char buf[KCHASE_LIST_LEN],
			const struct kchase_cpus *cpus);
void kchase_format_nodes(char buf[KCHASE_LIST_LEN],
			 const struct kchase_nodes *nodes);

#endif /* KCHASE_LIST_H */
