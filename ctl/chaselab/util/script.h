/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shell text lives in files, where shellcheck reads it. */
#ifndef UTIL_SCRIPT_H
#define UTIL_SCRIPT_H

/* Defines the string @name as the file at @path, from ctl/chaselab/. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define SCRIPT(name, path)                                                    \
	__asm__(".pushsection .rodata\n" #name                                \
		": .incbin \"ctl/chaselab/" path "\"\n.byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif /* UTIL_SCRIPT_H */
