/* SPDX-License-Identifier: MIT */
/*
 * Grace periods, counted by one clock for each flavour. The clocks are static and liburcu's thread
 * only advances them, so that thread never touches a table and none has to wait for it.
 */
#include "base/rcu.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* liburcu has five flavours, and a program may link a second copy of some. */
enum { MAX_CLOCKS = 8 };

struct grace_clock {
	const struct rcu_flavor_struct *flavor;
	struct rcu_head head;
	unsigned long now;    /* odd while a grace period is under way */
	unsigned long wanted; /* the latest ticket */
};

static struct grace_clock clocks[MAX_CLOCKS];
static pthread_mutex_t clocks_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_later(unsigned long a, unsigned long b)
{
	return (long)(a - b) > 0;
}

static void end_grace_period(struct rcu_head *head);

static void start_if_wanted(struct grace_clock *clock)
{
	unsigned long now = __atomic_load_n(&clock->now, __ATOMIC_SEQ_CST);

	if (now % 2 == 0 && is_later(__atomic_load_n(&clock->wanted, __ATOMIC_SEQ_CST), now) &&
	    __atomic_compare_exchange_n(&clock->now, &now, now + 1, false, __ATOMIC_SEQ_CST,
					__ATOMIC_SEQ_CST))
		clock->flavor->update_call_rcu(&clock->head, end_grace_period);
}

static void end_grace_period(struct rcu_head *head)
{
	struct grace_clock *clock = CONTAINER_OF(head, struct grace_clock, head);

	NOTE_GRACE_PERIOD_END();
	__atomic_fetch_add(&clock->now, 1, __ATOMIC_SEQ_CST);
	start_if_wanted(clock);
}

unsigned long fib__grace_ticket(struct grace_clock *clock)
{
	/* The caller's unlinking must precede the start of the grace period that is to cover it. */
	cmm_smp_mb();
	/* One that is under way may have begun too early, so then the next one counts. */
	const unsigned long ticket = (__atomic_load_n(&clock->now, __ATOMIC_SEQ_CST) + 3) & ~1UL;
	unsigned long wanted = __atomic_load_n(&clock->wanted, __ATOMIC_SEQ_CST);

	while (is_later(ticket, wanted) &&
	       !__atomic_compare_exchange_n(&clock->wanted, &wanted, ticket, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
		continue;
	start_if_wanted(clock);
	return ticket;
}

bool fib__grace_is_due(const struct grace_clock *clock, unsigned long ticket)
{
	return !is_later(ticket, FOLLOW(clock->now));
}

bool fib__default_section_is_fenceless(void)
{
	return urcu_bp_has_sys_membarrier;
}

int fib__grace_wait(const struct rcu_flavor_struct *flavor)
{
	/* A host's flavour cannot be asked: under QSBR every online thread counts as reading. */
	if (!flavor && urcu_bp_read_ongoing())
		return -EDEADLK;
	(flavor ? flavor : &urcu_bp_flavor)->update_synchronize_rcu();
	NOTE_GRACE_PERIOD_END();
	return 0;
}

/* Before 0.14, liburcu's thread inherits its creator's mask and could take the host's signals. */
static void block_signals(sigset_t *saved)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, saved);
}

static void before_fork(void)
{
	pthread_mutex_lock(&clocks_lock);
	urcu_bp_call_rcu_before_fork();
	urcu_bp_before_fork();
}

static void after_fork_in_parent(void)
{
	urcu_bp_after_fork_parent();
	urcu_bp_call_rcu_after_fork_parent();
	pthread_mutex_unlock(&clocks_lock);
}

static void after_fork_in_child(void)
{
	sigset_t saved;

	urcu_bp_after_fork_child();
	block_signals(&saved);
	urcu_bp_call_rcu_after_fork_child();
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	pthread_mutex_unlock(&clocks_lock);
}

static void *do_nothing(void *unused)
{
	return unused;
}

/* liburcu aborts if it cannot start its thread, so try one first. */
static int start_clock(struct grace_clock *clock, const struct rcu_flavor_struct *flavor)
{
	pthread_t trial;
	sigset_t saved;

	block_signals(&saved);
	const int err = pthread_create(&trial, NULL, do_nothing, NULL);
	if (!err) {
		pthread_join(trial, NULL);
		clock->flavor = flavor;
		fib__grace_ticket(clock);
	}
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return err ? -EAGAIN : 0;
}

static int find_clock(const struct rcu_flavor_struct *flavor, struct grace_clock **clock)
{
	for (size_t i = 0; i < MAX_CLOCKS; i++) {
		*clock = &clocks[i];
		if (clocks[i].flavor == flavor)
			return 0;
		if (!clocks[i].flavor)
			return start_clock(&clocks[i], flavor);
	}
	return -EINVAL;
}

static int fork_handlers_error;

static void install_fork_handlers(void)
{
	fork_handlers_error =
		pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

int fib__grace_clock(const struct rcu_flavor_struct *flavor, struct grace_clock **clock)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	/* A host that names a flavour handles fork itself, and two sets of bp handlers hang it. */
	if (!flavor) {
		pthread_once(&once, install_fork_handlers);
		if (fork_handlers_error)
			return -EAGAIN;
	}
	pthread_mutex_lock(&clocks_lock);
	const int err = find_clock(flavor ? flavor : &urcu_bp_flavor, clock);
	pthread_mutex_unlock(&clocks_lock);
	return err;
}
