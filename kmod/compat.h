/* SPDX-License-Identifier: GPL-2.0 */
/* What the module takes for granted of every machine. */
#ifndef KMOD_COMPAT_H
#define KMOD_COMPAT_H

#include <linux/types.h>

#ifndef CONFIG_64BIT
#error "kchase needs a 64-bit kernel"
#endif

/* Two cache lines, because prefetchers fetch them in pairs. */
#define KCHASE_APART 128

#endif /* KMOD_COMPAT_H */
