// SPDX-License-Identifier: GPL-2.0-or-later
/* Where vCPUs go, and what is believed of a guest's reports. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

#include <kchase/list.h>

#include "run/fleet/fleet.h"
#include "run/fleet/parse.h"
#include "run/fleet/placement.h"
#include "run/image/initramfs.h"
#include "run/image/kernel.h"
#include "run/machine/provider.h"
#include "unit/support/scratch.h"
#include "util/file.h"
#include "util/loop.h"
#include "util/process.h"
#include "util/text.h"

/* Three vCPUs a guest on the CPUs 2, 4, 5 and 9; the result is a bit mask. */
static unsigned int placed_on(bool listed, enum placement placement,
			      unsigned int guest, unsigned int vcpu)
{
	struct settings settings = { .vcpus = 3, .placement = placement };
	unsigned int mask = 0, cpu;
	cpu_set_t pool, cpus;

	CPU_ZERO(&pool);
	for (cpu = 0; cpu < 16; cpu++)
		if (0x234 & 1U << cpu)
			CPU_SET(cpu, &pool);
	if (listed)
		settings.host_cpus = pool;
	placement_cpus(&settings, &pool, guest * 3ULL, vcpu, &cpus);
	for (cpu = 0; cpu < 16; cpu++)
		mask |= CPU_ISSET(cpu, &cpus) ? 1U << cpu : 0;
	return mask;
}

#define placed(...) placed_on(true, __VA_ARGS__)

static void vcpus_are_dealt_out_in_order(void **state G_GNUC_UNUSED)
{
	assert_int_equal(placed(PLACEMENT_SHARED, 1, 2), 0x234);
	assert_int_equal(placed(PLACEMENT_PINNED, 0, 0), 1 << 2);
	assert_int_equal(placed(PLACEMENT_PINNED, 0, 2), 1 << 5);
	assert_int_equal(placed(PLACEMENT_PINNED, 1, 0), 1 << 9);
	assert_int_equal(placed(PLACEMENT_PINNED, 1, 1), 1 << 2);
	assert_int_equal(placed(PLACEMENT_PER_GUEST, 0, 1), 0x034);
	assert_int_equal(placed(PLACEMENT_PER_GUEST, 1, 2), 0x214);
}

static void pinned_groups_keep_off_each_other(void **state G_GNUC_UNUSED)
{
	g_autoptr(json_object) values = json_tokener_parse(
		"{'groups': 'wide one', 'wide.host_cpus': '0-3', 'wide.vcpus': '3', 'wide.guests': '1', 'wide.placement': 'pinned', 'one.host_cpus': '0'}");
	struct settings cell = {};
	cpu_set_t used;

	assert_true(settings_load(&cell, values, "/", NULL));
	placement_used(settings_group(&cell, 0), 0, &used);
	assert_int_equal(CPU_COUNT(&used), 3);
	assert_false(CPU_ISSET(0, &used));
	settings_clear(&cell);
}

static void put(const char *dir, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);

	g_mkdir_with_parents(parent, 0755);
	assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void unlisted_cpus_give_whole_cores_first(void **state G_GNUC_UNUSED)
{
	char *root = scratch_new();

	put(root, "sys/devices/system/cpu/cpu4/topology/thread_siblings_list",
	    "4-5\n");
	put(root, "sys/devices/system/cpu/cpu5/topology/thread_siblings_list",
	    "4-5\n");
	g_setenv("CHASELAB_HOST_ROOT", root, true);
	assert_int_equal(placed_on(false, PLACEMENT_PER_GUEST, 0, 0), 0x214);
	assert_int_equal(placed_on(false, PLACEMENT_PINNED, 0, 2), 1 << 9);
	assert_int_equal(placed_on(false, PLACEMENT_PINNED, 1, 0), 1 << 5);
	assert_int_equal(placed_on(false, PLACEMENT_PINNED, 1, 1), 1 << 2);
	assert_int_equal(placed(PLACEMENT_PINNED, 0, 2), 1 << 5);
	scratch_free(root);
}

/* Two guests on the CPUs 2 to 5. */
static bool accepted(enum placement placement, unsigned int vcpus,
		     const char *isolated)
{
	struct settings settings = { .vcpus = vcpus, .placement = placement };
	char *root = scratch_new();
	int cpu;
	bool ok;

	for (cpu = 2; cpu <= 5; cpu++)
		CPU_SET(cpu, &settings.host_cpus);
	put(root, "sys/devices/system/cpu/isolated", isolated);
	g_setenv("CHASELAB_HOST_ROOT", root, true);
	ok = placement_check(&settings, 0, 2, NULL);
	scratch_free(root);
	return ok;
}

static void isolated_cpus_need_pinning(void **state G_GNUC_UNUSED)
{
	assert_true(accepted(PLACEMENT_SHARED, 2, "\n"));
	assert_true(accepted(PLACEMENT_SHARED, 2, "1,6-9\n"));
	assert_false(accepted(PLACEMENT_SHARED, 1, "5-9\n"));
	assert_false(accepted(PLACEMENT_PER_GUEST, 2, "5-9\n"));
	assert_true(accepted(PLACEMENT_PER_GUEST, 1, "2-5\n"));
	assert_true(accepted(PLACEMENT_PINNED, 2, "2-5\n"));
}

static char *digest_with(const char *name, const char *text)
{
	g_autoptr(initramfs_t) image = initramfs_new(NULL);

	initramfs_sum_modules(image, true);
	assert_true(initramfs_add_data(image, name, text, strlen(text), 0644,
				       NULL));
	return initramfs_modules_digest(image);
}

static void a_rebuilt_driver_is_noticed(void **state G_GNUC_UNUSED)
{
	g_autofree char *base = digest_with("/lib/drivers/a.ko", "base");
	g_autofree char *again = digest_with("/lib/drivers/a.ko", "base");
	g_autofree char *patched = digest_with("/lib/drivers/a.ko", "patched");

	assert_string_equal(base, again);
	assert_string_not_equal(base, patched);
	assert_null(digest_with("/kchase.ko", "ours"));
}

static void put_tree(const char *tree, const char *release)
{
	put(tree, ".config",
	    "\nCONFIG_X86_64=y\nCONFIG_BLK_DEV_INITRD=y\nCONFIG_BINFMT_ELF=y\n"
	    "CONFIG_DEVTMPFS=y\nCONFIG_SYSFS=y\nCONFIG_SIGNALFD=y\n"
	    "CONFIG_VIRTIO_MMIO=y\nCONFIG_VIRTIO_CONSOLE=y\n");
	put(tree, "include/generated/utsrelease.h",
	    text_intern("\"%s\"", release));
}

static void put_cached(const char *release)
{
	g_autofree char *root = debian_root(release);

	put_tree(text_intern("%s/usr/src/linux-headers-%s", root, release),
		 release);
	put(root, text_intern("boot/vmlinuz-%s", release), "image");
}

static void the_default_kernel_stays_for_a_run(void **state G_GNUC_UNUSED)
{
	g_autoptr(kernel_t) kernel = NULL;
	g_autofree char *kept = NULL;
	char *cache = scratch_new();

	g_setenv("KCHASE_CACHE", cache, TRUE);
	g_unsetenv("KCHASE_KERNEL");
	put_cached("9.8.0");
	put_cached("9.9.0");
	put(cache, "default-kernel", "9.8.0");
	assert_string_equal(kernel_default_release(), "9.8.0");
	assert_int_equal(unlink(text_intern("%s/default-kernel", cache)), 0);
	kernel = kernel_find_local(NULL, NULL);
	assert_string_equal(kernel->release, "9.8.0");
	kernel_free(kernel_find(NULL, NULL));
	kept = file_text(cache, "default-kernel");
	assert_string_equal(kept, "9.8.0");
	assert_int_equal(unlink(kernel->image), 0);
	assert_null(kernel_find_local(NULL, NULL));
	assert_string_equal(kernel_default_release(), "9.8.0");
	scratch_free(cache);
}

static void a_rebuilt_kernel_is_noticed(void **state G_GNUC_UNUSED)
{
	const struct timespec long_ago[2] = {};
	g_autoptr(kernel_t) kernel = NULL;
	g_autofree char *digest = NULL;
	char *tree = scratch_new();

	put_tree(tree, "9.9");
	put(tree, "arch/x86/boot/bzImage", "image");
	kernel = kernel_find_local(tree, NULL);
	assert_non_null(kernel);
	digest = kernel_digest(kernel, NULL);
	assert_string_equal(digest, "78805a221a988e79ef3f42d7c5bfd418");
	assert_true(kernel_check_unchanged(kernel, NULL));
	assert_int_equal(utimensat(AT_FDCWD, kernel->image, long_ago, 0), 0);
	assert_false(kernel_check_unchanged(kernel, NULL));
	scratch_free(tree);
}

/* Like one in D state, a child cannot be collected while its tracer sleeps. */
static void a_kill_has_a_deadline(void **state G_GNUC_UNUSED)
{
	const struct process_options options = {};
	GPid pid = process_start(ARGV("sleep", "600"), &options, NULL);
	GPid victim = pid;
	int held[2];
	char traced;
	GPid tracer;

	assert_int_equal(pipe(held), 0);
	tracer = fork();
	if (!tracer) {
		traced = (char)!ptrace(PTRACE_SEIZE, victim, NULL, NULL);
		if (write(held[1], &traced, 1) == 1)
			sleep(600);
		_exit(0);
	}
	assert_int_equal(read(held[0], &traced, 1), 1);
	if (traced)
		assert_int_equal(process_kill_by(&pid,
						 loop_after(NSEC_PER_MSEC)),
				 PROCESS_STUCK);
	process_kill(&tracer);
	assert_int_equal(process_kill(&victim), SIGKILL);
	close(held[0]);
	close(held[1]);
	if (!traced)
		skip();
}

static void a_late_last_ping_is_a_warning(void **state G_GNUC_UNUSED)
{
	const struct settings settings = { .vcpus = 1 };
	struct fleet fleet = { .settings = &settings, .count = 1 };
	const struct machine_kind kind = { .name = "a socket" };
	g_autoptr(GString) log = g_string_new(NULL);
	struct machine silent = {
		.kind = &kind, .pid = getpid(), .log = log, .send_fd = -1
	};
	int port[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, port), 0);
	silent.fds[MACHINE_PORT] = port[0];
	link_init(&silent.link);
	fleet_init(&fleet);
	fleet.guests->machine = &silent;
	assert_true(fleet_resync_clocks(&fleet));
	assert_null(fleet.failure);
	assert_non_null(strstr(json_pretty(fleet.warnings), "guest 0 hung"));
	fleet_fail(fleet.guests, "gave no usable statistics");
	assert_false(fleet_resync_clocks(&fleet));
	assert_non_null(fleet.failure);
	fleet.guests->machine = NULL;
	fleet_clear(&fleet);
	link_clear(&silent.link);
	close(port[0]);
	close(port[1]);
}

static const char *offer(struct sample_stream *stream, int interval,
			 const char *ops)
{
	g_autofree char *line = g_strdup_printf(
		"{\"interval\":%d,\"job\":0,\"thread\":1,\"cpu\":1,\"ops\":%s,\"max_gap_ns\":5,\"steal_ns\":null}",
		interval, ops);
	struct guest_sample sample;
	const char *fault = parse_sample(stream, line, strlen(line), &sample);

	if (!fault)
		assert_true(sample.steal_ns == SAMPLE_UNKNOWN);
	return fault;
}

static void samples_are_bounded_by_the_window(void **state G_GNUC_UNUSED)
{
	struct sample_stream stream = { .intervals = 3 };
	int i;

	assert_null(offer(&stream, 1, "5000000000"));
	assert_non_null(offer(&stream, 0, "1"));
	assert_non_null(offer(&stream, 3, "1"));
	assert_non_null(offer(&stream, -1, "1"));
	assert_non_null(offer(&stream, 1, "-1"));
	assert_non_null(offer(&stream, 1, "\"7\""));
	assert_non_null(offer(&stream, 1, "18446744073709551614"));
	for (i = 0; i < KCHASE_MAX_THREADS; i++)
		assert_null(offer(&stream, 2, "1"));
	assert_non_null(offer(&stream, 2, "1"));
	assert_int_equal(stream.ops, 5000000000 + KCHASE_MAX_THREADS);
}

static void assert_stats_refused(const char *text, const char *why)
{
	g_autoptr(GError) error = NULL;

	assert_null(parse_stats(text, strlen(text), false, &error));
	assert_non_null(strstr(error->message, why));
}

static void only_a_finished_run_counts(void **state G_GNUC_UNUSED)
{
	static const char good[] =
		"{\"state\":\"done\",\"jobs\":[{\"ops\":3},{\"ops\":4}]}";
	g_autoptr(json_object) stats =
		parse_stats(good, strlen(good), false, NULL);
	g_autoptr(GString) bomb = g_string_new("{\"jobs\":[");
	int i;

	assert_int_equal(parse_stats_ops(stats), 7);
	assert_stats_refused("{\"state\":\"stopped\",\"jobs\":[{}]}",
			     "stopped");
	assert_stats_refused("{\"state\":\"failed\",\"reason\":\"CPU 1 left\"}",
			     "CPU 1 left");
	assert_stats_refused("{\"state\":\"done\",\"jobs\":[]}", "0 jobs");
	for (i = 0; i < STATS_MAX_CONTAINERS; i++)
		g_string_append(bomb, "{},");
	assert_stats_refused(bomb->str, "more than");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(vcpus_are_dealt_out_in_order),
		cmocka_unit_test(pinned_groups_keep_off_each_other),
		cmocka_unit_test(unlisted_cpus_give_whole_cores_first),
		cmocka_unit_test(isolated_cpus_need_pinning),
		cmocka_unit_test(a_rebuilt_driver_is_noticed),
		cmocka_unit_test(a_rebuilt_kernel_is_noticed),
		cmocka_unit_test(the_default_kernel_stays_for_a_run),
		cmocka_unit_test(a_kill_has_a_deadline),
		cmocka_unit_test(a_late_last_ping_is_a_warning),
		cmocka_unit_test(samples_are_bounded_by_the_window),
		cmocka_unit_test(only_a_finished_run_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
