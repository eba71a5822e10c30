/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Results are plain structs, each described by a table of its fields. Netlink,
 * debugfs, JSON and CSV are all written from those tables, so they cannot
 * disagree on a name or on a value.
 */
#ifndef KCHASE_RECORD_H
#define KCHASE_RECORD_H

#include <kchase/base.h>

enum kchase_field_type {
	/* These are a u64 in the struct, and KCHASE_NONE where unmeasured. */
	KCHASE_FIELD_U64,
	KCHASE_FIELD_BOOL,
	KCHASE_FIELD_STATE, /* enum kchase_state */
	KCHASE_FIELD_MILLI, /* in thousandths of what the name says */
	KCHASE_FIELD_MICRO, /* in millionths */
	/* An array of char, empty where unknown. */
	KCHASE_FIELD_TEXT,
	/* A struct kchase_ratio of other fields; it is not sent by netlink. */
	KCHASE_FIELD_RATIO,
};

/**
 * struct kchase_field - one member of a result struct
 * @name: in JSON and debugfs; "a.b" is the member b of the object a
 * @attr: its netlink attribute; for a ratio 0, or that of what it is made from
 * @type: how it is stored
 * @offset: in the struct
 * @size: in the struct
 */
struct kchase_field {
	const char *name;
	u16 attr;
	enum kchase_field_type type;
	u16 offset;
	u16 size;
};

/**
 * struct kchase_record - the description of a result struct
 * @attr: the KCHASE_A_* nest that carries it
 * @size: of the struct
 * @fields: ends with an entry that has no name
 */
struct kchase_record {
	u16 attr;
	size_t size;
	const struct kchase_field *fields;
};

/* Every attribute set has its padding at this number. */
#define KCHASE_PAD_ATTR 1

#define KCHASE_FIELD_LEN 32

static inline const void *kchase_field_at(const struct kchase_field *field,
					  const void *data)
{
	return (const char *)data + field->offset;
}

/* Marks every field of @data as unmeasured. */
void kchase_record_clear(const struct kchase_record *record, void *data);

/* Returns the field's value in @data as text, or NULL if it has none. */
const char *kchase_field_text(char buf[KCHASE_FIELD_LEN],
			      const struct kchase_field *field,
			      const void *data);

const char *kchase_state_name(u64 state);

#endif /* KCHASE_RECORD_H */
