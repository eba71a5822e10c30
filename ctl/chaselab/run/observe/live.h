/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How "chaselab top" finds a run: by a socket with an abstract name, which
 * leaves no file behind.
 *
 * The run accepts one viewer at a time, while a window is open. It sends a line
 * "PID FD" for each guest, PID being its QEMU and FD the run's descriptor of
 * its symbols, and then an empty line. It hangs up when the window closes.
 *
 * A nested run sends the line LIVE_NESTED, and then whatever the top inside its
 * host prints. A run that cannot keep the symbols sends LIVE_REFUSAL and why.
 */
#ifndef OBSERVE_LIVE_H
#define OBSERVE_LIVE_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#define LIVE_NESTED  "nested"
#define LIVE_REFUSAL "refused: "

/* This run's socket, or -1: a run can do without. */
int live_listen(void);

/* A viewer who is root or this user, or -1. */
int live_accept(int listener);

/* Sends all of @text without waiting. False if the viewer is gone or stuck. */
bool live_send(int viewer, const char *text, size_t size);

/* The process ids of the runs on this host, as pid_t. */
GArray *live_list(void);

/* A connection to the run @pid, or -1. */
int live_connect(pid_t pid);

#endif /* OBSERVE_LIVE_H */
