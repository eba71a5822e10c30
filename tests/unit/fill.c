// SPDX-License-Identifier: GPL-2.0-or-later
/* What --fill writes, judged by a real compressor, and what it refuses. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <gio/gio.h>

#include <kchase/fill.h>
#include <kchase/spec.h>

#define WORDS (KCHASE_FILL_BLOCK / sizeof(u64))

static struct kchase_spec spec;
static struct kchase_error error;

static int settle(const char *job)
{
	g_autofree char *text = g_strdup(job);

	return kchase_spec_parse(&spec, text, &error) ?:
		       kchase_spec_settle(&spec, &error);
}

static void write_block(const char *job, u64 salt, u64 index, u64 block[WORDS])
{
	struct kchase_fill fill;

	assert_int_equal(settle(job), 0);
	kchase_fill_init(&fill, spec.jobs, 1, salt);
	memset(block, 0xa5, KCHASE_FILL_BLOCK);
	kchase_fill_block(&fill, block, index);
}

static double ratio_of(const char *job)
{
	g_autoptr(GZlibCompressor) zlib =
		g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_RAW, 1);
	u64 block[WORDS], packed[2 * WORDS];
	gsize taken, made;

	write_block(job, 7, 3, block);
	assert_int_equal(g_converter_convert(
				 G_CONVERTER(zlib), block, sizeof(block),
				 packed, sizeof(packed),
				 G_CONVERTER_INPUT_AT_END, &taken, &made, NULL),
			 G_CONVERTER_FINISHED);
	return (double)sizeof(block) / (double)made;
}

static void blocks_compress_as_asked(void **state G_GNUC_UNUSED)
{
	assert_float_equal(ratio_of("stream,fill=random"), 1, 0.02);
	assert_float_equal(ratio_of("stream,fill=dup:50"), 1, 0.02);
	assert_float_equal(ratio_of("stream,fill=compress:1"), 1, 0.02);
	assert_float_equal(ratio_of("stream,fill=compress:2.5"), 2.5, 0.2);
	assert_float_equal(ratio_of("stream,fill=compress:8"), 8, 0.8);
	assert_true(ratio_of("stream,fill=zero") > 50);
}

static unsigned int alike_of_1000(const char *job)
{
	unsigned int i, alike = 0;

	for (i = 0; i < 1000; i++) {
		u64 one[WORDS], other[WORDS];

		write_block(job, 7, i, one);
		write_block(job, 8, i, other);
		alike += !memcmp(one, other, sizeof(one));
		write_block(job, 7, i + 1, other);
		assert_memory_not_equal(one, other, sizeof(one));
	}
	return alike;
}

static void only_dup_is_alike_across_guests(void **state G_GNUC_UNUSED)
{
	assert_in_range(alike_of_1000("chase,fill=dup:30"), 297, 303);
	assert_int_equal(alike_of_1000("chase,fill=dup:100"), 1000);
	assert_int_equal(alike_of_1000("chase,fill=dup:0"), 0);
	assert_int_equal(alike_of_1000("chase,fill=compress:3"), 0);
}

static void impossible_jobs_are_refused(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "chase,fill=compress", "must be compress:N" },
		{ "chase,fill=compress:0.5", "at least 1" },
		{ "chase,fill=compress:2.55", "one decimal" },
		{ "chase,fill=compress:30", "N = 17" },
		{ "chase,fill=dup:101", "from 0 to 100" },
		{ "chase,fill=dup:1.5", "from 0 to 100" },
		{ "chase,fill=random,stride=16", "no room" },
		{ "chase,fill=random,longer=1", "no room" },
		{ "chase,fill=dup:50,pages=large", "pages base" },
		{ "stream,fill=dup:50,kind=copy", "kind read" },
		{ "stream,nontemporal=1", "kind read has none" },
		{ "chase,shift=1s", "need hot" },
		{ "chase,hot_share=50", "need hot" },
		{ "chase,size=1m,hot=1m", "less than size 1m" },
		{ "chase,size=1m,hot=768k,shift=1s", "half of size 1m" },
		{ "chase,hot=1m,kind=parallel2", "simple or incr" },
		{ "wake,wakers=1", "kind ipi" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++)
		if (!settle(cases[i][0]) || !strstr(error.text, cases[i][1]))
			fail_msg("%s: %s", cases[i][0], error.text);
}

static void two_choices_keep_their_own_numbers(void **state G_GNUC_UNUSED)
{
	char buf[KCHASE_LIST_LEN];

	assert_int_equal(settle("chase,kind=work:7,fill=compress:2.5"), 0);
	assert_int_equal(KNOB_ARG(spec.jobs, KIND), 7);
	assert_string_equal(
		kchase_knob_text(buf, spec.jobs,
				 kchase_knob_by_name(spec.jobs->schema,
						     "fill")),
		"compress:2.5");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blocks_compress_as_asked),
		cmocka_unit_test(only_dup_is_alike_across_guests),
		cmocka_unit_test(impossible_jobs_are_refused),
		cmocka_unit_test(two_choices_keep_their_own_numbers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
