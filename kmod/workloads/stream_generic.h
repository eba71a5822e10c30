/* SPDX-License-Identifier: GPL-2.0 */
/* For an architecture whose vectors stream does not know: none of it is reached. */
#ifndef KMOD_STREAM_GENERIC_H
#define KMOD_STREAM_GENERIC_H

#include "stream.h"

#define WIDEST		KCHASE_VECTOR_OFF
#define HAS_NONTEMPORAL false

struct vector_state {
};

#define vector_lacks(vector)				NULL
#define vector_begin(state)				((void)(state))
#define vector_end(state, vector)			((void)0)
#define vector_clear_sums(vector)			((void)0)
#define vector_sum(vector)				0
#define vector_spread(vector, word)			((void)0)
#define vector_step(a, b, c, kind, vector, nontemporal) ((void)0)
#define store_nontemporal(to, first, second)		((void)0)
#define drain_nontemporal()				((void)0)

#endif /* KMOD_STREAM_GENERIC_H */
