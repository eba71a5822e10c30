/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loops over GLib's arrays, which may grow meanwhile. */
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include <glib.h>

static inline guint array_length(const GArray *array)
{
	return array ? array->len : 0;
}

/* Sets @item to each pointer in the GPtrArray @array. */
#define for_each_item(item, array)                                         \
	for (guint item##_at = 0; item##_at < (array)->len &&              \
				  ((item) = (array)->pdata[item##_at], 1); \
	     item##_at++)

/* Points @item at each element of the GArray @array, which may be NULL. */
#define for_each_element(item, array)                               \
	for (guint item##_at = 0;                                   \
	     item##_at < array_length(array) &&                     \
	     ((item) = (typeof(item))(array)->data + item##_at, 1); \
	     item##_at++)

#endif /* UTIL_ARRAY_H */
