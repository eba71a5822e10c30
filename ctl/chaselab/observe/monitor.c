// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/counters.h"
#include "observe/kvmstat.h"
#include "observe/monitor.h"
#include "util/json.h"

/* A file takes some 15 us to read cold, so this keeps sampling near 0.3%. */
#define PERIOD_PER_FILE_MS 5
#define MIN_PERIOD_MS	   100

/* The counters of a guest or of the fleet at one moment. */
struct reading {
	struct host_sample sample;
	u64 run_ns;
};

struct watched {
	pid_t pid;
	pid_t *tids;
	unsigned int vcpus;
	char *cgroup_dir;
	char *kvm_dir;
	struct reading first, last;
	json_object *kvm_first;
	json_object *kvm; /* over the window */
};

struct monitor {
	u64 interval_ns;
	char *cgroup_dir;
	monitor_sink *sink;
	void *data;
	GPtrArray *guests;
	unsigned int timer;
	bool closed;
	struct reading first, last;
};

static void watched_free(void *data)
{
	struct watched *guest = data;

	json_object_put(guest->kvm_first);
	json_object_put(guest->kvm);
	g_free(guest->kvm_dir);
	g_free(guest->cgroup_dir);
	g_free(guest->tids);
	g_free(guest);
}

struct monitor *monitor_new(u64 interval_ns, const char *fleet_cgroup_dir,
			    monitor_sink *sink, void *data)
{
	struct monitor *monitor = g_new0(struct monitor, 1);

	monitor->interval_ns = interval_ns;
	monitor->cgroup_dir = g_strdup(fleet_cgroup_dir);
	monitor->sink = sink;
	monitor->data = data;
	monitor->guests = g_ptr_array_new_with_free_func(watched_free);
	return monitor;
}

void monitor_add_guest(struct monitor *monitor,
		       const struct monitor_guest *guest)
{
	struct watched *watched = g_new0(struct watched, 1);

	watched->pid = guest->pid;
	watched->tids =
		g_memdup2(guest->vcpu_tids, guest->vcpus * sizeof(pid_t));
	watched->vcpus = guest->vcpus;
	watched->cgroup_dir = g_strdup(guest->cgroup_dir);
	watched->kvm_dir = kvmstat_find(guest->pid);
	g_ptr_array_add(monitor->guests, watched);
}

static void read_cgroup(const char *dir, struct host_sample *sample)
{
	sample->swap_ins = counter_field(dir, "memory.stat", "pswpin");
	sample->refaults =
		counter_field(dir, "memory.stat", "workingset_refault*");
	sample->cpu_pressure_ns = counter_pressure_ns(dir, "cpu.pressure");
	sample->memory_pressure_ns =
		counter_pressure_ns(dir, "memory.pressure");
}

static void read_whole_host(struct host_sample *sample)
{
	sample->refaults =
		counter_field("/proc", "vmstat", "workingset_refault*");
	sample->cpu_pressure_ns = counter_pressure_ns("/proc/pressure", "cpu");
	sample->memory_pressure_ns =
		counter_pressure_ns("/proc/pressure", "memory");
}

/* What only the window's edges need. */
static void read_guest_memory(const struct watched *guest,
			      struct host_sample *sample)
{
	if (guest->cgroup_dir) {
		read_cgroup(guest->cgroup_dir, sample);
		return;
	}
	sample->swap_ins = SAMPLE_UNKNOWN;
	sample->refaults = SAMPLE_UNKNOWN;
	sample->cpu_pressure_ns = SAMPLE_UNKNOWN;
	sample->memory_pressure_ns = SAMPLE_UNKNOWN;
}

static void read_guest_cpus(const struct watched *guest, struct reading *now)
{
	struct thread_time time =
		counter_threads(guest->pid, guest->tids, guest->vcpus);

	now->run_ns = time.run_ns;
	now->sample.run_delay_ns = time.delay_ns;
	now->sample.exits = guest->kvm_dir ?
				    counter_file(guest->kvm_dir, "exits") :
				    SAMPLE_UNKNOWN;
}

/* Leaves the fleet's and each guest's reading in their "last". */
static void take_sample(struct monitor *monitor)
{
	struct reading *now = &monitor->last;
	struct host_sample *sample = &now->sample;
	unsigned int i;

	*now = (struct reading){ 0 };
	sample->time_ns = g_get_monotonic_time() * NSEC_PER_USEC;
	if (monitor->cgroup_dir)
		read_cgroup(monitor->cgroup_dir, sample);
	else
		read_whole_host(sample);
	/* Only recent kernels count these for each cgroup. */
	sample->swap_ins = counter_field("/proc", "vmstat", "pswpin");
	for (i = 0; i < monitor->guests->len; i++) {
		struct watched *guest = monitor->guests->pdata[i];
		const struct host_sample *part = &guest->last.sample;

		read_guest_cpus(guest, &guest->last);
		now->run_ns = counter_sum(now->run_ns, guest->last.run_ns);
		sample->run_delay_ns =
			counter_sum(sample->run_delay_ns, part->run_delay_ns);
		sample->exits = counter_sum(sample->exits, part->exits);
	}
	monitor->sink(sample, monitor->data);
}

static gboolean on_timer(void *data)
{
	take_sample(data);
	return G_SOURCE_CONTINUE;
}

static unsigned int period_ms(const struct monitor *monitor)
{
	u64 files = 0, period = monitor->interval_ns / NSEC_PER_MSEC;
	unsigned int i;

	for (i = 0; i < monitor->guests->len; i++) {
		const struct watched *guest = monitor->guests->pdata[i];

		files += guest->vcpus + 1;
	}
	period = MAX(period, files * PERIOD_PER_FILE_MS);
	return CLAMP(period, MIN_PERIOD_MS, G_MAXINT);
}

void monitor_start(struct monitor *monitor)
{
	unsigned int i;

	take_sample(monitor);
	monitor->first = monitor->last;
	for (i = 0; i < monitor->guests->len; i++) {
		struct watched *guest = monitor->guests->pdata[i];

		guest->first = guest->last;
		read_guest_memory(guest, &guest->first.sample);
		guest->kvm_first = kvmstat_read(guest->kvm_dir);
	}
	monitor->timer = g_timeout_add(period_ms(monitor), on_timer, monitor);
}

void monitor_stop(struct monitor *monitor)
{
	unsigned int i;

	if (!monitor->timer)
		return;
	g_clear_handle_id(&monitor->timer, g_source_remove);
	take_sample(monitor);
	for (i = 0; i < monitor->guests->len; i++) {
		struct watched *guest = monitor->guests->pdata[i];
		g_autoptr(json_object) last = kvmstat_read(guest->kvm_dir);

		read_guest_memory(guest, &guest->last.sample);
		guest->kvm = kvmstat_between(guest->kvm_first, last);
	}
	monitor->closed = true;
}

static void add_growth(json_object *counters, const char *key, u64 last,
		       u64 first)
{
	u64 growth = counter_difference(last, first);

	if (growth == SAMPLE_UNKNOWN)
		json_set_text(counters, key, NULL);
	else
		json_set_u64(counters, key, growth);
}

static json_object *between(const struct reading *first,
			    const struct reading *last)
{
	const struct host_sample *from = &first->sample, *to = &last->sample;
	json_object *counters = json_object_new_object();

	add_growth(counters, "swap_ins", to->swap_ins, from->swap_ins);
	add_growth(counters, "refaults", to->refaults, from->refaults);
	add_growth(counters, "cpu_pressure_ns", to->cpu_pressure_ns,
		   from->cpu_pressure_ns);
	add_growth(counters, "memory_pressure_ns", to->memory_pressure_ns,
		   from->memory_pressure_ns);
	add_growth(counters, "run_ns", last->run_ns, first->run_ns);
	add_growth(counters, "run_delay_ns", to->run_delay_ns,
		   from->run_delay_ns);
	add_growth(counters, "exits", to->exits, from->exits);
	return counters;
}

/* NULL unless every guest has them: a part would pass for the whole. */
static json_object *fleet_kvm(const struct monitor *monitor)
{
	g_autoptr(json_object) sum = json_object_new_object();
	unsigned int i;

	for (i = 0; i < monitor->guests->len; i++) {
		const struct watched *guest = monitor->guests->pdata[i];

		if (!guest->kvm)
			return NULL;
		kvmstat_add(sum, guest->kvm);
	}
	return g_steal_pointer(&sum);
}

json_object *monitor_fleet_counters(const struct monitor *monitor)
{
	json_object *counters;

	if (!monitor->closed)
		return NULL;
	counters = between(&monitor->first, &monitor->last);
	json_object_object_add(counters, "kvm", fleet_kvm(monitor));
	return counters;
}

json_object *monitor_guest_counters(const struct monitor *monitor,
				    unsigned int guest)
{
	const struct watched *watched;
	json_object *counters;

	if (!monitor->closed || guest >= monitor->guests->len)
		return NULL;
	watched = monitor->guests->pdata[guest];
	counters = between(&watched->first, &watched->last);
	json_set_ref(counters, "kvm", watched->kvm);
	return counters;
}

void monitor_free(struct monitor *monitor)
{
	if (!monitor)
		return;
	g_clear_handle_id(&monitor->timer, g_source_remove);
	g_ptr_array_unref(monitor->guests);
	g_free(monitor->cgroup_dir);
	g_free(monitor);
}
