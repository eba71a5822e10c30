// SPDX-License-Identifier: GPL-2.0-or-later
/* All that a guest sends: frames, and in them samples, statistics and output. */
#include <math.h>
#include <string.h>

#include "run/fleet/metric.h"
#include "run/fleet/parse.h"
#include "fuzz/driver/fuzz.h"
#include "run/machine/console.h"
#include "unit/support/frames.h"
#include "util/argv.h"
#include "util/lines.h"

#define INTERVALS 4

static const char samples[] =
	"{\"interval\":0,\"job\":0,\"thread\":0,\"cpu\":0,\"ops\":9,\"max_gap_ns\":1,\"steal_ns\":0}\n"
	"{\"interval\":3,\"job\":1,\"thread\":2,\"cpu\":1,\"ops\":0,\"steal_ns\":null}\n";
static const char stats[] =
	"{\"state\":\"done\",\"window_start_ns\":5,\"jobs\":[{\"ops\":9}]}";

struct listener {
	struct line_splitter lines;
	struct sample_stream stream;
	bool understood;
};

static void take_line(const char *line, size_t size, G_GNUC_UNUSED bool whole,
		      void *data)
{
	struct guest_sample sample;

	fuzz_assert(size <= LINE_BYTES);
	if (!parse_sample(data, line, size, &sample))
		fuzz_assert(sample.interval < INTERVALS &&
			    sample.ops != SAMPLE_UNKNOWN);
}

static void take_output(struct task *task, const char *data, size_t size)
{
	g_autoptr(json_object) parsed = parse_stats(data, size, false, NULL);
	g_autoptr(GRegex) pattern =
		g_regex_new("^Time: (\\S+)", G_REGEX_MULTILINE, 0, NULL);
	struct listener *listener = task->data;
	struct metric_reading reading;
	bool measured;

	fuzz_assert(!task->done);
	lines_feed(&listener->lines, data, size, take_line, &listener->stream);
	if (parsed)
		fuzz_assert(json_count(parsed, "jobs") > 0);
	measured = metric_read(pattern, data, size, &reading, NULL);
	if (measured)
		fuzz_assert(isfinite(reading.value));
	listener->understood |= parsed || measured || listener->stream.ops;
}

static void check_console(const char *data, size_t size)
{
	struct console console;
	const char *c;

	fuzz_assert(console_open(&console, NULL, NULL));
	console_feed(&console, data, size);
	for (c = console.trouble_log->str; *c; c++)
		fuzz_assert(g_ascii_isprint(*c) || *c == '\n' || *c == '\t');
	console_close(&console);
}

static bool run(const char *data, size_t size)
{
	struct listener listener = { .stream = { .intervals = INTERVALS } };
	struct task task = { .on_stdout = take_output,
			     .on_stderr = take_output,
			     .data = &listener };
	struct link link;
	bool accepted;

	check_console(data, size);
	/* Most changes of length break the framing, so try the text bare too. */
	take_output(&task, data, size);
	link_init(&link);
	fuzz_assert(link_exec(&link, &task, ARGV("true"), NULL));
	link_ping(&link);
	link_feed(&link, data, size / 2);
	link_feed(&link, data + size / 2, size - size / 2);
	fuzz_assert(task.status >= 0 && task.status <= 255);
	accepted = listener.understood;
	fuzz_assert(link.fault ||
		    link.inbox->len <
			    sizeof(struct frame_header) + FRAME_CHUNK_BYTES);
	link_clear(&link);
	return accepted;
}

static void add_seeds(void)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	const u64 now_ns = 123456789;

	frame_append_hello(bytes);
	frame_append(bytes, FRAME_PONG, 0, &now_ns, sizeof(now_ns));
	frame_append(bytes, FRAME_INPUT_TAKEN, 0, "", 0);
	frame_append(bytes, FRAME_STDOUT, 0, samples, strlen(samples));
	frame_append(bytes, FRAME_STDOUT, 0, stats, strlen(stats));
	frame_append(bytes, FRAME_STDERR, 0, "Time: 1.5\n", 10);
	frame_append_exit(bytes, 0, 0);
	fuzz_seed(bytes->str, bytes->len);
}

const struct fuzz_target fuzz_target = {
	.seeds = ARGV(samples, stats, "Time: 1m2.5s", "Time: -1,234.5k ops/s",
		      "Time: 2e3\n[ 1.0] BUG: \033[2J\r\n"),
	.add_seeds = add_seeds,
	.words = ARGV("\"ops\":", "\"jobs\":[", "null", "BUG: ", "nan"),
	.runs = 5000,
	.run = run,
};
