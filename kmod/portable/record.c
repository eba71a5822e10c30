// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/kchase.h>

#include <kchase/math.h>
#include <kchase/record.h>

const char *kchase_state_name(u64 state)
{
	static const char *const names[] = {
		[KCHASE_STATE_IDLE] = "idle",
		[KCHASE_STATE_PREPARING] = "preparing",
		[KCHASE_STATE_READY] = "ready",
		[KCHASE_STATE_RUNNING] = "running",
		[KCHASE_STATE_DONE] = "done",
		[KCHASE_STATE_STOPPED] = "stopped",
		[KCHASE_STATE_FAILED] = "failed",
	};

	return state < ARRAY_SIZE(names) ? names[state] : "unknown";
}

void kchase_record_clear(const struct kchase_record *record, void *data)
{
	const struct kchase_field *field;

	memset(data, 0, record->size);
	for (field = record->fields; field->name; field++)
		if (field->type < KCHASE_FIELD_TEXT)
			*(u64 *)((char *)data + field->offset) = KCHASE_NONE;
}

const char *kchase_field_text(char buf[KCHASE_FIELD_LEN],
			      const struct kchase_field *field,
			      const void *data)
{
	const void *member = kchase_field_at(field, data);
	struct kchase_ratio scaled = { .b = 1 };

	if (field->type == KCHASE_FIELD_TEXT)
		return *(const char *)member ? member : NULL;
	if (field->type == KCHASE_FIELD_RATIO)
		return kchase_format_ratio(buf, member);

	scaled.a = *(const u64 *)member;
	if (scaled.a == KCHASE_NONE)
		return NULL;
	switch (field->type) {
	case KCHASE_FIELD_BOOL:
		return scaled.a ? "true" : "false";
	case KCHASE_FIELD_STATE:
		return kchase_state_name(scaled.a);
	case KCHASE_FIELD_MILLI:
	case KCHASE_FIELD_MICRO:
		scaled.c = field->type == KCHASE_FIELD_MILLI ? 1000 : 1000000;
		return kchase_format_ratio(buf, &scaled);
	default:
		snprintf(buf, KCHASE_FIELD_LEN, "%llu", scaled.a);
		return buf;
	}
}
