// SPDX-License-Identifier: GPL-2.0
/* exit: what one kind of VM exit costs. Every kind reads, and has no side effect. */
#include <linux/io.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "workload.h"

/*
 * Each of these has exit_lacks(), which returns NULL or what a kind needs;
 * exit_address(), of the register for a kind of MMIO, or 0; and exit_once().
 */
#if defined(CONFIG_ARM64)
#include "exit_arm64.h"
#elif defined(CONFIG_X86)
#include "exit_x86.h"
#else
#include "exit_generic.h"
#endif

/* Turns of each side, to find which of two kinds is the quicker. */
#define TRIALS 64

/* Memory is cold after an exit, so the clock is read only once for this many. */
#define BURST 32

struct exit_job {
	void __iomem *reg;
};

static bool is_mmio(u32 kind)
{
	return kind == KCHASE_EXIT_MMIO || kind == KCHASE_EXIT_MMIO_USER;
}

static int is_virtio_mmio(struct device *device, const void *unused)
{
	return strstarts(dev_name(device), "LNRO0005:") ||
	       strstarts(dev_name(device), "virtio-mmio.") ||
	       (device->of_node &&
		of_device_is_compatible(device->of_node, "virtio,mmio"));
}

/* Its first register holds a constant, even in a slot that is empty. */
static phys_addr_t virtio_slot(void)
{
	struct device *device =
		bus_find_device(&platform_bus_type, NULL, NULL, is_virtio_mmio);
	const struct resource *range =
		device ? platform_get_resource(to_platform_device(device),
					       IORESOURCE_MEM, 0) :
			 NULL;
	phys_addr_t address = range ? range->start : 0;

	put_device(device);
	return address;
}

static phys_addr_t address_of(u32 kind)
{
	return (kind == KCHASE_EXIT_MMIO_USER ? virtio_slot() : 0) ?:
		       exit_address(kind);
}

static void __iomem *map_register(u32 kind)
{
#ifdef CONFIG_HAS_IOMEM
	if (is_mmio(kind) && address_of(kind))
		return ioremap(address_of(kind), sizeof(u32));
#endif
	return NULL;
}

static void unmap_register(void __iomem *reg)
{
#ifdef CONFIG_HAS_IOMEM
	if (reg)
		iounmap(reg);
#endif
}

static u64 time_exits(const struct kchase_run *run, u32 kind, void __iomem *reg)
{
	u64 began_ns = kchase_clock_read(&run->window.clock);
	int i;

	for (i = 0; i < 4; i++)
		exit_once(kind, reg);
	return kchase_span(began_ns, kchase_clock_read(&run->window.clock));
}

/*
 * A guest is not told whether its interrupt controller is in the host's kernel.
 * But a way out to the VMM and back at least doubles the cost on hardware.
 */
static bool is_served_by_vmm(const struct kchase_run *run, u32 kind)
{
	void __iomem *own = map_register(kind), *vmm = map_register(kind + 1);
	u64 own_ns = U64_MAX, vmm_ns = U64_MAX;
	bool can_tell = !is_mmio(kind) || (own && vmm);
	int i;

	for (i = 0; can_tell && i < TRIALS; i++) {
		own_ns = min(own_ns, time_exits(run, kind, own));
		vmm_ns = min(vmm_ns, time_exits(run, kind + 1, vmm));
		cond_resched();
	}
	unmap_register(own);
	unmap_register(vmm);
	return can_tell && own_ns > vmm_ns - vmm_ns / 8;
}

static const char *lacks(const struct kchase_run *run, u32 kind)
{
	const char *hypervisor = run->environment.hypervisor;
	bool in_kernel = kind == KCHASE_EXIT_IO || kind == KCHASE_EXIT_MMIO;
	bool in_vmm = kind == KCHASE_EXIT_IO_USER ||
		      kind == KCHASE_EXIT_MMIO_USER;
	bool kvm = !strcmp(hypervisor, "kvm");

	if (exit_lacks(kind))
		return exit_lacks(kind);
	if ((in_kernel || kind == KCHASE_EXIT_HYPERCALL) && !kvm)
		return "KVM";
	if (in_vmm && !kvm && strcmp(hypervisor, "tcg") != 0)
		return "KVM or QEMU";
	if (is_mmio(kind) && !address_of(kind))
		return "a device that is safe to read";
	/* A PC's PIC and I/O APIC are in the same place. */
	if (in_kernel &&
	    is_served_by_vmm(run, exit_lacks(KCHASE_EXIT_IO) ? kind :
							       KCHASE_EXIT_IO))
		return "an in-kernel irqchip";
	return NULL;
}

static int exit_check(struct kchase_job *job, struct kchase_error *error)
{
	const struct kchase_knob *knob =
		kchase_knob_by_id(job->knobs->schema, KCHASE_A_KNOB_KIND);
	bool automatic = KNOB(job->knobs, KIND) == KCHASE_NONE;
	u32 kind = automatic ? 0 : KNOB(job->knobs, KIND);
	const char *need = lacks(job->run, kind);

	while (need && automatic && kind < KCHASE_NR_EXIT_KINDS - 1)
		need = lacks(job->run, ++kind);
	KNOB(job->knobs, KIND) = kind;
	if (need)
		return kchase_refuse(error, -EOPNOTSUPP,
				     "exit: kind %s needs %s",
				     knob->choices[kind].name, need);
	return 0;
}

static int exit_create(struct kchase_job *job)
{
	struct exit_job *data = job->data;

	data->reg = map_register(KNOB(job->knobs, KIND));
	if (is_mmio(KNOB(job->knobs, KIND)) && !data->reg)
		return kchase_job_fail(job, -ENOMEM, "cannot map the register");
	return 0;
}

/* The TSC can be read without touching memory. */
static __always_inline u64 read_stamp(struct kchase_worker *worker)
{
#ifdef CONFIG_X86
	return rdtsc();
#else
	return kchase_now(worker);
#endif
}

/* The clock has the burst's length, pauses and all. The @stamps only divide it. */
static void time_burst(struct kchase_worker *worker, const u64 *stamps,
		       u32 count, u64 from_ns)
{
	u64 cost_ns = worker->run->window.clock.cost_ns, all = 0, done = 0;
	u64 ns = kchase_span(from_ns + cost_ns, kchase_now(worker));
	u32 i;

	if (IS_ENABLED(CONFIG_X86))
		cost_ns = 0;
	for (i = 0; i < count; i++)
		all += kchase_span(stamps[i], stamps[i + 1]) + 1;
	for (i = 0; i < count; i++) {
		u64 began_ns = from_ns + kchase_muldiv(ns, done, all);

		done += kchase_span(stamps[i], stamps[i + 1]) + 1;
		kchase_time_op(worker, began_ns + cost_ns,
			       from_ns + kchase_muldiv(ns, done, all));
	}
}

static __always_inline u64 leave_guest(struct kchase_worker *worker, u64 ops,
				       u32 kind)
{
	const struct exit_job *data = worker->job->data;
	unsigned long tick = kchase_tick();
	void __iomem *reg = data->reg;
	u64 stamps[BURST + 1], done = 0;

	if (KNOB(worker->job->knobs, BATCH) == KCHASE_NONE)
		ops = round_up(ops, BURST);
	do {
		u32 count = min_t(u64, ops - done, BURST), i;
		u64 from_ns;

		done += count;
		if (!KNOB(worker->job->knobs, TIMING)) {
			for (i = 0; i < count; i++)
				exit_once(kind, reg);
			continue;
		}
		from_ns = kchase_now(worker);
		stamps[0] = read_stamp(worker);
		for (i = 1; i <= count; i++) {
			exit_once(kind, reg);
			stamps[i] = read_stamp(worker);
		}
		time_burst(worker, stamps, count, from_ns);
	} while (done < ops && kchase_tick() == tick);
	return done;
}

#define EXIT_LOOP(name, kind)                                                \
	static noinline u64 kchase_exit_##name(struct kchase_worker *worker, \
					       u64 ops)                      \
	{                                                                    \
		return leave_guest(worker, ops, KCHASE_EXIT_##kind);         \
	}

EXIT_LOOP(cpuid, CPUID);
EXIT_LOOP(msr, MSR);
EXIT_LOOP(hypercall, HYPERCALL);
EXIT_LOOP(sysreg, SYSREG);
EXIT_LOOP(io, IO);
EXIT_LOOP(io_user, IO_USER);
EXIT_LOOP(mmio, MMIO);

static kchase_batch_fn *exit_batch(const struct kchase_job *job)
{
	static kchase_batch_fn *const loops[KCHASE_NR_EXIT_KINDS] = {
		[KCHASE_EXIT_CPUID] = kchase_exit_cpuid,
		[KCHASE_EXIT_MSR] = kchase_exit_msr,
		[KCHASE_EXIT_HYPERCALL] = kchase_exit_hypercall,
		[KCHASE_EXIT_SYSREG] = kchase_exit_sysreg,
		[KCHASE_EXIT_IO] = kchase_exit_io,
		[KCHASE_EXIT_IO_USER] = kchase_exit_io_user,
		[KCHASE_EXIT_MMIO] = kchase_exit_mmio,
		[KCHASE_EXIT_MMIO_USER] = kchase_exit_mmio,
	};

	return loops[KNOB(job->knobs, KIND)];
}

static void exit_release(struct kchase_job *job)
{
	struct exit_job *data = job->data;

	unmap_register(data->reg);
}

const struct kchase_workload kchase_exit_workload = {
	.job_bytes = sizeof(struct exit_job),
	.check = exit_check,
	.create = exit_create,
	.batch = exit_batch,
	.release = exit_release,
};
