/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How each kind of lock is taken and dropped. The kind is a constant wherever
 * these are used, so a timed loop holds only its own lines.
 */
#ifndef KMOD_LOCK_KINDS_H
#define KMOD_LOCK_KINDS_H

#include "lock.h"

/*
 * Tries at a test-and-set before the waiter lets interrupts in. On arm64 each
 * waits in WFE, which KVM can trap, and which may last for 100 us.
 */
#define KCHASE_TAS_TRIES (IS_ENABLED(CONFIG_ARM64) ? 64 : 4096)

static __always_inline void kchase_lock_pin(unsigned long *flags)
{
	local_irq_save(*flags);
	preempt_disable();
}

static __always_inline void kchase_lock_unpin(unsigned long flags)
{
	local_irq_restore(flags);
	preempt_enable();
}

static __always_inline bool kchase_tas_once(union kchase_lock_word *word)
{
	return !atomic_read(&word->flag) &&
	       !atomic_xchg_acquire(&word->flag, 1);
}

/* The waits have symbols of their own, as the kernel's has, for perf to show. */
static noinline bool kchase_tas_slowpath(union kchase_lock_word *word)
{
	int tries = KCHASE_TAS_TRIES;

	do {
		atomic_cond_read_relaxed(&word->flag, !VAL || --tries <= 0);
		if (kchase_tas_once(word))
			return true;
	} while (--tries > 0);
	return false;
}

static noinline void kchase_ticket_slowpath(union kchase_lock_word *word,
					    int ticket)
{
	atomic_cond_read_acquire(&word->ticket.serving, VAL == ticket);
}

/* Returns false if the waiter gave up, which only those of tas do. */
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
		kchase_lock_pin(flags);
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
	case KCHASE_LOCK_TAS:
		kchase_lock_pin(flags);
		if (kchase_tas_once(word) || kchase_tas_slowpath(word))
			return true;
		kchase_lock_unpin(*flags);
		return false;
	default:
		return true;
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
	case KCHASE_LOCK_TICKET:
		atomic_set_release(&word->ticket.serving,
				   atomic_read(&word->ticket.serving) + 1U);
		kchase_lock_unpin(flags);
		break;
	case KCHASE_LOCK_TAS:
		atomic_set_release(&word->flag, 0);
		kchase_lock_unpin(flags);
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
