// SPDX-License-Identifier: GPL-2.0-or-later
/* The agent on a machine that it did not boot, and must leave as it was. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/agent.h"

#define MAX_LINES 8

/* Programs get this many steps to end by themselves, and as many again to die. */
#define END_STEPS   100
#define END_STEP_US 20000

static bool visitor;
static unsigned int patience_s;
static volatile sig_atomic_t abandoned;
static char *lines[MAX_LINES];
static unsigned int line_count;

bool visiting(void)
{
	return visitor;
}

static void on_alarm(int number)
{
	abandoned = number;
	/* This one may have come between two system calls. */
	alarm(1);
}

void visit_begin(const char *patience)
{
	const struct sigaction action = { .sa_handler = on_alarm };

	visitor = true;
	/* As in a guest: a login's locale would change what programs print, and their speed. */
	setenv("LC_ALL", "C", 1);
	patience_s = patience ? strtoul(patience, NULL, 10) : 0;
	sigaction(SIGALRM, &action, NULL);
	visit_extend();
	/* So that a daemon is our child too. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void visit_at_exit(const char *line, size_t size)
{
	if (line_count < MAX_LINES)
		lines[line_count++] = strndup(line, size);
}

void visit_extend(void)
{
	if (patience_s)
		alarm(patience_s);
}

void visit_check(void)
{
	if (abandoned)
		visit_end();
}

static void signal_if_child(const char *stat_path, int number)
{
	FILE *file = fopen(stat_path, "re");
	char text[512];
	const char *end;
	pid_t pid;

	if (!file)
		return;
	end = fgets(text, sizeof(text), file) ? strrchr(text, ')') : NULL;
	fclose(file);
	if (!end || strtol(end + strlen(") S"), NULL, 10) != getpid())
		return;
	/* Until it is collected, neither id can be another's. */
	pid = (pid_t)strtol(text, NULL, 10);
	kill(-pid, number);
	kill(pid, number);
}

/* Returns false once there is none left. */
static bool signal_children(int number)
{
	glob_t found;
	pid_t pid;
	size_t i;

	while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	if (pid < 0 || glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &found))
		return false;
	for (i = 0; i < found.gl_pathc; i++)
		signal_if_child(found.gl_pathv[i], number);
	globfree(&found);
	return true;
}

static void run_line(const char *line)
{
	pid_t pid = line ? fork() : -1;

	if (!pid) {
		sigset_t none;

		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		/* Whoever read these may have gone. */
		if (freopen("/dev/null", "r", stdin) &&
		    freopen("/dev/null", "w", stdout) &&
		    freopen("/dev/null", "w", stderr))
			execl("/bin/sh", "sh", "-c", line, NULL);
		_exit(127);
	}
	waitpid(pid, NULL, 0);
}

void visit_end(void)
{
	unsigned int step;

	alarm(0);
	for (step = 0; step < 2 * END_STEPS &&
		       signal_children(step < END_STEPS ? SIGTERM : SIGKILL);
	     step++)
		usleep(END_STEP_US);
	while (line_count)
		run_line(lines[--line_count]);
	_exit(0);
}
