// SPDX-License-Identifier: GPL-2.0-or-later
#include <tracefs.h>
#include <unistd.h>

#include "host/ftrace.h"
#include "host/sysfs.h"
#include "host/traits.h"
#include "observe/kvmstat.h"
#include "trace/session.h"
#include "trace/x86.h"
#include "results/format.h"
#include "util/error.h"

/* For each CPU: 35,000 exits, and the entries after them. */
#define BUFFER_KIB "4096"

bool session_check(GError **error)
{
	if (!x86_cycles())
		return lab_fail(error, "--trace works only on x86-64");
	if (!ftrace_check(error))
		return false;
	if (!sysfs_exists(TRACEFS_DIR "/events/kvm"))
		return lab_fail(
			error,
			"--trace needs KVM: load kvm_intel or kvm_amd, or %s",
			LAST_REMEDY("CONFIG_KVM"));
	return sysfs_exists(KVMSTAT_DIR) ||
	       lab_fail(
		       error,
		       "--trace needs debugfs: as root, run 'mount -t debugfs nodev /sys/kernel/debug', or %s",
		       LAST_REMEDY("CONFIG_DEBUG_FS"));
}

/* kprobe_profile leaves out the group, so the name alone must be ours. */
static char *probe_name(const struct session *session,
			enum host_event_kind kind)
{
	return g_strjoin("_", session->name, event_sources[kind].name, NULL);
}

static bool set(const struct session *session, const char *file,
		const char *value, GError **error)
{
	return tracefs_instance_file_write(session->instance, file, value) >
		       0 ||
	       lab_fail(error, "--trace cannot set %s to %s: %s", file, value,
			g_strerror(errno));
}

static bool enable(struct session *session, enum host_event_kind kind)
{
	const struct event_source *source = &event_sources[kind];
	const char *system = source->system ?: PROBE_GROUP;
	g_autofree char *probe = probe_name(session, kind);
	const char *name = source->system ? source->name : probe;
	g_autofree char *format = tracefs_event_file_read(
		session->instance, system, name, "format", NULL);

	if (format && decoder_learn(&session->decoder, kind, format) &&
	    tracefs_event_file_write(session->instance, system, name, "enable",
				     "1") > 0)
		return true;
	session->decoder.layouts[kind].id = 0;
	return false;
}

bool session_open(struct session *session, struct host *host, GError **error)
{
	enum host_event_kind kind;

	session->journal = host_journal(host, error);
	if (!session->journal)
		return false;
	session->kept = journal_length(session->journal);
	/* A process in another PID namespace may have our id. */
	session->name =
		g_strdup_printf("chaselab_%d_%08x", getpid(), g_random_int());
	for (kind = 0; kind < HOST_SOURCES; kind++) {
		g_autofree char *name = probe_name(session, kind);

		if (!event_sources[kind].system)
			ftrace_add_probe(session->journal, name,
					 event_sources[kind].name,
					 event_sources[kind].fetch);
	}
	session->instance =
		ftrace_add_instance(session->journal, session->name, error);
	/* A new instance has the options that the user gave the top one. */
	if (!session->instance || !session_record(session, false, error) ||
	    !set(session, "trace_options", "overwrite", error) ||
	    !set(session, "trace_options", "norecord-cmd", error) ||
	    !set(session, "trace_clock", "mono", error) ||
	    !set(session, "buffer_size_kb", BUFFER_KIB, error))
		return false;
	for (kind = 0; kind < HOST_SOURCES; kind++)
		if (!enable(session, kind) && event_sources[kind].system)
			return lab_fail(
				error,
				"--trace needs the tracepoint %s:%s, as it is in Linux 6.1",
				event_sources[kind].system,
				event_sources[kind].name);
	session->reader =
		reader_open(session->instance, &session->decoder, error);
	return session->reader;
}

bool session_close(struct session *session, GError **error)
{
	reader_close(session->reader);
	if (session->instance)
		tracefs_instance_free(session->instance);
	g_free(session->name);
	return !session->journal ||
	       journal_rewind(session->journal, session->kept, error);
}

bool session_record(struct session *session, bool on, GError **error)
{
	return set(session, "tracing_on", on ? "1" : "0", error);
}

bool session_has(const struct session *session, enum host_event_kind kind)
{
	return session->decoder.layouts[kind].id;
}

u64 session_hits(const struct session *session, enum host_event_kind kind)
{
	g_autofree char *name = probe_name(session, kind);
	g_autofree char *text =
		tracefs_instance_file_read(NULL, "kprobe_profile", NULL);
	const char *line = text ? strstr(text, name) : NULL;

	return line ? g_ascii_strtoull(line + strlen(name), NULL, 10) :
		      SAMPLE_UNKNOWN;
}
