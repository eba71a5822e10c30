// SPDX-License-Identifier: GPL-2.0
#include "alloc.h"
#include "netlink.h"

#define WORKLOAD_NAME_LEN 31

/* It checks types and lengths. Ranges are left to the knobs, which name them. */
struct nla_policy kchase_knob_policy[KCHASE_A_KNOB_MAX + 1] __ro_after_init = {
	[KCHASE_A_KNOB_WORKLOAD] = { .type = NLA_NUL_STRING,
				     .len = WORKLOAD_NAME_LEN },
};

static const char *knob_names[KCHASE_A_KNOB_MAX + 1] __ro_after_init = {
	[KCHASE_A_KNOB_WORKLOAD] = "workload",
};

static void add_to_policy(const struct kchase_schema *schema)
{
	const struct kchase_knob *knob;

	kchase_for_each_knob(knob, schema) {
		struct nla_policy *policy = &kchase_knob_policy[knob->id];

		knob_names[knob->id] = knob->name;
		if (kchase_knob_is_text(knob)) {
			policy->type = NLA_NUL_STRING;
			policy->len = KCHASE_LIST_LEN - 1;
		} else {
			policy->type = knob->type == KCHASE_KNOB_BOOL ? NLA_U8 :
									NLA_U64;
		}
	}
}

void kchase_knob_policy_init(void)
{
	int i;

	add_to_policy(&kchase_run_schema);
	for (i = 0; i < KCHASE_NR_WORKLOADS; i++)
		add_to_policy(&kchase_schemas[i]);
}

static int get_knob(const struct nlattr *attr, struct kchase_settings *settings,
		    struct kchase_error *error)
{
	const struct kchase_schema *schema = settings->schema;
	const struct kchase_knob *knob =
		kchase_knob_by_id(schema, nla_type(attr));

	if (nla_type(attr) == KCHASE_A_KNOB_WORKLOAD &&
	    schema != &kchase_run_schema)
		return 0;
	if (!knob)
		return kchase_knob_unknown(schema, knob_names[nla_type(attr)],
					   error);
	if (kchase_knob_is_text(knob))
		return kchase_knob_parse(settings, knob, nla_data(attr), error);
	return kchase_knob_set(settings, knob,
			       knob->type == KCHASE_KNOB_BOOL ?
				       nla_get_u8(attr) :
				       nla_get_u64(attr),
			       error);
}

static struct kchase_settings *add_job(const struct nlattr *nest,
				       struct kchase_spec *spec,
				       struct kchase_error *error)
{
	const struct nlattr *name =
		nla_find_nested(nest, KCHASE_A_KNOB_WORKLOAD);

	if (name)
		return kchase_spec_add(spec, nla_data(name), error);
	kchase_error_set(error, "the knobs of a job must name its workload");
	return NULL;
}

int kchase_nl_get_spec(const struct genl_info *info, struct kchase_spec *spec,
		       struct kchase_error *error)
{
	const struct nlattr *nest, *attr;
	int left, nest_left, err;

	kchase_spec_init(spec);
	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		struct kchase_settings *settings = &spec->options;

		if (nla_type(nest) == KCHASE_A_KNOBS)
			settings = add_job(nest, spec, error);
		if (!settings) {
			NL_SET_BAD_ATTR(info->extack, nest);
			return -EINVAL;
		}
		nla_for_each_nested(attr, nest, nest_left) {
			err = get_knob(attr, settings, error);
			if (err) {
				NL_SET_BAD_ATTR(info->extack, attr);
				return err;
			}
		}
	}
	return 0;
}

static int put_knob(struct sk_buff *skb, const struct kchase_settings *settings,
		    const struct kchase_knob *knob, char *buf)
{
	u64 value = settings->value[knob->id];

	if (value == KCHASE_NONE)
		return 0;
	if (kchase_knob_is_text(knob))
		return nla_put_string(skb, knob->id,
				      kchase_knob_text(buf, settings, knob));
	if (knob->type == KCHASE_KNOB_BOOL)
		return nla_put_u8(skb, knob->id, value);
	return nla_put_u64_64bit(skb, knob->id, value, KCHASE_A_KNOB_PAD);
}

int kchase_nl_put_settings(struct sk_buff *skb, int attr,
			   const struct kchase_settings *settings)
{
	const struct kchase_schema *schema = settings->schema;
	struct nlattr *nest = nla_nest_start(skb, attr);
	const struct kchase_knob *knob;
	int err = 0;
	char *buf;

	if (!nest)
		return -EMSGSIZE;
	buf = kchase_alloc(KCHASE_LIST_LEN, NUMA_NO_NODE);
	if (!buf)
		return -ENOMEM;
	if (schema != &kchase_run_schema)
		err = nla_put_string(skb, KCHASE_A_KNOB_WORKLOAD, schema->name);
	kchase_for_each_knob(knob, schema)
		if (!err)
			err = put_knob(skb, settings, knob, buf);
	kvfree(buf);
	nla_nest_end(skb, nest);
	return err;
}
