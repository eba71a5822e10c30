/* SPDX-License-Identifier: GPL-2.0 */
/* For an architecture whose vectors stream does not know: none of it is reached. */
#ifndef KMOD_STREAM_GENERIC_H
#define KMOD_STREAM_GENERIC_H

#include "stream.h"

#define WIDEST		KCHASE_VECTOR_OFF
#define HAS_NONTEMPORAL false

struct vector_state {
};

#define vector_lacks(...)      NULL
#define vector_begin(state)    ((void)(state))
#define vector_end(...)	       ((void)0)
#define vector_clear_sums(...) ((void)0)
#define vector_sum(...)	       0
#define vector_spread(...)     ((void)0)
#define vector_step(...)       ((void)0)
#define store_nontemporal(...) ((void)0)
#define drain_nontemporal()    ((void)0)

#endif /* KMOD_STREAM_GENERIC_H */
