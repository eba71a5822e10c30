// SPDX-License-Identifier: GPL-2.0-or-later
/* Sizes, times, lists and jobs, as text. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include <kchase/spec.h>
#include <kchase/units.h>

#include "lib/human.h"
#include "lib/jobargs.h"

static struct kchase_spec spec;
static struct kchase_error error;

static u64 parsed(int (*parse)(const char *, u64 *), const char *text)
{
	u64 value = 0;

	assert_int_equal(parse(text, &value), 0);
	return value;
}

static int read_text(const char *text)
{
	char *copy = strdup(text);
	int err = kchase_spec_parse(&spec, copy, &error);

	free(copy);
	return err ? err : kchase_spec_settle(&spec, &error);
}

static int read_words(const char *line, unsigned int flags)
{
	char *copy = strdup(line), *rest = copy, *words[32];
	int count = 0, err;

	while (rest)
		words[count++] = strsep(&rest, " ");
	err = jobargs_parse(count, words, flags, &spec, &error);
	free(copy);
	return err;
}

static void assert_refused(const char *text, const char *reason)
{
	assert_true(read_text(text) < 0);
	if (!strstr(error.text, reason))
		fail_msg("%s: %s", text, error.text);
}

static void sizes_are_exact(void **state __attribute__((unused)))
{
	static const char *const four[] = { "4g",	  "4G",		"4GiB",
					    "4GB",	  "4 gib",	"4096m",
					    "4294967296", "4294967296B" };
	static const char *const wrong[] = { "",    "g",   "-1",  "+1",
					     "4x",  "4gg", "4ib", "1.5",
					     "1e9", "4g ", "1,5g" };
	u64 value = 7;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(four); i++)
		assert_int_equal(parsed(kchase_parse_size, four[i]),
				 1ULL << 32);
	for (i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(kchase_parse_size(wrong[i], &value), -EINVAL);
	assert_int_equal(parsed(kchase_parse_size, "2g"), 1ULL << 31);
	assert_int_equal(parsed(kchase_parse_size, "4097m"), 4097ULL << 20);
	assert_int_equal(parsed(kchase_parse_size, "1.5g"), 3ULL << 29);
	assert_int_equal(kchase_parse_size("17179869184g", &value), -ERANGE);
	assert_int_equal(kchase_parse_size("18446744073709551616", &value),
			 -ERANGE);
	assert_int_equal(value, 7);
}

static void times_need_a_unit(void **state __attribute__((unused)))
{
	char buf[KCHASE_UNIT_LEN];
	u64 value;

	assert_int_equal(parsed(kchase_parse_time, "0"), 0);
	assert_int_equal(parsed(kchase_parse_time, "0.2us"), 200);
	assert_int_equal(parsed(kchase_parse_time, "1.5m"), 90000000000);
	assert_int_equal(parsed(kchase_parse_time, "4h"), 14400000000000);
	assert_int_equal(kchase_parse_time("30", &value), -EINVAL);
	assert_int_equal(kchase_parse_time("0.5ns", &value), -EINVAL);
	assert_int_equal(kchase_parse_time("6000000h", &value), -ERANGE);
	assert_string_equal(kchase_format_time(buf, 1500000), "1500us");
}

static void lists_keep_their_order(void **state __attribute__((unused)))
{
	char text[KCHASE_LIST_LEN];
	struct kchase_cpus cpus;

	assert_int_equal(kchase_parse_cpus("3,0-2,2", &cpus), 0);
	assert_int_equal(cpus.count, 5);
	kchase_format_cpus(text, &cpus);
	assert_string_equal(text, "3,0-2,2");
	assert_int_equal(kchase_parse_cpus("0-1023", NULL), 0);
	assert_int_equal(kchase_parse_cpus("0-1024", NULL), -ERANGE);
	assert_int_equal(kchase_parse_cpus("65536", NULL), -ERANGE);
	assert_int_equal(kchase_parse_cpus("2-1", NULL), -EINVAL);
	assert_int_equal(kchase_parse_cpus("1,", NULL), -EINVAL);
	assert_int_equal(kchase_parse_nodes("0:0", NULL), -EINVAL);
	assert_int_equal(kchase_parse_nodes("1,1", NULL), -EINVAL);
}

static void a_comma_starts_a_knob_only_before_a_name(void **state
						     __attribute__((unused)))
{
	assert_int_equal(
		read_text(
			"chase+lock,hold=500ns,cpus=0,2,kind=spin+run,duration=30s"),
		0);
	assert_int_equal(spec.nr_jobs, 2);
	assert_int_equal(KNOB(&spec.jobs[1], HOLD), 500);
	assert_int_equal(KNOB(&spec.jobs[1], THREADS), 2);
	assert_int_equal(spec.jobs[1].cpus.cpu[1], 2);
	assert_int_equal(KNOB(&spec.jobs[1], KIND), KCHASE_LOCK_SPIN);
	assert_int_equal(KNOB(&spec.options, DURATION), 30000000000);
	assert_int_equal(KNOB(&spec.options, WARMUP), 500000000);
}

static void a_command_line_means_the_same(void **state __attribute__((unused)))
{
	assert_int_equal(
		read_words(
			"-n 3 chase -o -m1m --tlb-locality=4k + lock --timing off --linger",
			0),
		0);
	assert_int_equal(KNOB(&spec.options, INTERVALS), 3);
	assert_int_equal(KNOB(&spec.options, LINGER), 1);
	assert_int_equal(KNOB(&spec.jobs[0], ORDERED), 1);
	assert_int_equal(KNOB(&spec.jobs[0], SIZE), 1 << 20);
	assert_int_equal(KNOB(&spec.jobs[0], TLB_LOCALITY), 4096);
	assert_int_equal(KNOB(&spec.jobs[1], TIMING), 0);
	assert_int_equal(read_words("--paused chase", 0), 0);
	assert_int_equal(read_words("chase -d 1s", JOBARGS_JOBS_ONLY), -EINVAL);
}

static void geometry_is_rounded(void **state __attribute__((unused)))
{
	assert_int_equal(
		read_text("chase,size=1000000,stride=24,tlb_locality=10000"
			  "+chase,size=1000+chase,size=8,tlb_locality=0"),
		0);
	assert_int_equal(KNOB(&spec.jobs[0], TLB_LOCALITY), 9984);
	assert_int_equal(KNOB(&spec.jobs[0], SIZE), 998400);
	assert_int_equal(KNOB(&spec.jobs[1], TLB_LOCALITY), 768);
	assert_int_equal(KNOB(&spec.jobs[1], SIZE), 768);
	assert_int_equal(KNOB(&spec.jobs[2], SIZE), 256);
}

static void knobs_that_clash_are_refused(void **state __attribute__((unused)))
{
	assert_refused("chase,kind=parallel10,threads=4,stride=256",
		       "at least 320");
	assert_refused("chase,stride=100", "multiple of 8");
	assert_refused("chase,kind=movdqa,offset=8", "multiple of 64");
	assert_refused("chase,kind=critword:4", "from 8 to 56");
	assert_refused("chase,kind=work", "work:N");
	assert_refused("chase,kind=simple:1", "one of");
	assert_refused("chase,size", "needs a value");
	assert_refused("lock,threads=3,hold=34ms", "at most 100ms");
	assert_refused("lock,read_share=10", "rwlock or rwsem");
	assert_refused("lock,kind=atomic,hold=1us", "holds nothing");
	assert_refused("stream,kind=triad,size=8k", "at least 12k");
	assert_refused("pingpong,cpus=0", "from 2 to 256");
	assert_refused("jitter+run,intervals=9000,interval=1h",
		       "8784 of these");
	assert_refused("run,seed=1", "no job");
	assert_refused("chase,size=\033[2J", "'?[2J'");
}

static void every_default_reads_back(void **state __attribute__((unused)))
{
	struct kchase_settings settings;
	const struct kchase_knob *knob;
	char buf[KCHASE_LIST_LEN];
	int i;

	for (i = 0; i <= KCHASE_NR_WORKLOADS; i++) {
		kchase_settings_init(&settings, i ? &kchase_schemas[i - 1] :
						    &kchase_run_schema);
		kchase_for_each_knob(knob, settings.schema) {
			const char *text =
				kchase_knob_text(buf, &settings, knob);

			assert_int_equal(kchase_knob_parse(&settings, knob,
							   text, &error),
					 0);
			assert_int_equal(settings.value[knob->id],
					 knob->initial);
		}
	}
}

static void figures_keep_three_digits(void **state __attribute__((unused)))
{
	assert_string_equal(human_time(1.264).text, "1.26 ns");
	assert_string_equal(human_time(0.1234).text, "0.123 ns");
	assert_string_equal(human_time(999.7).text, "1.00 us");
	assert_string_equal(human_time(3599.7e9).text, "1 h 00 min");
	assert_string_equal(human_count(2000).text, "2.00 k");
	assert_string_equal(human_size(1 << 28).text, "256 MiB");
	assert_string_equal(human_size(__builtin_nan("")).text, "n/a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_exact),
		cmocka_unit_test(times_need_a_unit),
		cmocka_unit_test(lists_keep_their_order),
		cmocka_unit_test(a_comma_starts_a_knob_only_before_a_name),
		cmocka_unit_test(a_command_line_means_the_same),
		cmocka_unit_test(geometry_is_rounded),
		cmocka_unit_test(knobs_that_clash_are_refused),
		cmocka_unit_test(every_default_reads_back),
		cmocka_unit_test(figures_keep_three_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
