/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request for a run: its options and its jobs. */
#ifndef KCHASE_SPEC_H
#define KCHASE_SPEC_H

#include <kchase/schemas.h>

#define KCHASE_MAX_JOBS 16
/* Whatever its priority, a task may wait a tick for each thread on its CPU. */
#define KCHASE_MAX_CPU_THREADS 64

/* Too large for the kernel's stack. */
struct kchase_spec {
	struct kchase_settings options;
	u32 nr_jobs;
	struct kchase_settings jobs[KCHASE_MAX_JOBS];
};

/* Makes a request with default options and no job. */
void kchase_spec_init(struct kchase_spec *spec);

/* Adds a job with default knobs. Returns it, or NULL with a reason. */
struct kchase_settings *kchase_spec_add(struct kchase_spec *spec,
					const char *workload,
					struct kchase_error *error);

/**
 * kchase_spec_parse() - read the text of debugfs and of start=
 * @spec: filled from scratch
 * @text: like "chase+lock,hold=500ns,cpus=0,2+run,duration=30s"; it is cut up
 * @error: the reason for a refusal
 *
 * Return: 0 or a negative errno.
 */
int kchase_spec_parse(struct kchase_spec *spec, char *text,
		      struct kchase_error *error);

/**
 * kchase_spec_settle() - apply every rule that does not depend on the machine
 * @spec: afterwards it holds the values that will really be used
 * @error: the reason for a refusal
 *
 * What the machine decides stays KCHASE_NONE: see machine.h.
 *
 * Return: 0 or a negative errno.
 */
int kchase_spec_settle(struct kchase_spec *spec, struct kchase_error *error);

#endif /* KCHASE_SPEC_H */
