// SPDX-License-Identifier: GPL-2.0-or-later
/* Building, sending and reading generic netlink messages. */
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "client.h"

void put(struct message *message, u16 type, const void *value, size_t length)
{
	struct nlattr header = { NLA_HDRLEN + length, type };
	size_t room = NLA_ALIGN(NLA_HDRLEN + length);
	u8 *at = message->bytes + message->length;

	if (room > sizeof(message->bytes) - message->length)
		return;
	memset(at, 0, room);
	memcpy(at, &header, sizeof(header));
	memcpy(at + NLA_HDRLEN, value, length);
	message->length += room;
}

void put_u64(struct message *message, u16 type, u64 value)
{
	put(message, type, &value, sizeof(value));
}

void put_text(struct message *message, u16 type, const char *text)
{
	put(message, type, text, strlen(text) + 1);
}

size_t put_nest(struct message *message, u16 type)
{
	size_t start = message->length;

	put(message, type | NLA_F_NESTED, "", 0);
	return start;
}

void end_nest(struct message *message, size_t start)
{
	u16 length = message->length - start;

	if (length)
		memcpy(message->bytes + start, &length, sizeof(length));
}

static void walk(const char *prefix, const u8 *at, const u8 *end,
		 visitor *visit, void *data)
{
	while (end - at >= NLA_HDRLEN) {
		const struct nlattr *attribute = (const void *)at;
		char path[64];

		if (attribute->nla_len < NLA_HDRLEN ||
		    attribute->nla_len > end - at)
			errx(1, "a reply has a broken attribute");
		snprintf(path, sizeof(path), "%s%s%d", prefix,
			 *prefix ? "." : "",
			 attribute->nla_type & NLA_TYPE_MASK);
		if (attribute->nla_type & NLA_F_NESTED)
			walk(path, at + NLA_HDRLEN, at + attribute->nla_len,
			     visit, data);
		else
			visit(path, at + NLA_HDRLEN,
			      attribute->nla_len - NLA_HDRLEN, data);
		at += NLA_ALIGN(attribute->nla_len);
	}
}

static void keep_reason(const char *path, const void *value, size_t length,
			void *data)
{
	struct link *link = data;

	if (strtoul(path, NULL, 10) == NLMSGERR_ATTR_MSG)
		snprintf(link->reason, sizeof(link->reason), "%.*s",
			 (int)length, (const char *)value);
}

/* Returns the errno of the answer's last message, and -1 for any other. */
static int take(struct link *link, const struct nlmsghdr *header,
		visitor *visit, void *data)
{
	const u8 *body = NLMSG_DATA(header);
	const u8 *end = (const u8 *)header + header->nlmsg_len;
	size_t skip = header->nlmsg_type == NLMSG_DONE ?
			      sizeof(int) :
			      sizeof(struct nlmsgerr);

	if (header->nlmsg_seq != link->sequence)
		return -1;
	if (header->nlmsg_type >= NLMSG_MIN_TYPE) {
		if (visit)
			walk("", body + GENL_HDRLEN, end, visit, data);
		return -1;
	}
	if (header->nlmsg_flags & NLM_F_ACK_TLVS)
		walk("", body + skip, end, keep_reason, link);
	return -*(const int *)body;
}

void link_send(struct link *link, const struct message *message)
{
	struct {
		struct nlmsghdr netlink;
		struct genlmsghdr generic;
	} head = { .generic = { message->command, KCHASE_FAMILY_VERSION, 0 } };
	struct iovec parts[] = {
		{ &head, sizeof(head) },
		{ (void *)message->bytes, message->length },
	};

	head.netlink.nlmsg_len = sizeof(head) + message->length;
	head.netlink.nlmsg_type = link->family;
	head.netlink.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | message->flags;
	head.netlink.nlmsg_seq = ++link->sequence;
	if (writev(link->fd, parts, ARRAY_SIZE(parts)) < 0)
		err(1, "send");
}

int link_ask(struct link *link, const struct message *message, visitor *visit,
	     void *data)
{
	static u32 buffer[16384];
	int error = -1;

	link->reason[0] = '\0';
	link_send(link, message);
	while (error < 0) {
		const struct nlmsghdr *header = (const void *)buffer;
		ssize_t left = recv(link->fd, buffer, sizeof(buffer), 0);

		if (left < 0)
			err(1, "no answer to command %d", message->command);
		for (; error < 0 && NLMSG_OK(header, left);
		     header = NLMSG_NEXT(header, left))
			error = take(link, header, visit, data);
	}
	return error;
}

int link_command(struct link *link, u8 command)
{
	return link_ask(link, &(struct message){ .command = command }, NULL,
			NULL);
}

static void keep_group(const char *path, const void *value, size_t length,
		       void *data)
{
	static u32 id;
	struct link *link = data;
	int type = path[strlen(path) - 1] - '0';

	/* The kernel puts each group's number before its name. */
	if (type == CTRL_ATTR_MCAST_GRP_ID && length == sizeof(id))
		memcpy(&id, value, sizeof(id));
	else if (!strcmp(value, KCHASE_MCGRP_SAMPLES))
		link->samples_group = id;
}

/* The controller is older than the flag that marks a nest. */
static void open_group(const char *path, const void *value, size_t length,
		       void *data)
{
	walk(path, value, (const u8 *)value + length, keep_group, data);
}

static void keep_family(const char *path, const void *value, size_t length,
			void *data)
{
	struct link *link = data;
	unsigned long type = strtoul(path, NULL, 10);

	if (type == CTRL_ATTR_FAMILY_ID)
		memcpy(&link->family, value, sizeof(link->family));
	else if (type == CTRL_ATTR_MCAST_GROUPS)
		walk("", value, (const u8 *)value + length, open_group, link);
}

bool link_open(struct link *link)
{
	struct message request = { .command = CTRL_CMD_GETFAMILY };
	struct timeval deadline = { .tv_sec = 120 };
	int on = 1;

	*link = (struct link){ .family = GENL_ID_CTRL };
	link->fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	if (link->fd < 0 ||
	    setsockopt(link->fd, SOL_NETLINK, NETLINK_EXT_ACK, &on,
		       sizeof(on)) ||
	    setsockopt(link->fd, SOL_NETLINK, NETLINK_CAP_ACK, &on,
		       sizeof(on)) ||
	    setsockopt(link->fd, SOL_SOCKET, SO_RCVTIMEO, &deadline,
		       sizeof(deadline)))
		err(1, "netlink socket");
	put_text(&request, CTRL_ATTR_FAMILY_NAME, KCHASE_FAMILY_NAME);
	if (!link_ask(link, &request, keep_family, link))
		return true;
	close(link->fd);
	return false;
}

int write_file(const char *path, const void *text, size_t length)
{
	int fd = open(path, O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = write(fd, text, length) < 0 ? errno : 0;
	close(fd);
	return error;
}
