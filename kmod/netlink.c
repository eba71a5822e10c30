// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "alloc.h"
#include "netlink.h"

static const struct nla_policy start_policy[] = {
	[KCHASE_A_OPTIONS] = NLA_POLICY_NESTED(kchase_knob_policy),
	[KCHASE_A_KNOBS] = NLA_POLICY_NESTED(kchase_knob_policy),
};

static const struct nla_policy run_policy[] = {
	[KCHASE_A_RUN_ID] = { .type = NLA_U64 },
};

static const struct nla_policy samples_policy[] = {
	[KCHASE_A_RUN_ID] = { .type = NLA_U64 },
	[KCHASE_A_FIRST_INTERVAL] = { .type = NLA_U64 },
};

static const struct nla_policy gaps_policy[] = {
	[KCHASE_A_RUN_ID] = { .type = NLA_U64 },
	[KCHASE_A_GAPS_READ] = { .type = NLA_BINARY },
};

static u64 wanted_run(const struct genl_info *info)
{
	const struct nlattr *attr = info->attrs[KCHASE_A_RUN_ID];

	return attr ? nla_get_u64(attr) : KCHASE_NONE;
}

static struct sk_buff *new_reply(const struct genl_info *info, u64 run_id)
{
	struct sk_buff *reply = genlmsg_new(NLMSG_DEFAULT_SIZE, KCHASE_GFP);

	if (reply && !kchase_nl_begin(reply, info->snd_portid, info->snd_seq, 0,
				      info->genlhdr->cmd, run_id)) {
		nlmsg_free(reply);
		return NULL;
	}
	return reply;
}

/* For a reason that is fixed, which the core sends by itself. */
#define refuse(info, code, text)              \
	({                                    \
		GENL_SET_ERR_MSG(info, text); \
		(code);                       \
	})

/* Sends @reply unless it is NULL, or @err says that filling it failed. */
static int send_reply(struct genl_info *info, struct sk_buff *reply, int err)
{
	if (!reply || err) {
		nlmsg_free(reply);
		return refuse(info, -ENOMEM, "no memory for the reply");
	}
	nlmsg_end(reply, nlmsg_hdr(reply));
	err = genlmsg_reply(reply, info);
	return err ? refuse(info, err, "the reply could not be delivered") : 0;
}

static int do_start(struct genl_info *info, struct kchase_error *error)
{
	struct kchase_spec *spec = kchase_alloc(sizeof(*spec), NUMA_NO_NODE);
	/* Made first, so that no run starts whose id cannot be told. */
	struct sk_buff *reply = new_reply(info, 0);
	u64 run_id = 0;
	int err;

	if (!spec || !reply)
		err = refuse(info, -ENOMEM, "no memory for the request");
	else
		err = kchase_nl_get_spec(info, spec, error);
	if (!err)
		err = kchase_start(spec, &run_id, error);
	kvfree(spec);
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	/* The id is the last thing in the message. */
	memcpy(skb_tail_pointer(reply) - sizeof(run_id), &run_id,
	       sizeof(run_id));
	return send_reply(info, reply, 0);
}

static int kchase_nl_status(struct sk_buff *skb, struct genl_info *info)
{
	struct kchase_run *run = kchase_run_get(wanted_run(info));
	struct sk_buff *reply;
	int err;

	if (IS_ERR(run))
		return refuse(info, -ESTALE, KCHASE_STALE_TEXT);
	reply = new_reply(info, kchase_run_id(run));
	err = reply ? kchase_nl_put_status(reply, run) : 0;
	kchase_run_put(run);
	return send_reply(info, reply, err);
}

static int put_info(struct sk_buff *reply)
{
	struct kchase_environment environment;
	u64 available_bytes;
	int i;

	kchase_info(&environment, &available_bytes);
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
		if (nla_put_string(reply, KCHASE_A_WORKLOAD,
				   kchase_schemas[i].name))
			return -EMSGSIZE;
	if (nla_put_u64_64bit(reply, KCHASE_A_AVAILABLE_BYTES, available_bytes,
			      KCHASE_A_PAD))
		return -EMSGSIZE;
	return kchase_nl_put_record(reply, &kchase_environment_record,
				    &environment);
}

static int kchase_nl_info(struct sk_buff *skb, struct genl_info *info)
{
	struct kchase_run *run = kchase_run_get(KCHASE_NONE);
	struct sk_buff *reply = new_reply(info, kchase_run_id(run));

	kchase_run_put(run);
	return send_reply(info, reply, reply ? put_info(reply) : 0);
}

static int dispatch(struct sk_buff *skb, struct genl_info *info,
		    struct kchase_error *error)
{
	u8 cmd = info->genlhdr->cmd;

	/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, and give no reason. */
	if (!netlink_capable(skb, CAP_SYS_ADMIN))
		return refuse(
			info, -EPERM,
			"start, go and stop need CAP_SYS_ADMIN in the initial user namespace");
	if (cmd == KCHASE_CMD_START)
		return do_start(info, error);
	if (cmd == KCHASE_CMD_GO)
		return kchase_go(wanted_run(info), error);
	return kchase_stop(wanted_run(info), false, error);
}

/*
 * A reason that names a knob and its limit has no public way into an ACK: 6.1
 * takes only constant texts, and NL_SET_ERR_MSG_FMT() cuts one at 80 bytes. So it
 * is sent from here, while it is still on the stack; -EINTR tells the core so.
 */
static int kchase_nl_change(struct sk_buff *skb, struct genl_info *info)
{
	struct kchase_error error = {};
	int err = dispatch(skb, info, &error);

	if (!err || !error.text[0])
		return err;
	info->extack->_msg = error.text;
	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, err, info->extack);
	info->extack->_msg = NULL;
	return -EINTR;
}

#define POLICY(table) .policy = (table), .maxattr = ARRAY_SIZE(table) - 1

static const struct genl_ops ops[] = {
	{ .cmd = KCHASE_CMD_START,
	  .doit = kchase_nl_change,
	  POLICY(start_policy) },
	{ .cmd = KCHASE_CMD_GO, .doit = kchase_nl_change, POLICY(run_policy) },
	{ .cmd = KCHASE_CMD_STOP, .doit = kchase_nl_change, POLICY(run_policy) },
	{ .cmd = KCHASE_CMD_STATUS,
	  .doit = kchase_nl_status,
	  POLICY(run_policy) },
	{
		.cmd = KCHASE_CMD_STATS,
		.start = kchase_nl_stats_start,
		.dumpit = kchase_nl_stats_dump,
		.done = kchase_nl_dump_done,
		POLICY(run_policy),
	},
	{ .cmd = KCHASE_CMD_INFO, .doit = kchase_nl_info },
	{
		.cmd = KCHASE_CMD_SAMPLES,
		.dumpit = kchase_nl_samples_dump,
		.done = kchase_nl_dump_done,
		POLICY(samples_policy),
	},
	{
		.cmd = KCHASE_CMD_GAPS,
		.dumpit = kchase_nl_gaps_dump,
		.done = kchase_nl_dump_done,
		POLICY(gaps_policy),
	},
};

static const struct genl_multicast_group groups[] = {
	[KCHASE_GROUP_STATE] = { .name = KCHASE_MCGRP_STATE },
	[KCHASE_GROUP_SAMPLES] = { .name = KCHASE_MCGRP_SAMPLES },
};

/* There is no module alias for it: that would let any user load the module. */
struct genl_family kchase_family __ro_after_init = {
	.name = KCHASE_FAMILY_NAME,
	.version = KCHASE_FAMILY_VERSION,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

static bool registered;

bool kchase_nl_has_listeners(enum kchase_group group)
{
	/* Pairs with kchase_netlink_init(): a run may start before the family. */
	return smp_load_acquire(&registered) &&
	       genl_has_listeners(&kchase_family, &init_net, group);
}

int kchase_netlink_init(void)
{
	int err;

	kchase_knob_policy_init();
	err = genl_register_family(&kchase_family);
	/* Pairs with kchase_nl_has_listeners(): the groups have their ids first. */
	smp_store_release(&registered, !err);
	return err;
}

void kchase_netlink_exit(void)
{
	genl_unregister_family(&kchase_family);
}
