// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/list.h>

static int scan_number(const char **text, u32 *number)
{
	if (!isdigit((unsigned char)**text))
		return -EINVAL;
	for (*number = 0; isdigit((unsigned char)**text); (*text)++) {
		*number = *number * 10 + (**text - '0');
		if (*number > KCHASE_LIST_MAX_ID)
			return -ERANGE;
	}
	return 0;
}

/*
 * Reads "A" or "A<joint>B", and the comma after it. Returns how many numbers
 * there were, or an error.
 */
static int scan_item(const char **text, char joint, u32 *a, u32 *b)
{
	int err = scan_number(text, a), found = 1;

	if (!err && **text == joint) {
		(*text)++;
		err = scan_number(text, b);
		found = 2;
	}
	if (err)
		return err;
	if (**text == ',' && (*text)[1])
		(*text)++;
	else if (**text)
		return -EINVAL;
	return found;
}

int kchase_parse_cpus(const char *text, struct kchase_cpus *cpus)
{
	u32 count = 0, first = 0, last = 0;

	do {
		int found = scan_item(&text, '-', &first, &last);

		if (found < 0)
			return found;
		if (found == 1)
			last = first;
		if (last < first)
			return -EINVAL;
		if (count + (last - first) >= KCHASE_MAX_THREADS)
			return -ERANGE;
		for (; first <= last; first++, count++)
			if (cpus)
				cpus->cpu[count] = (u16)first;
	} while (*text);
	if (cpus)
		cpus->count = count;
	return 0;
}

int kchase_parse_nodes(const char *text, struct kchase_nodes *nodes)
{
	struct kchase_nodes list = { 0 };
	u32 total = 0;

	do {
		u32 node = 0, weight = 1, i;
		int found = scan_item(&text, ':', &node, &weight);

		if (found < 0)
			return found;
		if (list.count == KCHASE_MAX_NODES)
			return -ERANGE;
		for (i = 0; i < list.count; i++)
			if (list.node[i] == node)
				return -EINVAL;
		list.node[list.count] = (u16)node;
		list.weight[list.count++] = (u16)weight;
		total += weight;
	} while (*text);
	if (!total)
		return -EINVAL;
	if (nodes)
		*nodes = list;
	return 0;
}

void kchase_format_cpus(char buf[KCHASE_LIST_LEN],
			const struct kchase_cpus *cpus)
{
	size_t len = 0;
	u32 i;

	buf[0] = '\0';
	for (i = 0; i < cpus->count; i++) {
		u32 first = i;

		while (i + 1 < cpus->count &&
		       cpus->cpu[i + 1] == cpus->cpu[i] + 1)
			i++;
		len += snprintf(buf + len, KCHASE_LIST_LEN - len, "%s%u",
				first ? "," : "", cpus->cpu[first]);
		if (i > first)
			len += snprintf(buf + len, KCHASE_LIST_LEN - len, "-%u",
					cpus->cpu[i]);
	}
}

void kchase_format_nodes(char buf[KCHASE_LIST_LEN],
			 const struct kchase_nodes *nodes)
{
	size_t len = 0;
	u32 i;

	buf[0] = '\0';
	for (i = 0; i < nodes->count; i++)
		len += snprintf(buf + len, KCHASE_LIST_LEN - len, "%s%u:%u",
				i ? "," : "", nodes->node[i], nodes->weight[i]);
}
