// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/human.h"
#include "run/machine/migration.h"
#include "run/machine/provider.h"
#include "run/machine/qemu.h"
#include "util/error.h"
#include "util/file.h"

#define POSTCOPY \
	"\"capabilities\": [{\"capability\": \"postcopy-ram\", \"state\": true}]"

/* Bytes a second. Before QEMU 8.1, a limit of 0 would send nothing. */
#define NO_LIMIT (1ULL << 50)

/**
 * struct migration - one move
 * @machine: the guest
 * @other: the destination, and after the switch the source
 * @dir: holds the socket; a name, since QEMU may open several channels
 * @uri: that socket, as an argument
 * @postcopy: that phase has yet to be asked for
 * @limited: its bandwidth is
 * @switched: @machine has the destination's process
 * @status: the source's last word
 */
struct migration {
	struct machine *machine;
	struct machine *other;
	char *dir;
	char *uri;
	bool postcopy;
	bool limited;
	bool switched;
	json_object *status;
};

static bool listen_at(struct migration *self, GError **error)
{
	g_autoptr(json_object) uri = NULL;
	g_autofree char *text = NULL;

	self->dir = g_dir_make_tmp("chaselab-XXXXXX", error);
	if (!self->dir)
		return false;
	text = g_strconcat("unix:", self->dir, "/migration", NULL);
	uri = json_object_new_string(text);
	self->uri =
		g_strconcat("\"uri\": ", json_object_to_json_string(uri), NULL);
	return qmp_tell(self->other, "migrate-incoming", self->uri, error);
}

struct migration *migration_new(struct machine *machine, struct machine *twin,
				bool postcopy, GError **error)
{
	struct migration *self = g_new0(struct migration, 1);

	*self = (struct migration){ .machine = machine,
				    .other = twin,
				    .postcopy = postcopy };
	if (!postcopy ||
	    (qmp_tell(twin, "migrate-set-capabilities", POSTCOPY, error) &&
	     qmp_tell(machine, "migrate-set-capabilities", POSTCOPY, error)))
		return self;
	g_prefix_error(
		error,
		"post-copy needs userfaultfd, and so root or vm.unprivileged_userfaultfd: ");
	migration_free(self);
	return NULL;
}

bool migration_start(struct migration *self, u64 bytes_per_s, u64 downtime_ns,
		     GError **error)
{
	g_autoptr(GString) limits = g_string_new(NULL);

	g_string_printf(
		limits,
		"\"max-bandwidth\": %llu, \"max-postcopy-bandwidth\": %llu",
		bytes_per_s ?: NO_LIMIT, bytes_per_s);
	if (downtime_ns)
		g_string_append_printf(limits, ", \"downtime-limit\": %llu",
				       downtime_ns / NSEC_PER_MSEC);
	self->limited = bytes_per_s;
	self->machine->held = true;
	return qmp_tell(self->machine, "migrate-set-parameters", limits->str,
			error) &&
	       listen_at(self, error) &&
	       qmp_tell(self->machine, "migrate", self->uri, error);
}

static bool is(const struct migration *self, const char *status)
{
	return !strcmp(json_get_text(self->status, "return.status", ""),
		       status);
}

static enum migration_state fail(struct migration *self, GError **error)
{
	lab_fail(error, "QEMU says that it %s: %s %s",
		 json_get_text(self->status, "return.status", "ended"),
		 json_get_text(self->status, "return.error-desc", ""),
		 machine_log(self->other));
	return MIGRATION_FAILED;
}

static enum migration_state await_arrival(struct migration *self,
					  GError **error)
{
	g_autoptr(json_object) reply =
		qmp_query(self->machine, "query-status", error);

	if (!reply)
		return MIGRATION_FAILED;
	return json_get_bool(reply, "return.running") ? MIGRATION_DONE :
							MIGRATION_GOING;
}

enum migration_state migration_poll(struct migration *self, GError **error)
{
	json_object_put(self->status);
	self->status = qmp_query(self->switched ? self->other : self->machine,
				 "query-migrate", error);
	if (!self->status)
		return MIGRATION_FAILED;
	if (is(self, "failed") || is(self, "cancelled") ||
	    is(self, "postcopy-paused") || machine_failed(self->other, NULL))
		return fail(self, error);
	if (self->switched)
		return is(self, "completed") ? await_arrival(self, error) :
					       MIGRATION_GOING;
	/* The state changes just before the vCPUs stop. */
	if ((is(self, "completed") || is(self, "postcopy-active")) &&
	    self->machine->stopped_ns > self->machine->resumed_ns)
		return MIGRATION_MUST_SWITCH;
	if (self->postcopy && is(self, "active")) {
		self->postcopy = false;
		if (!qmp_tell(self->machine, "migrate-start-postcopy", "",
			      error))
			return MIGRATION_FAILED;
	}
	return MIGRATION_GOING;
}

#define EXCHANGE(a, b, member)                          \
	do {                                            \
		typeof((a)->member) kept = (a)->member; \
                                                        \
		(a)->member = (b)->member;              \
		(b)->member = kept;                     \
	} while (0)

void migration_switch(struct migration *self)
{
	struct machine *machine = self->machine, *other = self->other;
	int i;

	/* All that the guest said on the source comes before what it says next. */
	machine_unwatch(machine);
	machine_unwatch(other);
	EXCHANGE(machine, other, pid);
	EXCHANGE(machine, other, process);
	EXCHANGE(machine, other, control_fd);
	EXCHANGE(machine, other, requests);
	for (i = 0; i < MACHINE_STREAMS; i++)
		EXCHANGE(machine, other, fds[i]);
	machine_watch(machine, true);
	machine_watch(other, false);
	machine->held = false;
	machine_flush(machine);
	self->switched = true;
}

u64 migration_downtime_ns(const struct migration *self)
{
	u64 ms = json_get_u64(self->status, "return.downtime", U64_MAX);

	return ms == U64_MAX ? ms : ms * NSEC_PER_MSEC;
}

char *migration_progress(const struct migration *self)
{
	return g_strdup_printf(
		"%s was left after %llu passes: raise %smigrate_downtime or duration, or use migrate postcopy",
		human_size(
			json_get_number(self->status, "return.ram.remaining"))
			.text,
		json_get_u64(self->status, "return.ram.dirty-sync-count", 0),
		self->limited ? "migrate_bandwidth, " : "");
}

void migration_free(struct migration *self)
{
	if (!self)
		return;
	machine_free(self->other);
	if (self->dir)
		file_remove_tree(self->dir);
	json_object_put(self->status);
	g_free(self->uri);
	g_free(self->dir);
	g_free(self);
}
