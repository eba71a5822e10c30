// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuidle.h>
#include <linux/kernel_stat.h>
#include <linux/perf_event.h>
#include <linux/pvclock_gtod.h>
#include <linux/tick.h>
#include <linux/timekeeper_internal.h>
#include <linux/utsname.h>

#ifdef CONFIG_X86
#include <asm/hypervisor.h>
#include <asm/processor.h>
#include <asm/tsc.h>
#endif
#ifdef CONFIG_ARM64
#include <linux/arm-smccc.h>
#include <asm/cputype.h>
#include <asm/hypervisor.h>
#include <asm/virt.h>
#endif

#include "environment.h"
#include "topology.h"

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

/* Written once, before any interface exists. */
static struct kchase_environment fixed;

#ifdef CONFIG_X86

#define LEAF_HYPERVISOR	     0x40000000
#define LEAF_HYPERVISOR_LAST 0x4000ff00
#define LEAF_CACHES_INTEL    4
#define LEAF_CACHES_AMD	     0x8000001d

static bool find_hypervisor(const char *signature)
{
	u32 leaf, eax, name[3];

	for (leaf = LEAF_HYPERVISOR; leaf <= LEAF_HYPERVISOR_LAST;
	     leaf += 0x100) {
		cpuid(leaf, &eax, &name[0], &name[1], &name[2]);
		if (!memcmp(name, signature, strlen(signature)))
			return true;
	}
	return false;
}

static const char *hypervisor_name(void)
{
	/* KVM and Xen can pose as Hyper-V too, so they come first. */
	static const char *const known[][2] = {
		{ "KVMKVMKVM", "kvm" },	      { "TCGTCGTCGTCG", "tcg" },
		{ "XenVMMXenVMM", "xen" },    { "Microsoft Hv", "hyperv" },
		{ "VMwareVMware", "vmware" }, { "ACRNACRNACRN", "acrn" },
		{ "bhyve bhyve", "bhyve" },   { "VBoxVBoxVBox", "virtualbox" },
	};
	size_t i;

	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return "none";
	for (i = 0; i < ARRAY_SIZE(known); i++)
		if (find_hypervisor(known[i][0]))
			return known[i][1];
	return "other";
}

static u64 largest_cache(u32 leaf)
{
	u32 index, eax, ebx, ecx, edx;
	u64 largest = 0;

	for (index = 0; index < 16; index++) {
		cpuid_count(leaf, index, &eax, &ebx, &ecx, &edx);
		if (!(eax & 0x1f))
			break;
		/* Ways, partitions, line size and sets, each less one. */
		largest = max(largest, ((ebx >> 22) + 1ULL) *
					       ((ebx >> 12 & 0x3ff) + 1) *
					       ((ebx & 0xfff) + 1) * (ecx + 1));
	}
	return largest;
}

static u64 llc_bytes(void)
{
	u64 bytes = 0;

	if (boot_cpu_has(X86_FEATURE_TOPOEXT))
		bytes = largest_cache(LEAF_CACHES_AMD);
	else if (boot_cpu_data.cpuid_level >= LEAF_CACHES_INTEL)
		bytes = largest_cache(LEAF_CACHES_INTEL);
	/* Older AMD processors give the L3's size in halves of a MiB. */
	if (!bytes && boot_cpu_data.extended_cpuid_level >= 0x80000006)
		bytes = (u64)(cpuid_edx(0x80000006) >> 18) << 19;
	return bytes ? bytes : KCHASE_NONE;
}

static void describe_processor(void)
{
	SET_TEXT(fixed.cpu_model, boot_cpu_data.x86_model_id);
	SET_TEXT(fixed.hypervisor, hypervisor_name());
	/* The model's name gives away a KVM host that is itself emulated. */
	fixed.emulated = !strcmp(fixed.hypervisor, "tcg") ||
			 strstr(fixed.cpu_model, "QEMU TCG");
	fixed.llc_bytes = llc_bytes();
}

#elif defined(CONFIG_ARM64)

static void describe_processor(void)
{
	/* Implementer 0 is reserved for software, and QEMU's "max" uses it. */
	if (!read_cpuid_implementor())
		fixed.emulated = true;
	if (kvm_arm_hyp_service_available(ARM_SMCCC_KVM_FUNC_FEATURES))
		SET_TEXT(fixed.hypervisor, "kvm");
	else if (fixed.emulated == true)
		SET_TEXT(fixed.hypervisor, "tcg");
	else if (arm_smccc_1_1_get_conduit() == SMCCC_CONDUIT_HVC)
		SET_TEXT(fixed.hypervisor, "other");
	else if (is_kernel_in_hyp_mode())
		SET_TEXT(fixed.hypervisor, "none");
}

#else

static void describe_processor(void)
{
	if (IS_ENABLED(CONFIG_UML)) {
		SET_TEXT(fixed.hypervisor, "uml");
		fixed.emulated = false;
	}
}

#endif /* CONFIG_X86 */

static u64 probe_pmu(void)
{
#ifdef CONFIG_PERF_EVENTS
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, -1, current, NULL,
						 NULL);
	if (!IS_ERR(event)) {
		perf_event_release_kernel(event);
		return true;
	}
	if (PTR_ERR(event) == -ENOENT || PTR_ERR(event) == -EOPNOTSUPP ||
	    PTR_ERR(event) == -ENODEV)
		return false;
#endif
	return KCHASE_NONE;
}

void kchase_environment_init(void)
{
	kchase_record_clear(&kchase_environment_record, &fixed);
	SET_TEXT(fixed.version, KCHASE_VERSION);
	SET_TEXT(fixed.kernel, init_utsname()->release);
	SET_TEXT(fixed.machine, init_utsname()->machine);
	SET_TEXT(fixed.lock_mode, kchase_find_lock_mode());
	fixed.page_size = PAGE_SIZE;
	fixed.pmu = probe_pmu();
	describe_processor();
}

u64 kchase_steal_ns(unsigned int cpu)
{
	return READ_ONCE(kcpustat_cpu(cpu).cpustat[CPUTIME_STEAL]);
}

/* A nohz_full CPU accounts it only when it switches tasks, even if it ticks. */
bool kchase_steal_is_timely(unsigned int cpu)
{
	return !tick_nohz_full_cpu(cpu);
}

/*
 * A host can offer steal time to a kernel that then ignores it, so only use
 * proves it. It counts nanoseconds, and no guest boots without losing one.
 */
static bool has_steal_clock(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (kchase_steal_ns(cpu))
			return true;
	return false;
}

struct namer {
	struct notifier_block block;
	struct kchase_environment *environment;
};

static int take_name(struct notifier_block *block, unsigned long was_set,
		     void *data)
{
	struct namer *namer = container_of(block, struct namer, block);
	const struct timekeeper *keeper = data;
	const char *name = keeper->tkr_mono.clock->name;

	/* The TSC has another name for the first second after boot. */
	SET_TEXT(namer->environment->clocksource,
		 strcmp(name, "tsc-early") ? name : "tsc");
	return NOTIFY_DONE;
}

/* Only this notifier, KVM's, shows a module the clocksource. It is called at once. */
static void name_clocksource(struct kchase_environment *environment)
{
	struct namer namer = { { .notifier_call = take_name }, environment };

	if (!pvclock_gtod_register_notifier(&namer.block))
		pvclock_gtod_unregister_notifier(&namer.block);
}

/* A driver's module is freed only after a grace period. */
static void name_idle_driver(struct kchase_environment *environment)
{
	const struct cpuidle_driver *driver;

	rcu_read_lock();
	driver = cpuidle_get_driver();
	SET_TEXT(environment->idle_driver, driver ? driver->name : "none");
	rcu_read_unlock();
}

void kchase_environment_get(struct kchase_environment *environment,
			    const struct kchase_clock *clock)
{
	*environment = fixed;
	kchase_topology_count(environment);
	name_clocksource(environment);
	name_idle_driver(environment);
	environment->steal_clock = has_steal_clock();
	if (clock->resolution_ns == KCHASE_NONE)
		return;
	SET_TEXT(environment->clock, clock->raw ? "sched_clock" : "monotonic");
	environment->clock_resolution_ns = clock->resolution_ns;
	environment->clock_cost_ns = clock->cost_ns;
	environment->clock_coherent = !clock->raw;
}

u32 kchase_cycles_khz(void)
{
#if defined(CONFIG_X86)
	return tsc_khz;
#elif defined(CONFIG_ARM64)
	return read_sysreg(cntfrq_el0) / 1000;
#else
	return 0;
#endif
}
