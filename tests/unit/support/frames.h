/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Frames as a guest would send them. */
#ifndef SUPPORT_FRAMES_H
#define SUPPORT_FRAMES_H

#include "run/machine/link.h"

void frame_append(GString *bytes, enum frame_type type, unsigned int slot,
		  const void *payload, size_t size);

/* The greeting of this version's agent. */
void frame_append_hello(GString *bytes);

void frame_append_exit(GString *bytes, unsigned int slot, u64 status);

#endif /* SUPPORT_FRAMES_H */
