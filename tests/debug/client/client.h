/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * raw-client: a client that sends what chasectl never would. It speaks netlink
 * without a library, which would refuse to build the broken messages.
 */
#ifndef RAW_CLIENT_H
#define RAW_CLIENT_H

#include <err.h>
#include <errno.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <stdlib.h>

#include <kchase/schemas.h>

#define DEBUGFS "/sys/kernel/debug/kchase"

/* A request's command and attributes, without its headers. */
struct message {
	u8 command;
	u16 flags;
	size_t length;
	u8 bytes[8192];
};

/* A socket, what it knows of the family, and the text of the last refusal. */
struct link {
	int fd;
	u16 family;
	u32 samples_group;
	u32 sequence;
	char reason[256];
};

/* Gets each attribute that is no nest, with a path like "6.2". */
typedef void visitor(const char *path, const void *value, size_t length,
		     void *data);

/* These drop what does not fit. Close a nest with what put_nest() returned. */
void put(struct message *message, u16 type, const void *value, size_t length);
void put_u64(struct message *message, u16 type, u64 value);
void put_text(struct message *message, u16 type, const char *text);
size_t put_nest(struct message *message, u16 type);
void end_nest(struct message *message, size_t start);

/* Returns false, with the socket closed, if the module is not loaded. */
bool link_open(struct link *link);
void link_send(struct link *link, const struct message *message);

/* Sends, and reads to the end of the answer. Returns 0 or an errno. */
int link_ask(struct link *link, const struct message *message, visitor *visit,
	     void *data);

/* The same for a command that has no attributes, and one whose reply is moot. */
int link_command(struct link *link, u8 command);

/* Writes in one piece. Returns 0 or an errno. */
int write_file(const char *path, const void *text, size_t length);

/* From random(), so that a seed repeats a run. */
static inline size_t below(size_t limit)
{
	return (size_t)random() % limit;
}

#define PICK(array) ((array)[below(ARRAY_SIZE(array))])

/* The commands; see main.c. Each returns an exit status. */
int talk(char **argv);
int fuzz_netlink(char **argv);
int fuzz_debugfs(char **argv);
int race(char **argv);
int deaf(char **argv);

#endif /* RAW_CLIENT_H */
