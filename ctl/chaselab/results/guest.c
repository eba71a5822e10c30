// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/guest.h"
#include "util/text.h"

static const struct record stop_fields = {
	sizeof(struct stop_record),
	(const struct field[]){ { FIELD_OF(stop_record, event) },
				{ FIELD_OF(stop_record, start_ns) },
				{ FIELD_OF(stop_record, end_ns) },
				{} },
	false
};

static const struct record reading_fields = {
	sizeof(struct reading),
	(const struct field[]){
		{ FIELD_OF(reading, value) },
		{ FIELD_OF(reading, unit), .max_chars = UNIT_CHARS },
		{ FIELD_OF(reading, heading), .max_chars = UNIT_CHARS },
		{ FIELD_OF(reading, doubtful) },
		{ FIELD_OF(reading, digits) },
		{} },
	false
};

#define GUEST(member, path) FIELD_AT(guest_record, member, path)

const struct record guest_fields = {
	sizeof(struct guest_record),
	(const struct field[]){
		{ FIELD_OF(guest_record, group) },
		{ FIELD_OF(guest_record, role) },
		{ FIELD_OF(guest_record, on) },
		{ FIELD_OF(guest_record, kernel) },
		{ FIELD_OF(guest_record, kernel_digest) },
		{ FIELD_OF(guest_record, modules_digest) },
		{ FIELD_OF(guest_record, command_digest) },
		{ FIELD_OF(guest_record, boot_ns) },
		{ FIELD_OF(guest_record, boot_retries) },
		{ FIELD_AS(FIELD_PART, guest_record, clock_known, "clock") },
		{ GUEST(clock_offset_ns, "clock.offset_ns") },
		{ GUEST(clock_error_ns, "clock.error_ns") },
		{ GUEST(clock_lost_ns, "clock.lost_ns") },
		{ GUEST(paused_ns, "clock.paused_ns") },
		{ GUEST(clock_stood_ns, "clock.stood_ns") },
		{ LIST_AT(guest_record, stops, "clock.stops", stop_fields) },
		{ FIELD_AS(FIELD_PART, guest_record, measured, "command") },
		{ GUEST(method, "command.method") },
		{ GUEST(reading.value, "command.value") },
		{ GUEST(reading.unit, "command.unit"),
		  .max_chars = UNIT_CHARS },
		{ GUEST(reading.heading, "command.heading"),
		  .max_chars = UNIT_CHARS },
		{ GUEST(reading.doubtful, "command.doubtful") },
		{ GUEST(reading.digits, "command.digits") },
		{ GUEST(seconds, "command.seconds") },
		{ FIELD_AS(FIELD_MAP, guest_record, readings, "command.metrics"),
		  .of = &reading_fields },
		{ FIELD_OF(guest_record, counters) },
		{ FIELD_OF(guest_record, stats) },
		{} },
	false
};

static const struct field counter_list[] = {
#define COUNTER(field, ...) { FIELD_OF(counters, field) },
#include "results/counters.def"
	{ FIELD_OF(counters, resident_bytes) }, { FIELD_OF(counters, kvm) }, {}
};

const struct record counters_fields = { sizeof(struct counters), counter_list,
					false };

static char *find_machine_type(json_object *argv)
{
	size_t i;

	for (i = 1; i < json_count(argv, ""); i++)
		if (!strcmp(json_get_text(json_at(argv, "", i - 1), "", ""),
			    "-machine"))
			return text_one_line(
				json_get_text(json_at(argv, "", i), "", ""));
	return NULL;
}

void guest_load(struct saved_guest *guest, json_object *json)
{
	struct guest_record *record = &guest->record;

	record_load(&guest_fields, json, record);
	record_load(&counters_fields, record->counters, &guest->counters);
	run_stats_load(&guest->stats, record->stats);
	guest->machine_type = find_machine_type(json_get(json, "qemu"));
	if (record->paused_ns == U64_MAX)
		record->paused_ns = 0;
}

void guest_clear(struct saved_guest *guest)
{
	record_clear(&guest_fields, &guest->record);
	record_clear(&counters_fields, &guest->counters);
	run_stats_clear(&guest->stats);
	g_clear_pointer(&guest->machine_type, g_free);
}
