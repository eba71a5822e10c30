/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is special about a host that chaselab has made, such as a nested one.
 * Its maker leaves it in a file. Any other host has all zero.
 */
#ifndef HOST_TRAITS_H
#define HOST_TRAITS_H

#include "run/host/journal.h"
#include "util/json.h"

#define HOST_TRAITS_FILE JOURNAL_DIR "/host.json"

/**
 * struct host_traits - the keys of that file
 * @nested: it is emulated, has KVM, and will be thrown away
 * @spare_cpus: this many of its first CPUs are not for guests
 * @instruction_clock: its time is a count of instructions, and it is very slow
 * @packed_guest: it boots guests from image/packed.h
 */
struct host_traits {
	bool nested;
	unsigned int spare_cpus;
	bool instruction_clock;
	bool packed_guest;
};

const struct host_traits *host_traits(void);

/* The last remedy for a host whose kernel may have been built without @option. */
#define LAST_REMEDY(option)                                        \
	(host_traits()->nested ? "build the kernel with " option : \
				 "use --nested")

/* A new object, for that file. */
json_object *host_traits_save(const struct host_traits *traits);

#endif /* HOST_TRAITS_H */
