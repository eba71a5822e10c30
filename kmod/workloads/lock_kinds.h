/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How each kind of lock is taken and dropped. The kind is a constant wherever
 * these are used, so a timed loop holds only its own lines.
 */
#ifndef KMOD_LOCK_KINDS_H
#define KMOD_LOCK_KINDS_H

#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

#include <kchase/schemas.h>

/* Tries at an unfair lock before the waiter lets interrupts in. */
#define KCHASE_UNFAIR_SPINS 4096

/*
 * Under a hypervisor that offers no pv spinlocks the kernel's own is a bare
 * test-and-set, on which a waiter can starve until a watchdog fires. These two
 * kinds spin on that same lock in the same way, but are able to give up.
 */
enum {
	KCHASE_LOCK_UNFAIR_IRQSAVE = KCHASE_NR_LOCK_KINDS,
	KCHASE_LOCK_UNFAIR_SPIN,
};

union kchase_lock_word {
	/* Raw, so that it spins on PREEMPT_RT too. */
	raw_spinlock_t spin;
	struct {
		atomic_t next;
		atomic_t serving;
	} ticket;
	atomic_t flag;
	rwlock_t rwlock;
	/* The lock under test; it guards nothing but the job's own lines. */
	struct mutex mutex;
	struct rw_semaphore rwsem;
};

static inline void kchase_lock_init(union kchase_lock_word *word, u32 kind)
{
	if (kind == KCHASE_LOCK_IRQSAVE || kind == KCHASE_LOCK_SPIN)
		raw_spin_lock_init(&word->spin);
	else if (kind == KCHASE_LOCK_RWLOCK)
		rwlock_init(&word->rwlock);
	else if (kind == KCHASE_LOCK_MUTEX)
		mutex_init(&word->mutex);
	else if (kind == KCHASE_LOCK_RWSEM)
		init_rwsem(&word->rwsem);
}

static __always_inline bool kchase_lock_masks_irqs(u32 kind)
{
	return kind == KCHASE_LOCK_UNFAIR_IRQSAVE ||
	       kind == KCHASE_LOCK_TICKET || kind == KCHASE_LOCK_TAS;
}

static __always_inline void kchase_lock_pin(u32 kind, unsigned long *flags)
{
	if (kchase_lock_masks_irqs(kind))
		local_irq_save(*flags);
	preempt_disable();
}

static __always_inline void kchase_lock_unpin(u32 kind, unsigned long flags)
{
	if (kchase_lock_masks_irqs(kind))
		local_irq_restore(flags);
	preempt_enable();
}

static __always_inline bool kchase_lock_try_once(union kchase_lock_word *word,
						 bool own_flag)
{
	if (own_flag)
		return !atomic_read(&word->flag) &&
		       !atomic_xchg_acquire(&word->flag, 1);
	if (!raw_spin_trylock(&word->spin))
		return false;
	/* sparse cannot follow a lock that the caller may or may not hold. */
	__release(&word->spin);
	return true;
}

/* The waits have symbols of their own, as the kernel's has, for perf to show. */
static noinline bool kchase_tas_slowpath(union kchase_lock_word *word,
					 bool own_flag)
{
	unsigned int spins;

	for (spins = 0; spins < KCHASE_UNFAIR_SPINS; spins++) {
		cpu_relax();
		if (kchase_lock_try_once(word, own_flag))
			return true;
	}
	return false;
}

static noinline void kchase_ticket_slowpath(union kchase_lock_word *word,
					    int ticket)
{
	while (atomic_read_acquire(&word->ticket.serving) != ticket)
		cpu_relax();
}

static __always_inline bool kchase_lock_try(union kchase_lock_word *word,
					    u32 kind, unsigned long *flags)
{
	bool own_flag = kind == KCHASE_LOCK_TAS;

	kchase_lock_pin(kind, flags);
	if (kchase_lock_try_once(word, own_flag) ||
	    kchase_tas_slowpath(word, own_flag))
		return true;
	kchase_lock_unpin(kind, *flags);
	return false;
}

/* Returns false if the waiter gave up, which only those of unfair locks do. */
static __always_inline bool kchase_lock_take(union kchase_lock_word *word,
					     u32 kind, bool read,
					     unsigned long *flags)
{
	int ticket;

	switch (kind) {
	case KCHASE_LOCK_IRQSAVE:
		raw_spin_lock_irqsave(&word->spin, *flags);
		return true;
	case KCHASE_LOCK_SPIN:
		raw_spin_lock(&word->spin);
		return true;
	case KCHASE_LOCK_TICKET:
		kchase_lock_pin(kind, flags);
		ticket = atomic_fetch_inc_relaxed(&word->ticket.next);
		if (atomic_read_acquire(&word->ticket.serving) != ticket)
			kchase_ticket_slowpath(word, ticket);
		return true;
	case KCHASE_LOCK_RWLOCK:
		if (read)
			read_lock(&word->rwlock);
		else
			write_lock(&word->rwlock);
		return true;
	case KCHASE_LOCK_MUTEX:
		mutex_lock(&word->mutex);
		return true;
	case KCHASE_LOCK_RWSEM:
		if (read)
			down_read(&word->rwsem);
		else
			down_write(&word->rwsem);
		return true;
	case KCHASE_LOCK_ATOMIC:
		atomic_fetch_inc(&word->flag);
		return true;
	case KCHASE_LOCK_BROKEN:
		return true;
	default:
		return kchase_lock_try(word, kind, flags);
	}
}

static __always_inline void kchase_lock_drop(union kchase_lock_word *word,
					     u32 kind, bool read,
					     unsigned long flags)
{
	switch (kind) {
	case KCHASE_LOCK_IRQSAVE:
		raw_spin_unlock_irqrestore(&word->spin, flags);
		break;
	case KCHASE_LOCK_SPIN:
		raw_spin_unlock(&word->spin);
		break;
	case KCHASE_LOCK_UNFAIR_IRQSAVE:
	case KCHASE_LOCK_UNFAIR_SPIN:
		__acquire(&word->spin);
		raw_spin_unlock(&word->spin);
		kchase_lock_unpin(kind, flags);
		break;
	case KCHASE_LOCK_TICKET:
		atomic_set_release(&word->ticket.serving,
				   atomic_read(&word->ticket.serving) + 1U);
		kchase_lock_unpin(kind, flags);
		break;
	case KCHASE_LOCK_TAS:
		atomic_set_release(&word->flag, 0);
		kchase_lock_unpin(kind, flags);
		break;
	case KCHASE_LOCK_RWLOCK:
		if (read)
			read_unlock(&word->rwlock);
		else
			write_unlock(&word->rwlock);
		break;
	case KCHASE_LOCK_MUTEX:
		mutex_unlock(&word->mutex);
		break;
	case KCHASE_LOCK_RWSEM:
		if (read)
			up_read(&word->rwsem);
		else
			up_write(&word->rwsem);
		break;
	}
}

#endif /* KMOD_LOCK_KINDS_H */
