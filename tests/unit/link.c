// SPDX-License-Identifier: GPL-2.0-or-later
/* What comes from a guest's port and console, well formed or not. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "run/machine/console.h"
#include "unit/support/frames.h"
#include "util/argv.h"

static void keep(struct task *task, const char *data, size_t size)
{
	g_string_append_len(task->data, data, (gssize)size);
}

static void frames_survive_any_split(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	size_t step, at;

	frame_append_hello(bytes);
	frame_append(bytes, FRAME_STDOUT, 0, "a\0b", 3);
	frame_append(bytes, FRAME_STDERR, 0, "dropped", 7);
	frame_append(bytes, FRAME_STDOUT, 0, "c", 1);
	frame_append_exit(bytes, 0, 137);
	for (step = 1; step <= bytes->len; step++) {
		g_autoptr(GString) out = g_string_new(NULL);
		struct task task = { .on_stdout = keep, .data = out };
		struct link link;

		link_init(&link);
		assert_true(link_exec(&link, &task, ARGV("true"), NULL));
		for (at = 0; at < bytes->len; at += step)
			link_feed(&link, bytes->str + at,
				  MIN(step, bytes->len - at));
		assert_null(link.fault);
		assert_true(link.greeted && task.done);
		assert_int_equal(task.status, 137);
		assert_int_equal(task.elapsed_ns, 1500);
		assert_int_equal(out->len, 4);
		assert_memory_equal(out->str, "a\0bc", 4);
		link_clear(&link);
	}
}

static void bad_frames_end_the_conversation(void **state G_GNUC_UNUSED)
{
	static const struct {
		struct frame_header header;
		const char *fault;
	} cases[] = {
		{ { FRAME_STDOUT, 0, 0xffffffff }, "oversized" },
		{ { FRAME_STDOUT, 0, FRAME_CHUNK_BYTES + 1 }, "oversized" },
		{ { FRAME_STDOUT, 1, 0 }, "not running" },
		{ { FRAME_STDOUT, 0xffff, 0 }, "not running" },
		{ { FRAME_EXIT, 0, 0 }, "wrong size" },
		{ { FRAME_PONG, 0, 0 }, "not asked for" },
		{ { FRAME_HELLO, 0, 0 }, "another version" },
		{ { FRAME_EXEC, 0, 0 }, "unknown type" },
	};
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GString) later = g_string_new(NULL);
		struct task task = {};
		struct link link;

		link_init(&link);
		assert_true(link_exec(&link, &task, ARGV("true"), NULL));
		link_feed(&link, (const char *)&cases[i].header,
			  sizeof(cases[i].header));
		assert_non_null(link.fault);
		assert_non_null(strstr(link.fault, cases[i].fault));
		frame_append_exit(later, 0, 0);
		link_feed(&link, later->str, later->len);
		assert_false(task.done);
		link_clear(&link);
	}
}

static void false_receipts_pile_up_no_input(void **state G_GNUC_UNUSED)
{
	static const char chunk[FRAME_CHUNK_BYTES];
	g_autoptr(GString) receipt = g_string_new(NULL);
	struct task task = { .keep_stdin = true };
	struct link link;
	int i;

	frame_append(receipt, FRAME_INPUT_TAKEN, 0, "", 0);
	link_init(&link);
	assert_true(link_exec(&link, &task, ARGV("cat"), NULL));
	for (i = 0; i < 1000 && task.wants_input; i++) {
		link_input(&link, &task, chunk, sizeof(chunk));
		link_feed(&link, receipt->str, receipt->len);
	}
	assert_non_null(link.fault);
	assert_true(link.outbox->len < 3 * FRAME_MAX_BYTES);
	link_clear(&link);
}

static char *trouble_in(const char *text)
{
	struct console console;
	char *trouble;

	assert_true(console_open(&console, NULL, NULL));
	console_feed(&console, text, strlen(text));
	trouble = g_strdup(console.trouble);
	console_close(&console);
	return trouble;
}

static void kernel_reports_are_noticed(void **state G_GNUC_UNUSED)
{
	static const char *const reports[] = {
		"WARNING: CPU: 1 PID: 7 at kernel/x.c:1 f+0x1/0x2",
		"WARNING: kernel/x.c:1 at f+0x1/0x2, CPU#1: sh/7",
		"WARNING: possible circular locking dependency detected",
		"WARNING: Nested lock was not taken",
		"BUG: KASAN: slab-use-after-free in f+0x1/0x2",
		"watchdog: BUG: soft lockup - CPU#0 stuck for 22s!",
		"rcu: INFO: rcu_preempt self-detected stall on CPU",
		"rcu: INFO: rcu_sched detected stalls on CPUs/tasks:",
		"INFO: task rmmod:9 blocked for more than 120 seconds.",
		"INFO: trying to register non-static key.",
		"Out of memory: Killed process 9 (sh)",
		"UBSAN: shift-out-of-bounds in x.c:1:2",
		"[    1.500000] BUG: unable to handle page fault for address: 8",
		"[    1.500000][    T7] kernel BUG at mm/slub.c:1!",
		"<4>WARNING: sh/7 still has locks held!",
		"Oops: 0002 [#1] PREEMPT SMP NOPTI",
		"Oops: general protection fault, maybe for address 0x8: 0000 [#1] SMP",
		"general protection fault: 0000 [#1] SMP",
		"Internal error: Oops - BUG: 00000000f2000800 [#1] SMP",
		"Kernel panic - not syncing: sysrq triggered crash",
		"NMI watchdog: Watchdog detected hard LOCKUP on cpu 1",
		"watchdog: CPU1: Watchdog detected hard LOCKUP on cpu 0",
		"rcu: INFO: rcu_sched detected expedited stalls on CPUs/tasks: {",
		"my bench invoked oom-killer: gfp_mask=0xcc0, order=0",
		"Memory cgroup out of memory: Killed process 9 (sh)",
		"kmemleak: 2 new suspected memory leaks",
	};
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(reports); i++) {
		g_autofree char *text = g_strdup_printf(
			"fine\r\n------------[ cut here ]------------\r\n%s\r\nmore\r\n",
			reports[i]);
		g_autofree char *after_cut = trouble_in(text);
		g_autofree char *alone = trouble_in(strstr(text, reports[i]));

		assert_non_null(alone);
		assert_string_equal(alone, reports[i]);
		assert_string_equal(after_cut, reports[i]);
	}
	assert_null(trouble_in(
		"kchase: loading out-of-tree module taints kernel.\n"
		"RETBleed: WARNING: Spectre v2 mitigation leaves CPU vulnerable\n"
		"Speculative Return Stack Overflow: WARNING: See the guide\n"
		"DEBUG: one\n"
		"[    1.500000] mine: DEBUG: two\n"
		"[    1.500000] MY_BUG: three, and no BUG: here\n"
		"[    1.500000] [mine] WARNING: slow\n"
		"[    1.500000] Oops, I forgot\n"
		"mine: no Kernel panic, hard LOCKUP or general protection fault\n"
		"mine: detected stall, and blocked for more than 2 us\n"
		"traps: a[9] general protection fault ip:1 sp:2 error:0\n"));
}

static void a_console_flood_is_bounded_and_harmless(void **state G_GNUC_UNUSED)
{
	static const char line[] = "BUG: \033]0;title\a\x9b 2J\n";
	g_autofree char *endless = g_strnfill(65536, 'x');
	struct console console;
	int i;

	assert_true(console_open(&console, "/dev/null", NULL));
	for (i = 0; i < 400; i++) {
		console_feed(&console, line, strlen(line));
		console_feed(&console, endless, strlen(endless));
	}
	assert_string_equal(console.trouble, "BUG: ?]0;title?? 2J");
	assert_int_equal(console.saved_bytes, CONSOLE_MAX_BYTES);
	assert_true(console.lines.length + console.tail->len +
			    console.trouble_log->len <
		    65536);
	console_close(&console);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_survive_any_split),
		cmocka_unit_test(bad_frames_end_the_conversation),
		cmocka_unit_test(false_receipts_pile_up_no_input),
		cmocka_unit_test(kernel_reports_are_noticed),
		cmocka_unit_test(a_console_flood_is_bounded_and_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
