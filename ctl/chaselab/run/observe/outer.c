// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "run/host/cpus.h"
#include "run/observe/outer.h"
#include "util/error.h"
#include "util/file.h"
#include "util/loop.h"

#define OPEN  "window opens"
#define CLOSE "window closes"

void outer_open(void)
{
	file_write(STDOUT_FILENO, OPEN "\n", sizeof(OPEN));
}

void outer_close(void)
{
	file_write(STDOUT_FILENO, CLOSE "\n", sizeof(CLOSE));
}

struct foreign_load outer_load(u64 window_ns, u64 deadline_ns)
{
	GPollFD readable = { STDIN_FILENO, G_IO_IN, 0 };
	g_autoptr(json_object) answer = NULL;
	struct foreign_load load = {};
	char text[LINE_BYTES];
	ssize_t size = 0;

	while (!readable.revents && !loop_signal() &&
	       loop_now_ns() < deadline_ns)
		g_poll(&readable, 1, 500);
	/* It comes in one write, which a pipe keeps whole. */
	if (readable.revents)
		size = read(STDIN_FILENO, text, sizeof(text));
	answer = size > 0 ? json_parse(text, size, NULL) : NULL;
	load.busy = json_get_number(answer, "busy");
	load.steal = json_get_number(answer, "steal");
	load.tolerance = json_get_number(answer, "tolerance");
	g_strlcpy(load.busiest, json_get_text(answer, "busiest", ""),
		  sizeof(load.busiest));
	/* A glimpse can show that the machine was busy, and not that it was quiet. */
	if (json_get_u64(answer, "window_ns", 0) < window_ns / 2 &&
	    !(fmax(load.busy, load.steal) > load.tolerance)) {
		load.busy = NAN;
		load.steal = NAN;
	}
	return load;
}

static struct thread_time emulator_time(const struct outer_watch *watch)
{
	return counter_process(machine_process(watch->machine)->pid);
}

static void open_window(struct outer_watch *watch)
{
	cpu_set_t cpus;

	cpus_available(&cpus);
	foreign_free(watch->foreign);
	watch->foreign = foreign_new("/proc", &cpus, false, loop_now_ns());
	watch->open_ns = loop_now_ns();
	foreign_open(watch->foreign, watch->open_ns);
	watch->at_open = emulator_time(watch);
}

/*
 * Other work matters only as far as the emulator waited for a CPU. And as its
 * threads also wait for each other, waiting counts only as far as there was
 * other work.
 */
static void close_window(struct outer_watch *watch)
{
	g_autoptr(json_object) answer = json_object_new_object();
	struct thread_time now = emulator_time(watch);
	u64 run_ns = counter_difference(now.run_ns, watch->at_open.run_ns);
	u64 delay_ns =
		counter_difference(now.delay_ns, watch->at_open.delay_ns);
	struct foreign_load load;
	const char *text;

	json_set_u64(answer, "window_ns", loop_now_ns() - watch->open_ns);
	foreign_close(watch->foreign, loop_now_ns());
	load = foreign_measure(watch->foreign, loop_now_ns());
	if (counter_sum(run_ns, delay_ns) != SAMPLE_UNKNOWN && load.busy > 0)
		load.busy = fmin(load.busy * load.total_ns, (double)delay_ns) /
			    (double)(run_ns + delay_ns);
	json_set_number(answer, "busy", load.busy);
	json_set_number(answer, "steal", load.steal);
	json_set_number(answer, "tolerance",
			fmax(load.tolerance, FOREIGN_TOLERANCE));
	json_set_text(answer, "busiest", load.busiest);
	text = json_object_to_json_string(answer);
	machine_input(watch->machine, watch->task, text, strlen(text));
}

static void take_line(const char *line, size_t size, bool whole G_GNUC_UNUSED,
		      void *data)
{
	g_autofree char *text = g_strndup(line, size);
	struct outer_watch *watch = data;

	if (!strcmp(text, OPEN))
		open_window(watch);
	else if (!strcmp(text, CLOSE) && watch->foreign)
		close_window(watch);
	else
		note("%s", text);
}

static void take_output(struct task *task, const char *data, size_t size)
{
	struct outer_watch *watch = task->data;

	lines_feed(&watch->lines, data, size, take_line, watch);
}

void outer_watch_task(struct outer_watch *watch, struct machine *machine,
		      struct task *task)
{
	outer_watch_clear(watch);
	*watch = (struct outer_watch){ .machine = machine, .task = task };
	task->on_stdout = take_output;
	task->data = watch;
	task->keep_stdin = true;
}

void outer_watch_clear(struct outer_watch *watch)
{
	g_clear_pointer(&watch->foreign, foreign_free);
}
