/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Other programs. None of them outlives chaselab for long, however that ends. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include <glib.h>
#include <sched.h>

#include <kchase/base.h>

#include "util/argv.h"

/* How to start a program; all zero is fine. */
struct process_options {
	const char *dir; /* its working directory, or NULL */
	char **env; /* its environment, or NULL for ours */
	int output_fd; /* its stdout and stderr, or 0 for /dev/null */
	int stdio_fd; /* if not 0, its stdin and stdout instead */
	bool tidies_up; /* it ends by itself once that is closed: do not kill it */
	const int *fds; /* descriptors that it gets as 3, 4 and so on */
	unsigned int fd_count; /* their number */
	const char *cgroup_dir; /* a cgroup to start in, or NULL */
	const cpu_set_t *cpus; /* the CPUs that it may use, or NULL */
	bool despite_signals; /* process_run() waits on after a signal */
};

/*
 * Starts @argv, found on PATH, in a process group of its own, so that Ctrl-C
 * reaches chaselab alone. Returns its id, or 0 with @error set.
 */
GPid process_start(const char *const *argv,
		   const struct process_options *options, GError **error);

/* Waits for @pid to end, and leaves its status for process_kill(). */
bool process_await(GPid pid, u64 deadline_ns);

/* The same, and no signal cuts it short. */
bool process_await_fully(GPid pid, u64 deadline_ns);

/* If so, @status is as a shell gives it. It is not collected, and its group lives on. */
bool process_ended(GPid pid, int *status);

/* A large guest takes a while to give back its memory and swap. */
#define PROCESS_DEATH_S 120

/* In place of a wait status: it outlived SIGKILL, and has been left behind. */
#define PROCESS_STUCK (-1)

/* Sends SIGKILL to @pid's group, unless @pid is 0, and does not wait. */
void process_send_kill(GPid pid);

/* Kills *@pid's group if it is set, clears it, and returns the wait status. */
int process_kill_by(GPid *pid, u64 deadline_ns);

/* The same, within PROCESS_DEATH_S. */
int process_kill(GPid *pid);

/**
 * process_run() - run a program to its end
 * @argv: the program and its arguments
 * @options: NULL, or as for process_start(), less @output_fd
 * @timeout_s: when to give up on it
 * @error: set, with the end of the output, unless it exits with 0
 *
 * Return: what it wrote to stdout and stderr, or NULL.
 */
char *process_run(const char *const *argv,
		  const struct process_options *options, unsigned int timeout_s,
		  GError **error);

/* Tells this boot of this machine from any other. A new string, empty if unknown. */
char *process_boot_id(void);

/* A connected pair of sockets, for us and for a child. */
bool process_socket(int *ours, int *theirs, GError **error);

/* A pipe from a child to us. */
bool process_pipe(int *ours, int *theirs, GError **error);

/* Closes *@fd unless it is -1, and makes it -1. */
void close_and_clear(int *fd);

#endif /* UTIL_PROCESS_H */
