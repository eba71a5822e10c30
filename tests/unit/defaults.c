// SPDX-License-Identifier: GPL-2.0-or-later
/* The defaults that come from the machine, on made-up ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include <kchase/machine.h>

#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define US  1000

/* With @apart, the siblings of a core are numbered far apart, as on bare x86. */
struct shape {
	u32 cpus;
	u32 siblings;
	bool apart;
	u32 llcs;
	u64 llc_bytes;
	u64 available_bytes;
	const char *hypervisor;
	u64 clock_ns;
	const char *lock_mode;
};

static const struct shape tiny = { 1,	     1,	    false, 1,	    16 * MIB,
				   40 * MIB, "kvm", 20,	   "native" };
static const struct shape epyc = { 384,	       2,      true, 12,      32 * MIB,
				   1400 * GIB, "none", 20,   "native" };
static const struct shape xeon = { 128,	      2,     false, 1,	 320 * MIB,
				   500 * GIB, "kvm", 20,    "pv" };
static const struct shape side_by_side = { 8,	    2,	   false, 1,   32 * MIB,
					   7 * GIB, "kvm", 20,	  "pv" };
static const struct shape far_apart = { 8,	2,	  true,
					1,	32 * MIB, 7 * GIB,
					"none", 20,	  "native" };
static const struct shape blind = { 4,	     1,	 false, 1,	 KCHASE_NONE,
				    7 * GIB, "", 40,	"native" };

static struct kchase_spec spec;
static struct kchase_figures figures[KCHASE_MAX_JOBS];
static struct kchase_error error;

static int try_on(struct shape shape, const char *jobs)
{
	struct kchase_environment environment = { .cpus = shape.cpus,
						  .llc_bytes = shape.llc_bytes,
						  .clock_cost_ns =
							  shape.clock_ns,
						  .clock_resolution_ns = 1 };
	g_autofree struct kchase_cpu *cpus =
		g_new0(struct kchase_cpu, shape.cpus);
	u64 node_bytes[] = { shape.available_bytes,
			     shape.available_bytes / 16 };
	struct kchase_machine machine = { &environment, cpus,
					  shape.available_bytes, node_bytes,
					  2 };
	u32 i, cores = shape.cpus / shape.siblings,
	       step = shape.apart ? 1 : shape.siblings;
	g_autofree char *text = g_strdup(jobs);

	g_strlcpy(environment.hypervisor, shape.hypervisor,
		  sizeof(environment.hypervisor));
	g_strlcpy(environment.lock_mode, shape.lock_mode,
		  sizeof(environment.lock_mode));
	for (i = 0; i < shape.cpus; i++) {
		u32 core = shape.apart ? i % cores : i / shape.siblings;

		cpus[i] = (struct kchase_cpu){
			.id = i,
			.core = core * step,
			.llc = (core - core % (cores / shape.llcs)) * step
		};
	}
	return kchase_spec_parse(&spec, text, &error)		  ?:
		       kchase_spec_settle(&spec, &error)	  ?:
		       kchase_spec_place(&spec, &machine, &error) ?:
		       kchase_spec_size(&spec, &machine, figures, &error);
}

static void on(struct shape shape, const char *jobs)
{
	if (try_on(shape, jobs))
		fail_msg("%s: %s", jobs, error.text);
}

/* That knob of each job that has it, with spaces between. */
static void expect(const char *name, const char *values)
{
	g_autoptr(GString) all = g_string_new(NULL);
	char text[KCHASE_LIST_LEN];
	u32 i;

	for (i = 0; i < spec.nr_jobs; i++) {
		const struct kchase_knob *knob =
			kchase_knob_by_name(spec.jobs[i].schema, name);

		if (knob)
			g_string_append_printf(
				all, "%s%s", all->len ? " " : "",
				kchase_knob_text(text, &spec.jobs[i], knob));
	}
	assert_string_equal(all->str, values);
}

static void every_workload_fits_every_machine(void **state G_GNUC_UNUSED)
{
	const struct shape shapes[] = { tiny,	      epyc,	 xeon,
					side_by_side, far_apart, blind };
	const struct kchase_settings *job = spec.jobs;
	size_t i, workload;

	for (i = 0; i < ARRAY_SIZE(shapes); i++) {
		for (workload = 0; workload < KCHASE_NR_WORKLOADS; workload++) {
			on(shapes[i], kchase_schemas[workload].name);
			assert_int_equal(job->given, 0);
			assert_int_equal(job->cpus.count, KNOB(job, THREADS));
			assert_in_range(KNOB(job, PREEMPT_THRESHOLD), 5 * US,
					100 * US);
			assert_in_range(KNOB(job, SIZE), 0,
					shapes[i].available_bytes * 7 / 8);
		}
	}
}

static void whole_cores_come_first_and_cpu_0_last(void **state G_GNUC_UNUSED)
{
	on(side_by_side, "chase+stream+jitter+jitter+jitter");
	expect("cpus", "2 4 6 1 3");
	on(far_apart, "chase+stream+jitter+jitter+jitter");
	expect("cpus", "1 2 3 4 5");
	on(side_by_side, "jitter,threads=7+chase");
	expect("cpus", "1-7 0");
	on(side_by_side, "chase+stream,cpus=2");
	expect("cpus", "4 2");
	on(side_by_side, "ipi,targets=2+wake,kind=ipi");
	expect("cpus", "4 6");
	expect("wakers", "1");
	on(blind, "jitter,cpus=1+jitter,threads=6");
	expect("cpus", "1 0-3,2-3");
	on(tiny, "chase+lock");
	expect("cpus", "0 0");
}

static void a_lock_takes_the_cpus_that_no_job_has(void **state G_GNUC_UNUSED)
{
	on(epyc, "lock");
	expect("cpus", "0-383");
	on(side_by_side, "lock+chase+wake,kind=ipi");
	expect("threads", "5 1 1");
	expect("cpus", "0-1,3,5,7 2 4");
	on(side_by_side, "lock+lock+chase");
	expect("threads", "3 4 1");
	on(side_by_side, "lock+pingpong");
	expect("threads", "2 8");
	on(side_by_side, "lock,unpinned=on");
	expect("threads", "8");
	on(tiny, "lock");
	expect("threads", "1");
}

static void no_default_is_refused(void **state G_GNUC_UNUSED)
{
	on(epyc, "lock,hold=1ms");
	expect("threads", "100");
	on(epyc, "jitter,threads=1000,cpus=0-99+lock");
	expect("threads", "1000 24");
	on(epyc,
	   "chase,threads=32+chase,threads=33+chase,threads=200,kind=parallel10");
	expect("stride", "256 512 16k");
	on(epyc, "chase,hot=16g");
	expect("size", "32g");
	on((struct shape){ 2, 1, false, 1, 32 * MIB, GIB, "kvm", 20, "pv" },
	   "jitter+ipi,targets=1");
	expect("cpus", "0 0");
	assert_int_equal(try_on(epyc, "jitter,threads=1024+lock"), -ERANGE);
}

static void a_large_pingpong_reaches_every_cache(void **state G_GNUC_UNUSED)
{
	struct shape huge = { 1024,	  1,	  false, 16,	  32 * MIB,
			      1400 * GIB, "none", 20,	 "native" };
	u32 i, on_llc[16] = {};

	on(huge, "pingpong");
	expect("threads", "256");
	for (i = 0; i < 256; i++)
		on_llc[spec.jobs[0].cpus.cpu[i] / 64]++;
	for (i = 0; i < 16; i++)
		assert_int_equal(on_llc[i], 16);
}

static void
an_arena_outgrows_the_caches_that_its_threads_reach(void **state G_GNUC_UNUSED)
{
	struct shape qemu = side_by_side;

	qemu.llc_bytes = 16 * MIB;
	on(epyc, "chase+stream");
	expect("size", "512m 256m");
	on(epyc, "stream,threads=384");
	expect("size", "1536m");
	assert_int_equal(FIGURE(figures, CACHE_BYTES), 384 * MIB);
	assert_int_equal(FIGURE(figures, FITS_IN_CACHE), false);
	on(xeon, "chase+stream+chase,stride=64");
	expect("size", "5g 1280m 1280m");
	/* Its vCPUs may be on as many of the host's caches. */
	on(side_by_side, "stream,threads=8");
	expect("size", "1g");
	on(qemu, "chase");
	expect("size", "2g");
	on(blind, "chase");
	expect("size", "2g");
	assert_int_equal(FIGURE(figures, FITS_IN_CACHE), KCHASE_NONE);
}

static void a_size_that_the_caches_hold_is_flagged(void **state G_GNUC_UNUSED)
{
	on(epyc, "stream,threads=384,size=384m+stream,size=64m");
	assert_int_equal(FIGURE(figures, FITS_IN_CACHE), true);
	assert_int_equal(FIGURE(figures + 1, FITS_IN_CACHE), false);
	on(xeon,
	   "chase,size=1g+chase,size=1g,longer=on+chase,size=1g,threads=4");
	assert_int_equal(FIGURE(figures, TOUCHED_BYTES), 256 * MIB);
	assert_int_equal(FIGURE(figures, FITS_IN_CACHE), true);
	assert_int_equal(FIGURE(figures + 1, FITS_IN_CACHE), false);
	assert_int_equal(FIGURE(figures + 2, FITS_IN_CACHE), false);
}

static void arenas_share_the_memory_that_there_is(void **state G_GNUC_UNUSED)
{
	struct shape small = xeon;

	on(tiny, "chase");
	expect("size", "32m");
	on(tiny, "chase+stream+chase,size=20m");
	expect("size", "8m 8m 20m");
	small.available_bytes = 7 * GIB;
	on(small, "chase");
	expect("size", "3g");
	on(small, "chase,nodes=1");
	expect("size", "256m");
}

static void
pages_compress_as_near_to_3_to_1_as_links_allow(void **state G_GNUC_UNUSED)
{
	on(xeon,
	   "chase+stream,kind=write+chase,threads=8+chase,threads=9+chase,longer=on");
	expect("fill", "compress:3 compress:3 compress:2.5 sparse sparse");
	on(xeon,
	   "stream,kind=write,size=8m+stream,kind=write,size=8m,threads=8");
	expect("fill", "compress:3 sparse");
}

static void a_threshold_suits_the_clock_and_the_work(void **state G_GNUC_UNUSED)
{
	struct shape other = epyc;

	on(epyc, "jitter+chase+exit+lock+wake");
	expect("preempt_threshold", "5us 5us 5us 5us 100us");
	on(epyc,
	   "lock,lines=64+lock,kind=ticket+lock,kind=mutex+jitter,preempt_threshold=1us");
	expect("preempt_threshold", "20us 20us 100us 1us");
	other.lock_mode = KCHASE_UNFAIR_MODE;
	on(other, "lock");
	expect("preempt_threshold", "100us");
	other.clock_ns = 1500;
	on(other, "jitter");
	expect("preempt_threshold", "20us");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_workload_fits_every_machine),
		cmocka_unit_test(whole_cores_come_first_and_cpu_0_last),
		cmocka_unit_test(a_lock_takes_the_cpus_that_no_job_has),
		cmocka_unit_test(no_default_is_refused),
		cmocka_unit_test(a_large_pingpong_reaches_every_cache),
		cmocka_unit_test(
			an_arena_outgrows_the_caches_that_its_threads_reach),
		cmocka_unit_test(a_size_that_the_caches_hold_is_flagged),
		cmocka_unit_test(arenas_share_the_memory_that_there_is),
		cmocka_unit_test(
			pages_compress_as_near_to_3_to_1_as_links_allow),
		cmocka_unit_test(a_threshold_suits_the_clock_and_the_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
