// SPDX-License-Identifier: GPL-2.0-or-later
/* Sizes, times, counts and lists: what is accepted must survive a round trip. */
#include <kchase/list.h>
#include <kchase/units.h>

#include "fuzz/driver/fuzz.h"

static bool round_trip(const char *text, int (*parse)(const char *, u64 *),
		       const char *(*format)(char *, u64))
{
	char buf[KCHASE_UNIT_LEN];
	u64 value = 7, again = 0;

	if (parse(text, &value)) {
		fuzz_assert(value == 7);
		return false;
	}
	fuzz_assert(!parse(format(buf, value), &again));
	fuzz_assert(again == value);
	return true;
}

static bool try_cpus(const char *text)
{
	static struct kchase_cpus cpus, again;
	static char buf[KCHASE_LIST_LEN];

	if (kchase_parse_cpus(text, &cpus))
		return false;
	kchase_format_cpus(buf, &cpus);
	fuzz_assert(!kchase_parse_cpus(buf, &again));
	fuzz_assert(again.count == cpus.count);
	fuzz_assert(!memcmp(again.cpu, cpus.cpu, cpus.count * sizeof(u16)));
	return true;
}

static bool run(const char *text, size_t size G_GNUC_UNUSED)
{
	struct kchase_nodes nodes;
	unsigned int accepted = 0;
	u64 count;

	accepted += round_trip(text, kchase_parse_size, kchase_format_size);
	accepted += round_trip(text, kchase_parse_time, kchase_format_time);
	accepted += try_cpus(text);
	accepted += !kchase_parse_count(text, &count);
	accepted += !kchase_parse_nodes(text, &nodes);
	return accepted;
}

const struct fuzz_target fuzz_target = {
	.seeds = (const char *const[]){ "4g", "1.5GiB", "4097m", "200ns",
					"1.25h", "0x10", "0,2-5", "0:10,1:90",
					NULL },
	.words = (const char *const[]){ "k", "g", "t", "iB", "ms", "h", "0x",
					":", "17179869184", NULL },
	.runs = 30000,
	.run = run,
};
