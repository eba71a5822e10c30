/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The conversation with the module. A function here that fails has said why on
 * stderr, and returns false.
 */
#ifndef CHASECTL_CLIENT_H
#define CHASECTL_CLIENT_H

#include <netlink/attr.h>
#include <netlink/genl/genl.h>

#include <kchase/error.h>

/*
 * @events is NULL until client_subscribe(). With a @refusal, the reason why this
 * machine cannot run a request goes there, and is not printed.
 */
struct client {
	struct nl_sock *requests;
	struct nl_sock *events;
	int family;
	struct kchase_error *refusal;
};

/* Gets each message of a reply, or each event. False ends the call as failed. */
typedef bool client_fn(struct nlmsghdr *message, void *context);

bool client_open(struct client *client);
void client_close(struct client *client);

/* Returns a request about @run_id, or KCHASE_NONE for the latest; or NULL. */
struct nl_msg *client_request(const struct client *client, u8 cmd, u64 run_id);

/* Sends and frees @request, which may be NULL. @on_reply may be NULL too. */
bool client_call(struct client *client, struct nl_msg *request,
		 client_fn *on_reply, void *context);

bool client_subscribe(struct client *client, const char *group);

/**
 * client_read_events() - handle the events that have arrived, without waiting
 * @client: subscribed to some group
 * @on_event: gets each; may be NULL
 * @context: for @on_event
 * @missed: set if the kernel dropped any. Those that follow the loss are then
 *          discarded, so that the caller can catch up in order by asking.
 *
 * Return: true on success.
 */
bool client_read_events(struct client *client, client_fn *on_event,
			void *context, bool *missed);

#endif /* CHASECTL_CLIENT_H */
