// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/kchase.h>
#include <netlink/genl/ctrl.h>

#include "chasectl/client.h"

#define RECEIVE_BYTES (64 << 10)
#define REQUEST_BYTES (200 << 10)

static bool failed(const char *what, int nl_error)
{
	warnx("cannot %s: %s", what, nl_geterror(nl_error));
	return false;
}

static struct nl_sock *connect_socket(void)
{
	struct nl_sock *sock = nl_socket_alloc();
	int err = sock ? genl_connect(sock) : -NLE_NOMEM, on = 1;

	if (err) {
		failed("open a generic netlink socket", err);
		nl_socket_free(sock);
		return NULL;
	}
	/* Without these a refusal only loses its text, so errors are let pass. */
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on,
		   sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on,
		   sizeof(on));
	/* Replies are read here, so libnl's own count of them would be behind. */
	nl_socket_disable_seq_check(sock);
	nl_socket_set_buffer_size(sock, REQUEST_BYTES, REQUEST_BYTES);
	nl_socket_set_msg_buf_size(sock, RECEIVE_BYTES);
	return sock;
}

static bool explain_absence(void)
{
	if (!access("/sys/module/kchase", F_OK))
		warnx("the kchase module cannot be reached from this network namespace: run chasectl in the initial one");
	else
		warnx("the kchase module is not loaded.\n"
		      "Load it as root with 'modprobe kchase' or 'insmod kchase.ko'; if Secure Boot\n"
		      "rejects it, see SECURE BOOT in chasectl(1). To use a throw-away guest instead:\n"
		      "  chaselab exec -- chasectl survey");
	return false;
}

bool client_open(struct client *client)
{
	*client = (struct client){ .requests = connect_socket() };
	if (!client->requests)
		return false;
	client->family =
		genl_ctrl_resolve(client->requests, KCHASE_FAMILY_NAME);
	if (client->family == -NLE_OBJ_NOTFOUND)
		return explain_absence();
	return client->family >= 0 ||
	       failed("look up the kchase family", client->family);
}

void client_close(struct client *client)
{
	nl_socket_free(client->events);
	nl_socket_free(client->requests);
}

struct nl_msg *client_request(const struct client *client, u8 cmd, u64 run_id)
{
	bool dump = cmd == KCHASE_CMD_STATS || cmd == KCHASE_CMD_SAMPLES ||
		    cmd == KCHASE_CMD_GAPS;
	bool large = cmd == KCHASE_CMD_START || cmd == KCHASE_CMD_GAPS;
	struct nl_msg *request = nlmsg_alloc_size(large ? REQUEST_BYTES : 256);

	if (request &&
	    genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, client->family, 0,
			dump ? NLM_F_DUMP : 0, cmd, KCHASE_FAMILY_VERSION) &&
	    (run_id == KCHASE_NONE ||
	     !nla_put_u64(request, KCHASE_A_RUN_ID, run_id)))
		return request;
	nlmsg_free(request);
	return NULL;
}

/* Reads the ACK, or the end of a dump. Both start with an error number. */
static bool check_ending(const struct client *client, struct nlmsghdr *message)
{
	int skip = message->nlmsg_type == NLMSG_ERROR ?
			   sizeof(struct nlmsgerr) :
			   sizeof(int);
	int code = -*(int *)nlmsg_data(message);
	struct nlattr *text = NULL;

	if (!code)
		return true;
	if (message->nlmsg_flags & NLM_F_ACK_TLVS)
		text = nlmsg_find_attr(message, skip, NLMSGERR_ATTR_MSG);
	if (text && client->refusal && code != EPERM && code != EBUSY &&
	    code != ESTALE)
		kchase_error_set(client->refusal, "%.*s", nla_len(text),
				 nla_get_string(text));
	else if (text)
		warnx("%.*s%s", nla_len(text), nla_get_string(text),
		      code == EPERM ? ": run chasectl as root, with sudo" : "");
	else if (code == ENOENT)
		warnx("the kchase module has been unloaded");
	else
		warnx("the module refused the request: %s", strerror(code));
	return false;
}

static int receive(struct nl_sock *sock, unsigned char **data)
{
	struct sockaddr_nl sender;
	int len;

	*data = NULL;
	len = nl_recv(sock, &sender, data, NULL);
	/* Only the kernel speaks for the module. */
	return len > 0 && sender.nl_pid ? 0 : len;
}

bool client_call(struct client *client, struct nl_msg *request,
		 client_fn *on_reply, void *context)
{
	int len = request ? nl_send_auto(client->requests, request) :
			    -NLE_NOMEM;
	bool ok = true, ended = false;

	nlmsg_free(request);
	if (len < 0)
		return failed("send the request", len);
	while (!ended) {
		struct nlmsghdr *message;
		unsigned char *data;

		len = receive(client->requests, &data);
		if (len < 0)
			return failed("read the reply", len);
		for (message = (void *)data; !ended && nlmsg_ok(message, len);
		     message = nlmsg_next(message, &len)) {
			ended = message->nlmsg_type == NLMSG_ERROR ||
				message->nlmsg_type == NLMSG_DONE;
			if (ended)
				ok = ok && check_ending(client, message);
			else if (on_reply)
				ok = ok && on_reply(message, context);
		}
		free(data);
	}
	return ok;
}

bool client_subscribe(struct client *client, const char *group)
{
	int id = genl_ctrl_resolve_grp(client->requests, KCHASE_FAMILY_NAME,
				       group);
	int err = id < 0 ? id : 0;

	if (!client->events)
		client->events = connect_socket();
	if (!client->events)
		return false;
	if (!err)
		err = nl_socket_set_nonblocking(client->events);
	if (!err)
		err = nl_socket_add_membership(client->events, id);
	return !err || failed("listen to the module", err);
}

/*
 * After a loss the kernel goes on dropping events, without a word, until the
 * queue has been emptied. So this always reads to the end.
 */
bool client_read_events(struct client *client, client_fn *on_event,
			void *context, bool *missed)
{
	bool ok = true;

	*missed = false;
	while (ok) {
		struct nlmsghdr *message;
		unsigned char *data;
		int len = receive(client->events, &data);

		if (len == -NLE_AGAIN)
			break;
		if (len == -NLE_NOMEM) /* libnl's word for ENOBUFS */
			*missed = true;
		else if (len < 0)
			return failed("read an event", len);
		for (message = (void *)data;
		     ok && on_event && !*missed && nlmsg_ok(message, len);
		     message = nlmsg_next(message, &len))
			ok = on_event(message, context);
		free(data);
	}
	return ok;
}
