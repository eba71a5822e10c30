// SPDX-License-Identifier: GPL-2.0
#include "alloc.h"
#include "netlink.h"

/* The largest message: a job with two full lists of CPUs. */
#define LARGEST_MESSAGE (2 * KCHASE_LIST_LEN + 2048)

/**
 * struct dump - how far a dump has got
 * @begun: the request has been read
 * @thread: of the run, whose gaps are being dumped
 * @run: whose samples or gaps are dumped
 * @result: the snapshot that stats are dumped from
 * @position: the next sample, or the number of the next stats message
 * @read: the last gap of that thread that the client has
 * @end: the position past the last sample, or the number of the last gap
 */
struct dump {
	bool begun;
	u32 thread;
	struct kchase_run *run;
	struct kchase_result *result;
	union {
		u64 position;
		struct kchase_gaps_read read;
	};
	u64 end;
};

static struct dump *dump_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump) > sizeof(cb->ctx));
	return (struct dump *)cb->ctx;
}

void *kchase_nl_begin(struct sk_buff *skb, u32 portid, u32 seq, int flags,
		      u8 cmd, u64 run_id)
{
	void *header =
		genlmsg_put(skb, portid, seq, &kchase_family, flags, cmd);

	if (header &&
	    nla_put_u64_64bit(skb, KCHASE_A_RUN_ID, run_id, KCHASE_A_PAD)) {
		genlmsg_cancel(skb, header);
		return NULL;
	}
	return header;
}

static int put_field(struct sk_buff *skb, const struct kchase_field *field,
		     const void *data)
{
	const void *member = kchase_field_at(field, data);
	u64 value;

	if (field->type == KCHASE_FIELD_RATIO)
		return 0;
	if (field->type == KCHASE_FIELD_TEXT)
		return *(const char *)member ?
			       nla_put_string(skb, field->attr, member) :
			       0;
	value = *(const u64 *)member;
	if (value == KCHASE_NONE)
		return 0;
	if (field->type == KCHASE_FIELD_BOOL)
		return nla_put_u8(skb, field->attr, value);
	if (field->type == KCHASE_FIELD_STATE)
		return nla_put_u32(skb, field->attr, value);
	return nla_put_u64_64bit(skb, field->attr, value, KCHASE_PAD_ATTR);
}

static int put_fields(struct sk_buff *skb, const struct kchase_record *record,
		      const void *data)
{
	const struct kchase_field *field;

	for (field = record->fields; field->name; field++)
		if (put_field(skb, field, data))
			return -EMSGSIZE;
	return 0;
}

static int end_nest(struct sk_buff *skb, struct nlattr *nest, int err)
{
	if (err)
		nla_nest_cancel(skb, nest);
	else
		nla_nest_end(skb, nest);
	return err;
}

int kchase_nl_put_record(struct sk_buff *skb,
			 const struct kchase_record *record, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, record->attr);

	if (!nest)
		return -EMSGSIZE;
	return end_nest(skb, nest, put_fields(skb, record, data));
}

int kchase_nl_put_status(struct sk_buff *skb, struct kchase_run *run)
{
	struct kchase_status status;

	kchase_run_status(run, &status);
	return kchase_nl_put_record(skb, &kchase_status_record, &status);
}

/* The core has checked the request against the policy. */
static u64 requested(const struct netlink_callback *cb, int type, u64 otherwise)
{
	const struct nlattr *attr = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, type);

	return attr ? nla_get_u64(attr) : otherwise;
}

/* Not done in ->start(), from which 6.1 passes on no extended ACK. */
static int find_run(struct netlink_callback *cb)
{
	struct kchase_run *run =
		kchase_run_get(requested(cb, KCHASE_A_RUN_ID, KCHASE_NONE));

	if (IS_ERR(run)) {
		NL_SET_ERR_MSG(cb->extack, KCHASE_STALE_TEXT);
		return PTR_ERR(run);
	}
	dump_of(cb)->run = run;
	dump_of(cb)->begun = true;
	return 0;
}

static void *begin_part(struct sk_buff *skb, const struct netlink_callback *cb,
			u8 cmd, u64 run_id)
{
	return kchase_nl_begin(skb, NETLINK_CB(cb->skb).portid,
			       cb->nlh->nlmsg_seq, NLM_F_MULTI, cmd, run_id);
}

/* A message with no records is left out, which ends the dump. */
static int end_part(struct sk_buff *skb, struct netlink_callback *cb,
		    void *header, u32 records)
{
	if (records) {
		genlmsg_end(skb, header);
		return skb->len;
	}
	genlmsg_cancel(skb, header);
	if (!kchase_run_is_evicted(dump_of(cb)->run))
		return skb->len;
	NL_SET_ERR_MSG(cb->extack, KCHASE_STALE_TEXT);
	return -ESTALE;
}

static int put_run(struct sk_buff *skb, const struct kchase_result *result)
{
	int err = kchase_nl_put_record(skb, &kchase_status_record,
				       &result->status);

	if (!err)
		err = kchase_nl_put_record(skb, &kchase_environment_record,
					   &result->environment);
	if (!err && result->run_id)
		err = kchase_nl_put_settings(skb, KCHASE_A_OPTIONS,
					     &result->spec.options);
	return err;
}

static int put_job(struct sk_buff *skb, const struct kchase_result *result,
		   u32 index)
{
	const struct kchase_settings *knobs = &result->spec.jobs[index];
	const struct kchase_job_result *job = &result->jobs[index];
	int err = kchase_nl_put_settings(skb, KCHASE_A_KNOBS, knobs);
	const struct kchase_figure *figure;
	struct nlattr *nest;

	if (err)
		return err;
	nest = nla_nest_start(skb, KCHASE_A_JOB);
	if (!nest)
		return -EMSGSIZE;
	err = put_fields(skb, &kchase_job_record, &job->stats);
	kchase_for_each_figure(figure, kchase_workload_of(knobs))
		if (!err)
			err = put_field(skb, &figure->field, &job->figures);
	return end_nest(skb, nest, err);
}

/*
 * Fills message number @n of a stats dump: first the run, then each job followed
 * by the rows of its tables. Returns -ENOENT past the last.
 */
static int put_stats_part(struct sk_buff *skb,
			  const struct kchase_result *result, u64 n)
{
	u32 job, table;

	if (!n--)
		return put_run(skb, result);
	for (job = 0; job < result->spec.nr_jobs; job++) {
		const struct kchase_job_result *rows = &result->jobs[job];

		if (!n--)
			return put_job(skb, result, job);
		for (table = 0; table < KCHASE_NR_TABLES; table++) {
			if (n < rows->tables[table].count)
				return kchase_nl_put_record(
					skb, &kchase_table_records[table],
					kchase_table_row(rows, table, n));
			n -= rows->tables[table].count;
		}
	}
	return -ENOENT;
}

int kchase_nl_stats_start(struct netlink_callback *cb)
{
	cb->min_dump_alloc = LARGEST_MESSAGE;
	return 0;
}

int kchase_nl_stats_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	int err = 0;

	if (!dump->begun) {
		err = find_run(cb);
		if (err)
			return err;
		dump->result = kchase_run_result(dump->run);
		kchase_run_put(dump->run);
		dump->run = NULL;
		err = dump->result ? 0 : -ENOMEM;
	}
	while (!err) {
		void *header = begin_part(skb, cb, KCHASE_CMD_STATS,
					  dump->result->run_id);

		if (!header)
			break;
		err = put_stats_part(skb, dump->result, dump->position);
		if (err) {
			genlmsg_cancel(skb, header);
		} else {
			genlmsg_end(skb, header);
			dump->position++;
		}
	}
	if (err != -ENOMEM)
		return skb->len;
	NL_SET_ERR_MSG(cb->extack, "no memory for a copy of the results");
	return err;
}

/* Adds samples until the message is full. Returns how many. */
static u32 put_samples(struct sk_buff *skb, struct kchase_run *run,
		       u64 *position, u64 end)
{
	struct kchase_sample sample;
	u32 count = 0;

	while (kchase_samples_read(run, position, &sample) && *position < end &&
	       !kchase_nl_put_record(skb, &kchase_sample_record, &sample)) {
		++*position;
		count++;
	}
	return count;
}

int kchase_nl_samples_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	void *header;

	if (!dump->begun) {
		int err = find_run(cb);

		if (err)
			return err;
		dump->position = kchase_samples_seek(
			dump->run, requested(cb, KCHASE_A_FIRST_INTERVAL, 0));
		dump->end = kchase_samples_end(dump->run);
	}
	header = begin_part(skb, cb, KCHASE_CMD_SAMPLES,
			    kchase_run_id(dump->run));
	if (!header)
		return -EMSGSIZE;
	return end_part(skb, cb, header,
			put_samples(skb, dump->run, &dump->position,
				    dump->end));
}

/* Turns to the gaps of the run's @thread, as far as they go now. */
static void turn_to(struct netlink_callback *cb, u32 thread)
{
	const struct nlattr *attr =
		nlmsg_find_attr(cb->nlh, GENL_HDRLEN, KCHASE_A_GAPS_READ);
	struct dump *dump = dump_of(cb);
	size_t size = sizeof(dump->read);

	dump->thread = thread;
	dump->end = kchase_gaps_count(dump->run, thread);
	dump->read = (struct kchase_gaps_read){};
	if (attr && thread < nla_len(attr) / size)
		memcpy(&dump->read, nla_data(attr) + thread * size, size);
}

/* Adds gaps until the message is full. Returns how many. */
static u32 put_gaps(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	struct kchase_gap gap;
	u32 count = 0;

	while (dump->end != KCHASE_NONE) {
		if (dump->read.number >= dump->end) {
			turn_to(cb, dump->thread + 1);
			continue;
		}
		if (!kchase_gaps_read(dump->run, dump->thread, &dump->read,
				      &gap) ||
		    kchase_nl_put_record(skb, &kchase_gap_record, &gap))
			break;
		dump->read =
			(struct kchase_gaps_read){ gap.number, gap.total_ns };
		count++;
	}
	return count;
}

int kchase_nl_gaps_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	void *header;

	if (!dump->begun) {
		int err = find_run(cb);

		if (err)
			return err;
		turn_to(cb, 0);
	}
	header = begin_part(skb, cb, KCHASE_CMD_GAPS, kchase_run_id(dump->run));
	return header ? end_part(skb, cb, header, put_gaps(skb, cb)) :
			-EMSGSIZE;
}

int kchase_nl_dump_done(struct netlink_callback *cb)
{
	kchase_result_free(dump_of(cb)->result);
	kchase_run_put(dump_of(cb)->run);
	return 0;
}

/* Returns NULL if nobody listens, or after telling those who do of the loss. */
static struct sk_buff *new_event(struct kchase_run *run, u8 cmd,
				 enum kchase_group group)
{
	struct sk_buff *skb;

	if (!kchase_nl_has_listeners(group))
		return NULL;
	skb = genlmsg_new(NLMSG_DEFAULT_SIZE, KCHASE_GFP);
	if (skb && kchase_nl_begin(skb, 0, 0, 0, cmd, kchase_run_id(run)))
		return skb;
	nlmsg_free(skb);
	genl_set_err(&kchase_family, &init_net, 0, group, -ENOBUFS);
	return NULL;
}

static void send_event(struct sk_buff *skb, bool filled,
		       enum kchase_group group)
{
	if (!filled) {
		nlmsg_free(skb);
		return;
	}
	nlmsg_end(skb, nlmsg_hdr(skb));
	genlmsg_multicast(&kchase_family, skb, 0, group, KCHASE_GFP);
}

static void announce_state(struct kchase_run *run)
{
	struct sk_buff *skb =
		new_event(run, KCHASE_CMD_STATE_NTF, KCHASE_GROUP_STATE);

	if (skb)
		send_event(skb, !kchase_nl_put_status(skb, run),
			   KCHASE_GROUP_STATE);
}

static void announce_samples(struct kchase_run *run, u64 first, u64 end)
{
	while (first < end) {
		struct sk_buff *skb = new_event(run, KCHASE_CMD_SAMPLES_NTF,
						KCHASE_GROUP_SAMPLES);

		if (!skb)
			return;
		send_event(skb, put_samples(skb, run, &first, end),
			   KCHASE_GROUP_SAMPLES);
		cond_resched();
	}
}

const struct kchase_listener kchase_nl_listener = {
	.state = announce_state,
	.samples = announce_samples,
};
