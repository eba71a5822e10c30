/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What doctor prints round its lines, in a form for a bug report. */
#ifndef VERIFY_FINDINGS_H
#define VERIFY_FINDINGS_H

/* The host, and the versions that matter. */
void findings_begin(void);

/* Wraps the first line of @text: the rest is another program's complaint. */
void findings_explain(int indent, const char *text);

#endif /* VERIFY_FINDINGS_H */
