// SPDX-License-Identifier: GPL-2.0-or-later
/* What is read from a command's output, and how units are converted. */
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include "run/fleet/metric.h"
#include "util/file.h"
#include "util/unit.h"

#include <cmocka.h>

struct example {
	const char *pattern;
	const char *output;
	double value;
	const char *unit;
};

static bool read_text(const char *pattern, const char *output,
		      struct metric_reading *reading, GError **error)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);

	return metric_read(regex, output, strlen(output), reading, error);
}

/* An output that starts with @ is that file of a real program's. */
static void check(const struct example *example, enum metric_cut cut)
{
	for (; example->pattern; example++) {
		g_autofree char *real = *example->output == '@' ?
						file_text("tests/data/output",
							  example->output + 1) :
						NULL;
		g_autoptr(GError) error = NULL;
		struct metric_reading got;

		if (!read_text(example->pattern, real ?: example->output, &got,
			       &error))
			fail_msg("%s on %s: %s", example->pattern,
				 example->output, error->message);
		if (fabs(got.value - example->value) >
			    1e-12 * fabs(example->value) ||
		    strcmp(got.unit, example->unit) != 0 || got.cut != cut)
			fail_msg("%s on %s: %.15g '%s', cut %d",
				 example->pattern, example->output, got.value,
				 got.unit, got.cut);
	}
}

static void a_whole_number_is_read_as_printed(void **state G_GNUC_UNUSED)
{
	static const struct example examples[] = {
		{ "^Time: (\\S+)", "Time: 1\n\xff\nTime: 2.5\n", 2.5, "" },
		{ "[0-9]+(?= rec)", "17 records/s", 17, "records/s" },
		{ "total time:\\s+([0-9.]+)s", "@sysbench-memory", 1.0013,
		  "s" },
		{ "transferred \\(([0-9.]+)", "@sysbench-memory", 3836.52,
		  "MiB/sec" },
		{ "([0-9.]+) per second", "@sysbench-memory", 3928594.04,
		  "/second" },
		{ "stddev\\): +([0-9.]+)", "@sysbench-memory", 0.4075, "" },
		{ "^Time: ([0-9.]+)", "@hackbench", 0.056, "" },
		{ "([0-9.]+) .B/s", "@dd", 23.3, "GB/s" },
		{ "([0-9.]+)k$", "@openssl", 1220590.04, "K" },
		{ "([0-9.]+) K/sec", "@perf-stat", 45.028, "K/sec" },
		{ "(\\S+) seconds time", "@perf-stat", 0.005416599, "seconds" },
		{ "5: (\\S+)", "@timeit", 3.6, "msec/loop" },
		{ "real\\s+(\\S+)", "@bash-time", 62.523, "s" },
		{ "user\\s+\\d+m([0-9.]+)s", "@bash-time", 0.001, "s" },
		{ "(\\S+)elapsed", "@gnu-time", 61.23, "s" },
		{ "(\\d+)maxres", "@gnu-time", 1644, "maxresident" },
		{ "Time: (\\S+)", "Time: 1,234", 1234, "" },
		{ "Time: (\\S+)", "Time: 12ms", 12, "ms" },
		{ "Time: (.*)", "Time: 1 234.5 \u00b5s ", 1234.5, "\u00b5s" },
		{ "Time: (.*)", "Time: 1h 2min 3.5s", 3723.5, "s" },
		{ "IOPS=(\\S+)", "IOPS=1.5M, BW", 1.5e6, "" },
		{ "took ([0-9.]+)", "took 12.5.", 12.5, "" },
		{ "=(\\S+)", "a=0x1f", 31, "" },
		{ "(-?[0-9.]+)$", "a-.5", -0.5, "" },
		{ "([0-9.]+) ms", "\033[1;32m5.2 ms\033[0m", 5.2, "ms" },
		{ "t=(.*)", "t=\033[1m1,234\033[0m ms", 1234, "ms" },
		{ "t=(.*)", "t=1m 2s 500ms", 62.5, "s" },
		{ "t=(.*)", "t=2 hrs 5 min", 7500, "s" },
		{ "t=(.*)", "t=1,234.5e-3", 1.2345, "" },
		{ "avg=(\\S+)", "lat (usec): min=2, avg=4.8", 4.8, "usec" },
		{ ": (\\d+)", "Time [ms]: 760", 760, "ms" },
		{ ": (\\d+)", "file(s): 3", 3, "" },
		{ "ops: (\\d+)", "Time (s): 1.2, ops: 5", 5, "" },
		{ "ops: ([0-9.]+)", "ops: 2.5 million ops", 2.5, "million" },
		{ "(?<unit>\\w+)=(\\d+)", "ms=7", 7, "ms" },
		{ "50\\.00th=\\[ *(\\d+)", "@fio-4k", 231, "nsec" },
		{ "50\\.00th=\\[ *(\\d+)", "@fio-4m", 44, "usec" },
		{ "0:([0-9.]+)e", "0:01.50elapsed", 1.5, "s" },
		{}
	};

	check(examples, METRIC_WHOLE);
}

static void a_field_is_not_joined_to_its_neighbours(void **state G_GNUC_UNUSED)
{
	static const struct example examples[] = {
		{ "^(\\d+),", "100,200,300", 100, "" },
		{ ",(\\d+)$", "8,1200", 1200, "" },
		{ "read,(\\d+)", "read,100,200", 100, "" },
		{ "^([0-9.]+)", "12.5,300", 12.5, "" },
		{ "^\\d+ (\\d+)", "4 512", 512, "" },
		{ "^3:(\\d+)", "3:45", 45, "" },
		{ " (\\d+) ms", "size 4m 12 ms", 12, "ms" },
		{ "^([0-9.]+)", "12.5 M=1024", 12.5, "" },
		{ "cpu0:(\\d+)", "cpu0:45", 45, "" },
		{ "(\\d+)$", "range 10-20", 20, "" },
		{ " -(\\d+)", "run -5", 5, "" },
		{ "(\\d+) ops", "Running...5 ops", 5, "ops" },
		{ "(\\d+)$", "12:30:01 77", 77, "" },
		{ "([0-9.]+)[kM] ops", "1.5M ops/s", 1.5, "Mops/s" },
		{}
	};

	check(examples, METRIC_WHOLE);
}

static void a_cut_number_is_read_whole_and_told(void **state G_GNUC_UNUSED)
{
	static const struct example examples[] = {
		{ "IOPS=([0-9.]+)", "write: IOPS=12.3k, BW=48.0MiB/s", 12300,
		  "" },
		{ "IOPS=([0-9.]+)k?.*BW", "IOPS=12.3k, BW", 12300, "" },
		{ "per op: ([0-9.]+)", "per op: 2.93e-08 s", 2.93e-08, "s" },
		{ "copied, ([0-9.]+)", "@dd-empty", 3.9484e-05, "s" },
		{ "([0-9.]+) s,", "@dd-empty", 3.9484e-05, "s" },
		{ "sha256 +([0-9.]+)", "@openssl", 1220590040, "" },
		{ "real\\s+([0-9.]+)", "@bash-time", 62.523, "s" },
		{ "real\\s+\\d+m([0-9.]+)s", "@bash-time", 62.523, "s" },
		{ "([0-9.]+)elapsed", "@gnu-time", 61.23, "s" },
		{ "Time: (\\d+)", "@hackbench", 0.056, "" },
		{ "(\\d+) rec", "1,234,567 records/s", 1234567, "records/s" },
		{ "ops: \\K(\\d+)", "ops: 1,234k", 1234000, "" },
		{ "ops: (\\d+),", "ops: 1,234, more", 1234, "" },
		{ "ops: (\\d+)", "ops: 12,34,567", 1234567, "" },
		{ "ops: (\\d+)", "ops: 1'234.5", 1234.5, "" },
		{ "ops: (\\d+)", "ops: 1\u202f234", 1234, "" },
		{ "ops: ([0-9.]+)", "ops: 2.5G/s", 2.5e9, "/s" },
		{ ".*(\\d+) ops", "did 1234 ops", 1234, "ops" },
		{ "([0-9.]+) dB", "gain: -3.5 dB", -3.5, "dB" },
		{ "([0-9.]+) dB", "gain: \u22123.5 dB", -3.5, "dB" },
		{ "(\\d+)$", "Total.....1,234", 1234, "" },
		{ "^(\\d+)", "1s500ms", 1.5, "s" },
		{ "wall (\\d+)", "wall 1:02:03", 3723, "s" },
		{ "([0-9.]+) seconds", "2 minutes, 5.5 seconds", 125.5, "s" },
		{}
	};
	static const struct example doubtful[] = {
		{ "ops: (\\d+)", "ops: 1 234 567", 1, "" },
		{ "(\\d+)$", "8,1200", 1200, "" },
		{ "^(\\d+)", "1 234,5", 1, "" },
		{ "(\\d+)\\S+ ops", "1,234 ops", 1, "" },
		{ "^(\\d+)", "1s 500ms", 1, "s" },
		{ "^4:([0-9.]+)", "4:12.5", 12.5, "" },
		{}
	};

	check(examples, METRIC_EXTENDED);
	check(doubtful, METRIC_DOUBTFUL);
}

static void the_rest_fails_with_its_cause(void **state G_GNUC_UNUSED)
{
	static const char *const examples[][3] = {
		{ "Time: (\\S+)", "Time: inf", "no number" },
		{ "Time: (\\S+)", "Time: 1e999", "no number" },
		{ "Time:(.*)", "Time: ", "no number" },
		{ "Time: (\\S+)", "", "nothing in its output" },
		{ "(a)|b", "b", "no number" },
		{ "ops: (\\d+)", "ops: 1.234.567", "no number" },
		{ "Time: (.*)", "Time: 1 of 2", "not one number" },
		{ "Time: (.*)", "Time: <5", "not one number" },
		{ "Time: ([0-9.]+)", "Time: 12,5 s", "decimal comma" },
		{ "Time: (\\S+)", "Time: 0,987", "decimal comma" },
		{ "Time: (\\d+)", "Time: 1.234,5", "decimal comma" },
		{ "^(\\d+)", "1\u202f234,5", "decimal comma" },
		{ "^([0-9.]+)", "1.5D+03", "no number" },
		{ "^([0-9.]+)", "1.5 x 10^3", "no number" },
		{ "m(\\d+)", "real 0m1,234s", "decimal comma" },
	};
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(examples); i++) {
		g_autoptr(GError) error = NULL;
		struct metric_reading got;

		if (read_text(examples[i][0], examples[i][1], &got, &error) ||
		    !strstr(error->message, examples[i][2]))
			fail_msg("%s: %s", examples[i][1],
				 error ? error->message : "was read");
	}
}

static void units_convert_within_their_kind(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *from, *to;
		double ratio;
		enum unit_match match;
	} examples[] = {
		{ "s", "ms", 1000, UNIT_EXACT },
		{ "\u00b5s", "Seconds", 1e-6, UNIT_EXACT },
		{ "msec/loop", "nsec/loop", 1e6, UNIT_EXACT },
		{ "m", "secs", 60, UNIT_EXACT },
		{ "GiB/s", "MiB/sec", 1024, UNIT_EXACT },
		{ "Gbits/sec", "Mbits/sec", 1000, UNIT_EXACT },
		{ "Gbps", "Mbps", 1000, UNIT_EXACT },
		{ "Mops/s", "ops/ms", 1000, UNIT_EXACT },
		{ "Kkeys/s", "keys/s", 1000, UNIT_EXACT },
		{ "K/sec", "/sec", 1000, UNIT_EXACT },
		{ "", "M", 1e-6, UNIT_EXACT },
		{ "file", "files", 1, UNIT_EXACT },
		{ "Mi", "Ki", 1024, UNIT_EXACT },
		{ "Ki/s", "/s", 1024, UNIT_EXACT },
		{ "ms/op", "micros/op", 1000, UNIT_EXACT },
		{ "Mb/s", "MB/s", 1, UNIT_UNKNOWN },
		{ "Mbps", "MBps", 1, UNIT_UNKNOWN },
		{ "GB/s", "kB/s", 1e6, UNIT_ROUGH },
		{ "req/s", "requests/s", 1, UNIT_UNKNOWN },
		{ "", "ms", 1, UNIT_UNKNOWN },
		{ "ms", "MB/s", 1, UNIT_CLASH },
		{ "ops/s", "s/op", 1, UNIT_CLASH },
	};
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(examples); i++) {
		double value = 1;

		if (unit_convert(&value, examples[i].from, examples[i].to) !=
			    examples[i].match ||
		    fabs(value / examples[i].ratio - 1) > 1e-12)
			fail_msg("%s to %s: %g", examples[i].from,
				 examples[i].to, value);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_whole_number_is_read_as_printed),
		cmocka_unit_test(a_field_is_not_joined_to_its_neighbours),
		cmocka_unit_test(a_cut_number_is_read_whole_and_told),
		cmocka_unit_test(the_rest_fails_with_its_cause),
		cmocka_unit_test(units_convert_within_their_kind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
