/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether guests can have KVM. /dev/kvm may open and still not run one. */
#ifndef MACHINE_ACCEL_H
#define MACHINE_ACCEL_H

#include "run/image/kernel.h"

/**
 * accel_trial() - find out by booting a kernel, or from the last such trial
 * @kernel: what to boot
 * @why_not: gets a new string if the answer is no
 *
 * Return: true if KVM works.
 */
bool accel_trial(const struct kernel *kernel, char **why_not);

/*
 * Sets *@kvm as $KCHASE_ACCEL says, "kvm" or "tcg", or else by the trial, and
 * tells the user if guests are emulated.
 */
bool accel_choose(const struct kernel *kernel, bool *kvm, GError **error);

#endif /* MACHINE_ACCEL_H */
