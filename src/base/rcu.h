/* SPDX-License-Identifier: MIT */
/*
 * Read sections and grace periods, over liburcu. A NULL flavour is libfib's default, bp, whose
 * read lock is inlined.
 */
#ifndef FIB_BASE_RCU_H
#define FIB_BASE_RCU_H

#include <stdbool.h>

#include <urcu/list.h>
#include <urcu/urcu-bp.h>

/* liburcu 0.13 aligns its per-thread records less than it declares, which UBSan would report. */
static inline void _urcu_bp_read_lock(void) __attribute__((no_sanitize("alignment")));
static inline void _urcu_bp_read_unlock(void) __attribute__((no_sanitize("alignment")));
static inline void _urcu_bp_read_lock_update(unsigned long tmp)
	__attribute__((no_sanitize("alignment")));

#include <urcu/static/urcu-bp.h>

/* The analyser cannot see that liburcu gives a new thread its record, so it gets the plain call. */
#ifdef __clang_analyzer__
#define _urcu_bp_read_lock urcu_bp_read_lock
#endif

#include "base/compiler.h"

/*
 * liburcu orders the end of a read section before the end of a grace period by means that
 * ThreadSanitizer cannot see. These tell it of that one ordering, and hide nothing else.
 */
#ifdef HAS_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define NOTE_READ_SECTION_END() __tsan_release((void *)&urcu_bp_flavor)
#define NOTE_GRACE_PERIOD_END() __tsan_acquire((void *)&urcu_bp_flavor)
#else
#define NOTE_READ_SECTION_END() ((void)0)
#define NOTE_GRACE_PERIOD_END() ((void)0)
#endif

/* Tells when a grace period has passed. There is one for each flavour in use. */
struct grace_clock;

ALWAYS_INLINE void read_section_enter(const struct rcu_flavor_struct *flavor)
{
	if (likely(!flavor))
		_urcu_bp_read_lock();
	else
		flavor->read_lock();
}

ALWAYS_INLINE void read_section_leave(const struct rcu_flavor_struct *flavor)
{
	NOTE_READ_SECTION_END();
	if (likely(!flavor))
		_urcu_bp_read_unlock();
	else
		flavor->read_unlock();
}

/* Whether this thread is registered, so that a section of the default flavour takes no call. */
ALWAYS_INLINE bool default_section_is_inline(void)
{
	return URCU_TLS(urcu_bp_reader);
}

/* Whether the kernel lets writers do the fencing, so that readers of that flavour do none. */
bool fib__default_section_is_fenceless(void);

/* Also starts the clock's thread. Return: 0, -EAGAIN (no thread can be started) or -EINVAL. */
int fib__grace_clock(const struct rcu_flavor_struct *flavor, struct grace_clock **clock);

/* A ticket that comes due once every read section now under way has ended. Never blocks. */
unsigned long fib__grace_ticket(struct grace_clock *clock);
bool fib__grace_is_due(struct grace_clock *clock, unsigned long ticket);

/* Work for the clock's thread, after its next tick. It must be brief, and call no caller's code. */
struct chore {
	struct cds_list_head link; /* empty unless it is scheduled */
	void (*run)(struct chore *chore);
};

/* @chore is not scheduled. Its own run may call this. */
void fib__chore_schedule(struct grace_clock *clock, struct chore *chore);

/* Afterwards @chore is neither scheduled nor running. */
void fib__chore_cancel(struct grace_clock *clock, struct chore *chore);

/* Block for a grace period. Return: 0, or -EDEADLK inside a section of the default flavour. */
int fib__grace_wait(const struct rcu_flavor_struct *flavor);

#endif
