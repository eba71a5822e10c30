// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/error.h>

static __printf(2, 0) void append(struct kchase_error *error,
				  const char *format, va_list args)
{
	size_t used = strlen(error->text);
	char *c = error->text + used;

	vsnprintf(c, sizeof(error->text) - used, format, args);
	for (; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
}

void kchase_error_set(struct kchase_error *error, const char *format, ...)
{
	va_list args;

	error->text[0] = '\0';
	va_start(args, format);
	append(error, format, args);
	va_end(args);
}

void kchase_error_add(struct kchase_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(error, format, args);
	va_end(args);
}
