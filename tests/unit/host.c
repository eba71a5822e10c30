// SPDX-License-Identifier: GPL-2.0-or-later
/* Host knobs against support/fake-host. tests/nested has the real ones. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib/gstdio.h>

#include "experiment/experiment.h"
#include "experiment/setting.h"
#include "run/host/attribute.h"
#include "run/host/cgroups.h"
#include "run/host/cpus.h"
#include "run/host/describe.h"
#include "run/host/knobs.h"
#include "run/host/module.h"
#include "run/host/sysfs.h"
#include "results/warning.h"
#include "unit/support/host.h"
#include "util/argv.h"
#include "util/json.h"
#include "util/loop.h"

#define KVM   "/sys/module/kvm/parameters/"
#define INTEL "/sys/module/kvm_intel/parameters/"
#define AMD   "/sys/module/kvm_amd/parameters/"

static void intel_sweep(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	apply("ple_window = 16384\nple_window_grow = 1");
	expect(INTEL "ple_window", "16384");
	expect(INTEL "ple_window_grow", "1");
	expect(INTEL "nested", "0");
	expect(KVM "halt_poll_ns", "50000");
	apply("ple_gap = 0");
	expect(INTEL "ple_gap", "0");
	expect(INTEL "ple_window", "4096");
	expect(INTEL "ple_window_grow", "2");
	apply("");
	expect(INTEL "ple_gap", "128");
}

static void amd_sweep(void **state G_GNUC_UNUSED)
{
	make_host("amd", NULL);
	apply("pause_filter_count = 6000\npause_filter_count_max = 6000");
	expect(AMD "pause_filter_count", "6000");
	expect(AMD "pause_filter_count_max", "6000");
	expect(AMD "nested", "0");
	apply("pause_filter_thresh = 0");
	expect(AMD "pause_filter_thresh", "0");
	expect(AMD "pause_filter_count", "3000");
	refused("ple_window = 4096", "set pause_filter_count");
}

static void no_reload_for_a_value_in_force(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	apply("ple_window = 4096\nhalt_poll_ns = 0\nmodule.kvm_intel.ept = 1");
	expect(KVM "halt_poll_ns", "0");
	expect("/log", "");
}

static bool lacks_swap(const char *lines)
{
	g_autoptr(experiment_t) experiment = parse(lines);
	g_autoptr(GPtrArray) lacks = argv_new();
	g_autofree char *all = NULL;

	knobs_check(&experiment->cells[0].settings, NULL, lacks);
	all = g_strjoinv("\n", (char **)STRV(lacks));
	return strstr(all, "no swap");
}

static void a_kernel_is_known_by_its_build_id(void **state G_GNUC_UNUSED)
{
	static const char notes[] =
		"\6\0\0\0\4\0\0\0\1\1\0\0Linux\0\0\0\0\0\0\0"
		"\4\0\0\0\24\0\0\0\3\0\0\0GNU\0"
		"0123456789012345678\xfe";
	g_autofree char *id = NULL;

	make_host("intel", NULL);
	put("/sys/kernel/notes", notes, sizeof(notes) - 2);
	assert_null(build_id_of_kernel());
	put("/sys/kernel/notes", notes, sizeof(notes) - 1);
	id = build_id_of_kernel();
	assert_string_equal(id, "30313233343536373839303132333435363738fe");
}

static void a_patched_module_is_not_replaced(void **state G_GNUC_UNUSED)
{
	g_autofree char *file = NULL;
	g_autofree char *id = NULL;

	make_host("intel", NULL);
	put("/sys/module/kvm_intel/notes/.note.gnu.build-id",
	    "0123456789abcdef\x01\xfe", -1);
	id = build_id_of("kvm_intel");
	assert_string_equal(id, "01fe");
	refused("ple_window = 8192", "is not /lib/modules/kvm_intel.ko.gz");
	refused("module.kvm.tdp_mmu = N",
		"is not /lib/modules/kvm_intel.ko.gz");
	file = sysfs_path("/lib/modules/kvm_intel.ko.gz");
	assert_int_equal(unlink(file), 0);
	refused("ple_window = 8192", "modprobe finds no file");
	expect("/log", "");
}

static void memory_high_needs_swap(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	assert_true(lacks_swap("memory_high = 1g"));
	assert_true(lacks_swap("fleet_memory_high = 1g"));
	assert_false(lacks_swap("memory_high = 1g\nswap = zram:1g"));
	assert_false(lacks_swap(""));
}

static void intel_without_ple(void **state G_GNUC_UNUSED)
{
	make_host("intel", "no-ple");
	refused("ple_window = 16384", "lacks Intel's PLE");
	/* This one would read back. */
	refused("ple_gap = 0", "lacks Intel's PLE");
	refused("module.kvm-intel.ple_gap = 0", "lacks Intel's PLE");
	expect("/log", "");
}

static void amd_without_pause_filter(void **state G_GNUC_UNUSED)
{
	make_host("amd", "no-ple");
	refused("pause_filter_count_grow = 1", "lacks AMD's pause filter");
	refused("ple_window = 16384", "no pause-loop exiting");
	expect("/log", "");
}

static void window_while_switched_off(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	assert_true(sysfs_run((const char *[]){ "rmmod", "kvm_intel", NULL },
			      NULL));
	assert_true(sysfs_run((const char *[]){ "modprobe", "kvm_intel",
						"ple_gap=0", NULL },
			      NULL));
	accept_host();
	refused("ple_window = 8192", "switched off on this host by ple_gap=0");
	apply("ple_window = 8192\nple_gap = 128");
}

static void someone_elses_vm(void **state G_GNUC_UNUSED)
{
	g_autofree char *link = NULL;

	make_host("intel", NULL);
	put("/sys/module/kvm_intel/refcnt", "3", -1);
	put("/proc/812/comm", "firecracker", -1);
	put("/proc/812/fd/0", "", -1);
	link = sysfs_path("/proc/812/fd/9");
	assert_int_equal(symlink("anon_inode:kvm-vm", link), 0);
	refused("ple_window = 16384", "firecracker (pid 812) is running a VM");
	refused("module.kvm.tdp_mmu = N", "firecracker (pid 812)");
	expect("/log", "");
	apply("halt_poll_ns = 0");
}

static void values_that_do_not_take(void **state G_GNUC_UNUSED)
{
	make_host("amd", NULL);
	refused("module.kvm_amd.avic = Y", "avic=Y, which reads back as N");
	refused("module.kvm_amd.nested = maybe", "Invalid argument");
	refused("module.kvm_amd.nestde = 1", "no parameter nestde");
	refused("module.nbd.max_part = 1", "nbd is not loaded");
	refused("pause_filter_count = 1\nmodule.kvm_amd.pause_filter_count = 2",
		"its other name");
	refused("swap = zram:1g", "no zram");
}

static void side_effects_are_undone(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	apply("module.kvm_intel.ept = N");
	expect(INTEL "eptad", "N");
	apply("ple_window = 8192");
	expect(INTEL "eptad", "Y");
}

static void kvm_reloads_under_its_vendor(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	apply("module.kvm.tdp_mmu = N\nple_window = 8192\nhalt_poll_ns = 7");
	expect(KVM "tdp_mmu", "N");
	expect(KVM "halt_poll_ns", "7");
	expect(INTEL "ple_window", "8192");
	expect(INTEL "nested", "0");
}

static void memory_knobs(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	put(THP_DIR "/hugepages-2048kB/enabled", "[always] inherit never", -1);
	apply("thp = never\nlru_gen = n");
	expect(THP_FILE, "never");
	expect(THP_DIR "/hugepages-2048kB/enabled", "inherit");
	expect(LRU_GEN_FILE, "n");
	assert_int_equal(json_count(warnings, ""), 0);
	apply("");
	expect(THP_DIR "/hugepages-2048kB/enabled", "always");
}

static void thp_reaches_guests_with_a_share(void **state G_GNUC_UNUSED)
{
	static const char pmd[] = THP_DIR "/hugepages-2048kB/shmem_enabled";

	make_host("intel", NULL);
	put(pmd, "always inherit [never]", -1);
	apply("thp = madvise\nshare = /tmp");
	expect(THP_SHMEM_FILE, "advise");
	expect(pmd, "inherit");
	apply("thp = always\nshare = /tmp");
	expect(THP_SHMEM_FILE, "always");
	apply("thp = always");
	expect(THP_SHMEM_FILE, "never");
	expect(pmd, "never");
}

static void kill_a_run(void)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		apply("ple_window = 16384\nthp = never\nhalt_poll_ns = 0");
		raise(SIGKILL);
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_true(WIFSIGNALED(status));
	expect(INTEL "ple_window", "16384");
	assert_int_equal(journal_count_dead(), 1);
}

static void restore_after_sigkill(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) undone = g_ptr_array_new_with_free_func(g_free);

	make_host("intel", NULL);
	kill_a_run();
	assert_true(host_recover(undone, NULL));
	assert_int_equal(undone->len, 3);
}

static void no_reader_can_hide_a_dead_run(void **state G_GNUC_UNUSED)
{
	struct flock lock = { .l_type = F_RDLCK };
	g_autofree char *pattern = NULL;
	int fds[8];
	glob_t found;
	size_t i;

	make_host("intel", NULL);
	kill_a_run();
	pattern = sysfs_path(JOURNAL_DIR "/run-*{,/*}");
	assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
	assert_in_range(found.gl_pathc, 3, ARRAY_SIZE(fds));
	for (i = 0; i < found.gl_pathc; i++) {
		fds[i] = open(found.gl_pathv[i], O_RDONLY);
		assert_int_equal(flock(fds[i], LOCK_EX), 0);
		assert_int_equal(fcntl(fds[i], F_OFD_SETLK, &lock), 0);
	}
	assert_int_equal(journal_count_dead(), 1);
	assert_true(host_recover(NULL, NULL));
	expect(INTEL "ple_window", "4096");
	while (i--)
		close(fds[i]);
	globfree(&found);
}

static void a_later_choice_is_not_undone(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	kill_a_run();
	put(THP_FILE, "always", -1);
	assert_true(host_recover(NULL, NULL));
	expect(THP_FILE, "always");
	put(THP_FILE, "madvise", -1);
}

static void nx_huge_pages_never_takes_a_reload(void **state G_GNUC_UNUSED)
{
	g_autofree char *log = NULL;

	make_host("intel", NULL);
	apply("module.kvm.nx_huge_pages = Y");
	expect("/log", "");
	apply("module.kvm.nx_huge_pages = never");
	log = sysfs_read("/log");
	assert_non_null(strstr(log, "modprobe kvm nx_huge_pages=never"));
}

static void thp_governs_every_page_size_that_is_on(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	put(THP_DIR "/hugepages-32kB/enabled", "always inherit [never]", -1);
	put(THP_DIR "/hugepages-64kB/enabled", "[always] inherit never", -1);
	apply("thp = never");
	expect(THP_DIR "/hugepages-32kB/enabled", "never");
	expect(THP_DIR "/hugepages-64kB/enabled", "inherit");
	apply("thp = never\nfile." THP_DIR "/hugepages-64kB/enabled = always");
	expect(THP_DIR "/hugepages-64kB/enabled", "always");
}

static void next_run_restores_first(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	kill_a_run();
	apply("");
	expect(INTEL "ple_window", "4096");
}

static void a_signal_does_not_stop_a_restore(void **state G_GNUC_UNUSED)
{
	int status;
	pid_t pid;

	make_host("intel", NULL);
	pid = fork();
	if (!pid) {
		apply("ple_window = 16384");
		loop_catch_signals();
		raise(SIGINT);
		_exit(!host_restore(host, NULL));
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, 0);
	assert_true(host_recover(NULL, NULL));
}

static void failed_restore_stays_on_record(void **state G_GNUC_UNUSED)
{
	g_autofree char *rmmod = NULL;
	g_autofree char *aside = NULL;
	g_autoptr(GError) error = NULL;

	make_host("intel", NULL);
	kill_a_run();
	rmmod = sysfs_path("/sbin/rmmod");
	aside = sysfs_path("/rmmod");
	assert_int_equal(rename(rmmod, aside), 0);
	assert_false(host_recover(NULL, &error));
	assert_non_null(strstr(error->message, "rmmod is not installed"));
	expect(THP_FILE, "madvise");
	assert_int_equal(rename(aside, rmmod), 0);
	assert_true(host_recover(NULL, NULL));
}

static void nothing_changes_without_a_journal(void **state G_GNUC_UNUSED)
{
	make_host("intel", NULL);
	put("/run", "not a directory", -1);
	refused("thp = never", "cannot use the journal");
	expect(THP_FILE, "madvise");
}

static void one_run_at_a_time(void **state G_GNUC_UNUSED)
{
	struct host *first;

	make_host("intel", NULL);
	apply("thp = never");
	first = host;
	host = host_new();
	refused("thp = always", "another chaselab");
	refused("", "another chaselab");
	/* A living run's changes are not for restore to undo. */
	assert_true(host_recover(NULL, NULL));
	expect(THP_FILE, "never");
	host_free(first);

	apply("");
	first = host;
	host = host_new();
	apply("");
	refused("thp = always", "another chaselab");
	host_free(first);
}

static void only_limits_need_cgroups(void **state G_GNUC_UNUSED)
{
	g_autoptr(experiment_t) plain = parse("");
	g_autoptr(experiment_t) limited = parse("memory_high = 1g");
	struct cgroups *groups;

	make_host("intel", NULL);
	refused("memory_max = 1g", "cgroup v2 is not mounted");
	assert_null(
		cgroups_create(host, &limited->cells->settings, NULL, 2, NULL));
	groups = cgroups_create(host, &plain->cells->settings, NULL, 2, NULL);
	assert_non_null(groups);
	assert_null(cgroups_guest_dir(groups, 0));
	assert_true(cgroups_limit(groups, NULL));
	assert_true(cgroups_remove(groups, NULL));
}

static void only_a_known_knob_is_taken(void **state G_GNUC_UNUSED)
{
	g_autoptr(experiment_t) experiment = parse("");
	struct settings *settings = &experiment->cells->settings;
	const struct host_setting unknown = { "ksm", "zram:1g" };
	const struct setting *setting;
	g_autoptr(GError) refusal = NULL;

	make_host("intel", NULL);
	for (setting = setting_table; setting->name; setting++) {
		g_autoptr(GError) error = NULL;

		knob_check(setting->name, "1", settings, &error);
		assert_int_equal(error && strstr(error->message, "no way"),
				 setting->offset != SETTING_ON_HOST);
	}
	g_array_append_val(settings->host, unknown);
	assert_false(host_apply(host, settings, warnings, &refusal));
	assert_string_equal(refusal->message,
			    "ksm: this version has no way to set it");
	assert_false(knobs_apply(settings, NULL, warnings, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(intel_sweep),
		HOST_TEST(amd_sweep),
		HOST_TEST(no_reload_for_a_value_in_force),
		HOST_TEST(a_kernel_is_known_by_its_build_id),
		HOST_TEST(a_patched_module_is_not_replaced),
		HOST_TEST(memory_high_needs_swap),
		HOST_TEST(intel_without_ple),
		HOST_TEST(amd_without_pause_filter),
		HOST_TEST(window_while_switched_off),
		HOST_TEST(someone_elses_vm),
		HOST_TEST(values_that_do_not_take),
		HOST_TEST(side_effects_are_undone),
		HOST_TEST(kvm_reloads_under_its_vendor),
		HOST_TEST(memory_knobs),
		HOST_TEST(thp_reaches_guests_with_a_share),
		HOST_TEST(restore_after_sigkill),
		HOST_TEST(no_reader_can_hide_a_dead_run),
		HOST_TEST(a_later_choice_is_not_undone),
		HOST_TEST(nx_huge_pages_never_takes_a_reload),
		HOST_TEST(thp_governs_every_page_size_that_is_on),
		HOST_TEST(next_run_restores_first),
		HOST_TEST(a_signal_does_not_stop_a_restore),
		HOST_TEST(failed_restore_stays_on_record),
		HOST_TEST(nothing_changes_without_a_journal),
		HOST_TEST(one_run_at_a_time),
		HOST_TEST(only_limits_need_cgroups),
		HOST_TEST(only_a_known_knob_is_taken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
