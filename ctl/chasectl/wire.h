/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Knobs and results to and from netlink attributes. Attributes that a later
 * module has added are passed over.
 */
#ifndef CHASECTL_WIRE_H
#define CHASECTL_WIRE_H

#include <kchase/result.h>

#include "chasectl/client.h"

/* Adds the knobs that the user gave. False if the message is full. */
bool wire_put_spec(struct nl_msg *request, const struct kchase_spec *spec);

/* Returns the first attribute of @type in @message, or NULL. */
struct nlattr *wire_find(struct nlmsghdr *message, int type);

u64 wire_run_id(struct nlmsghdr *message);

/* Fills @data from @nest; with a NULL @nest, everything is unmeasured. */
void wire_get_record(struct nlattr *nest, const struct kchase_record *record,
		     void *data);

/* Adds one message of a stats dump to the struct kchase_result @result. */
bool wire_get_stats(struct nlmsghdr *message, void *result);

#endif /* CHASECTL_WIRE_H */
