// SPDX-License-Identifier: GPL-2.0-or-later
/* Sends the bytes given, and prints the answer as PATH=HEX, then its errno. */
#include "client.h"

static void print(const char *path, const void *value, size_t length,
		  void *data)
{
	size_t i;

	fprintf(data, "%s=", path);
	for (i = 0; i < length; i++)
		fprintf(data, "%02x", ((const u8 *)value)[i]);
	fputc('\n', data);
}

int talk(char **argv)
{
	struct message message = {
		.flags = strcmp(argv[0], "dump") == 0 ? NLM_F_DUMP : 0,
		.command = strtoul(argv[1], NULL, 10),
	};
	const char *hex = argv[2];
	struct link link;
	int used;

	while (message.length < sizeof(message.bytes) &&
	       sscanf(hex, "%2hhx%n", &message.bytes[message.length], &used) ==
		       1) {
		message.length++;
		hex += used;
	}
	if (!link_open(&link))
		errx(1, "the module is not loaded");
	printf("errno=%d\n", link_ask(&link, &message, print, stdout));
	if (link.reason[0])
		printf("reason=%s\n", link.reason);
	return 0;
}
