/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a child from changing this machine's files. */
#ifndef UTIL_READONLY_H
#define UTIL_READONLY_H

/*
 * Moves this process into a mount namespace in which all but /proc is
 * read-only. For use before an exec. It is a second line of defence,
 * and does nothing before Linux 5.12 or where namespaces are forbidden.
 */
void readonly_enter(void);

#endif /* UTIL_READONLY_H */
