/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kind of machine provides. Only this directory includes it. */
#ifndef MACHINE_PROVIDER_H
#define MACHINE_PROVIDER_H

#include "run/machine/machine.h"

/* Initcalls that take an emulator long, and only test what no measurement uses. */
#define SELF_TESTS \
	"jent_mod_init,crypto_kdf108_init,ftrace_check_for_weak_functions"

/*
 * For a kernel on a very slow CPU. These leave out work that no measurement
 * needs: self-tests, an entropy source, keys, and tidying for ftrace.
 */
#define QUICK_BOOT_OPTIONS                                               \
	"mitigations=off init_on_alloc=0 initcall_blacklist=" SELF_TESTS \
	",load_system_certificate_list,trace_eval_init,slab_late_init"

/**
 * struct machine_kind - a provider; what it cannot do is NULL
 * @name: for messages
 * @key: of its command line in a guest's record
 * @boot_timeout_s: for each try of a small machine
 * @visited: it outlives us, so its agent must be left time to tidy up
 * @check: fails if it is not installed
 * @command: its command line, as a vector from argv_new()
 * @start: sets the machine's @fds and @pid, and over ssh its @process; @log_fd
 *         takes what it prints
 * @fault: why a machine that is still there will never go on, or NULL
 * @place: as machine_place()
 * @controls: for events
 */
struct machine_kind {
	const char *name;
	const char *key;
	unsigned int boot_timeout_s;
	bool visited;
	bool (*check)(const struct machine_config *config, GError **error);
	GPtrArray *(*command)(const struct machine_config *config);
	bool (*start)(struct machine *machine,
		      const struct machine_config *config, int log_fd,
		      GError **error);
	const char *(*fault)(const struct machine *machine);
	bool (*place)(struct machine *machine, const cpu_set_t *cpus,
		      GError **error);
	const struct machine_controls *controls;
};

enum machine_stream {
	MACHINE_PORT,
	MACHINE_CONSOLE,
	MACHINE_LOG,
	MACHINE_STREAMS
};

struct machine {
	const struct machine_kind *kind;
	GPtrArray *argv;
	u64 boot_limit_ns;
	u64 started_ns;
	u64 up_ns; /* 0 until the agent has spoken */
	GPid pid; /* 0 once it has ended */
	int wait_status; /* or PROCESS_STUCK */
	struct machine_process process;
	GPid helpers[MACHINE_MAX_SHARES]; /* processes that end with it */
	int memory_fd; /* its shared memory, if that is one file of ours; or -1 */
	int control_fd; /* the provider's own, or -1 */

	u64 stopped_ns; /* when it was last paused, on our clock */
	u64 resumed_ns;
	u64 paused_ns;
	u64 requests; /* sent on @control_fd */
	json_object *stats_types; /* once machine_kvm_stats() has asked */
	struct link link; /* call machine_flush() after adding to it */
	struct console console;
	GString *log;
	int fds[MACHINE_STREAMS]; /* our ends, or -1 */
	int send_fd; /* if the port only reads, the way there; else -1 */
	guint watches[MACHINE_STREAMS];
	guint writer; /* waits for room in the port */
	bool held; /* nothing is sent for now */
	GBytes *bundle; /* what is left to send before the link's first byte */
	guint pulse; /* tells a visitor that we are alive */
};

void machine_flush(struct machine *machine);

/* Takes what is waiting in its streams, and stops serving them. */
void machine_unwatch(struct machine *machine);

/* The guest has moved: @machine gets the process of @other, which gets the old one. */
void machine_exchange(struct machine *machine, struct machine *other);

#endif /* MACHINE_PROVIDER_H */
