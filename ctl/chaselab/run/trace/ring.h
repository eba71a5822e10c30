/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks one page of the kernel's ring buffer; see include/linux/ring_buffer.h. */
#ifndef TRACE_RING_H
#define TRACE_RING_H

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include <kchase/base.h>

/* A page starts with its time, and with its length and flags. */
#define RING_HEADER_BYTES  16
#define RING_LENGTH_MASK   ((1U << 27) - 1)
#define RING_MISSED_EVENTS (1U << 31)

/* An entry starts with five bits of these, or of its length in words, and a time delta. */
enum ring_type {
	RING_LONG = 0,
	RING_PADDING = 29,
	RING_TIME_EXTEND,
	RING_TIME_STAMP,
};

#define RING_TYPE_BITS	5
#define RING_DELTA_BITS 27

/* @record is the event in hand, or NULL. The entries from @next to @end follow it. */
struct ring_page {
	const char *record;
	size_t size;
	u64 time_ns;
	const char *next;
	const char *end;
};

static inline u32 ring_word(const char *at)
{
	u32 word;

	memcpy(&word, at, sizeof(word));
	return word;
}

/* libtraceevent's kbuffer does the same, at several times the cost. */
static inline void ring_next(struct ring_page *page)
{
	page->record = NULL;
	while (!page->record && page->end - page->next >= 8) {
		const char *at = page->next;
		u32 type = ring_word(at) % (1U << RING_TYPE_BITS);
		u64 delta = ring_word(at) >> RING_TYPE_BITS,
		    word = ring_word(at + 4);
		u64 bytes = type > RING_PADDING		? 8 :
			    type && type < RING_PADDING ? 4 + 4 * type :
							  4 + word;

		if (bytes < 8 || bytes > (u64)(page->end - at) ||
		    (type == RING_PADDING && !delta))
			break;
		page->next += bytes;
		if (type > RING_PADDING)
			delta |= word << RING_DELTA_BITS;
		page->time_ns = type == RING_TIME_STAMP ? delta :
							  page->time_ns + delta;
		if (type < RING_PADDING) {
			page->record = at + (type ? 4 : 8);
			page->size = page->next - page->record;
		}
	}
}

/* Goes to the first event in those @bytes. Returns true if some were lost before it. */
static inline bool ring_load(struct ring_page *page, const char *data,
			     size_t bytes)
{
	u32 commit = bytes < RING_HEADER_BYTES ? 0 : ring_word(data + 8);

	*page = (struct ring_page){ .next = data, .end = data };
	if (!commit)
		return false;
	memcpy(&page->time_ns, data, sizeof(page->time_ns));
	page->next += RING_HEADER_BYTES;
	page->end = page->next +
		    MIN(commit & RING_LENGTH_MASK, bytes - RING_HEADER_BYTES);
	ring_next(page);
	return commit & RING_MISSED_EVENTS;
}

#endif /* TRACE_RING_H */
