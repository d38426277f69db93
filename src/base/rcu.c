/* SPDX-License-Identifier: MIT */
/*
 * Grace periods, counted by one clock for each flavour. A thread of our own advances it. liburcu's
 * call_rcu() would do, but once its worker exists, exit() waits for every reader, and each child of
 * a fork gets a worker too.
 */
#include "base/rcu.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

enum {
	/* liburcu has five flavours, and a program may link a second copy of some. */
	MAX_CLOCKS = 8,
	/* Each grace period interrupts the readers' CPUs, so tickets gather for this long first. */
	PAUSE_NS = 5000000,
};

struct grace_clock {
	const struct rcu_flavor_struct *flavor;
	unsigned long now;    /* odd while a grace period is under way */
	unsigned long wanted; /* the latest ticket */

	/* In the order in which they are taken. */
	pthread_mutex_t waiting; /* held by the thread while it waits for readers */
	pthread_mutex_t working; /* held by the thread while it runs chores */
	pthread_mutex_t lock;	 /* covers the rest, and is held only briefly */
	pthread_cond_t has_work;
	struct cds_list_head chores;
	bool has_thread;
	bool is_held_for_fork; /* @waiting is */
};

static struct grace_clock clocks[MAX_CLOCKS];
static size_t clock_count;
static pthread_mutex_t clocks_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_later(unsigned long a, unsigned long b)
{
	return (long)(a - b) > 0;
}

static bool is_wanted(const struct grace_clock *clock)
{
	return is_later(__atomic_load_n(&clock->wanted, __ATOMIC_SEQ_CST), FOLLOW(clock->now));
}

static void pass_grace_period(struct grace_clock *clock)
{
	pthread_mutex_lock(&clock->waiting);
	__atomic_fetch_add(&clock->now, 1, __ATOMIC_SEQ_CST);
	clock->flavor->update_synchronize_rcu();
	NOTE_GRACE_PERIOD_END();
	__atomic_fetch_add(&clock->now, 1, __ATOMIC_SEQ_CST);
	pthread_mutex_unlock(&clock->waiting);
}

static void run_chores(struct grace_clock *clock)
{
	CDS_LIST_HEAD(due);

	pthread_mutex_lock(&clock->working);
	pthread_mutex_lock(&clock->lock);
	cds_list_splice(&clock->chores, &due);
	CDS_INIT_LIST_HEAD(&clock->chores);
	pthread_mutex_unlock(&clock->lock);
	while (!cds_list_empty(&due)) {
		struct chore *chore = cds_list_first_entry(&due, struct chore, link);

		cds_list_del_init(&chore->link);
		chore->run(chore);
	}
	pthread_mutex_unlock(&clock->working);
}

static void *run_clock(void *arg)
{
	struct grace_clock *clock = arg;

	for (;;) {
		pthread_mutex_lock(&clock->lock);
		while (!is_wanted(clock) && cds_list_empty(&clock->chores))
			pthread_cond_wait(&clock->has_work, &clock->lock);
		pthread_mutex_unlock(&clock->lock);
		nanosleep(&(const struct timespec){.tv_nsec = PAUSE_NS}, NULL);
		if (is_wanted(clock))
			pass_grace_period(clock);
		run_chores(clock);
	}
	return NULL;
}

/* The thread blocks every signal, so that it takes none of the host's. */
static void start_thread(struct grace_clock *clock)
{
	pthread_t thread;
	sigset_t all;
	sigset_t saved;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &saved);
	if (!pthread_create(&thread, NULL, run_clock, clock)) {
		pthread_detach(thread);
		PUBLISH(clock->has_thread, true);
	}
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

/* A child of a fork gets its thread here. If that fails, the next call tries again. */
static bool wake(struct grace_clock *clock)
{
	pthread_mutex_lock(&clock->lock);
	if (!clock->has_thread)
		start_thread(clock);
	pthread_cond_signal(&clock->has_work);

	const bool has_thread = clock->has_thread;
	pthread_mutex_unlock(&clock->lock);
	return has_thread;
}

unsigned long fib__grace_ticket(struct grace_clock *clock)
{
	/* The caller's unlinking must precede the start of the grace period that is to cover it. */
	cmm_smp_mb();
	/* One that is under way may have begun too early, so then the next one counts. */
	const unsigned long ticket = (__atomic_load_n(&clock->now, __ATOMIC_SEQ_CST) + 3) & ~1UL;
	unsigned long wanted = __atomic_load_n(&clock->wanted, __ATOMIC_SEQ_CST);

	while (is_later(ticket, wanted))
		if (__atomic_compare_exchange_n(&clock->wanted, &wanted, ticket, false,
						__ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
			wake(clock);
			break;
		}
	return ticket;
}

bool fib__grace_is_due(struct grace_clock *clock, unsigned long ticket)
{
	if (!is_later(ticket, FOLLOW(clock->now)))
		return true;
	if (!FOLLOW(clock->has_thread))
		wake(clock);
	return false;
}

void fib__chore_schedule(struct grace_clock *clock, struct chore *chore)
{
	pthread_mutex_lock(&clock->lock);
	cds_list_add_tail(&chore->link, &clock->chores);
	pthread_cond_signal(&clock->has_work);
	pthread_mutex_unlock(&clock->lock);
}

void fib__chore_cancel(struct grace_clock *clock, struct chore *chore)
{
	pthread_mutex_lock(&clock->working);
	pthread_mutex_lock(&clock->lock);
	cds_list_del_init(&chore->link);
	pthread_mutex_unlock(&clock->lock);
	pthread_mutex_unlock(&clock->working);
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

/* Held from before a fork until after it. */
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;
/* A host that names bp calls its fork handlers itself, and a second set would hang. */
static bool handles_bp, is_bp_held;

/*
 * A child must not inherit a lock that a clock's thread held. bp's own handlers see to liburcu's.
 * In other flavours the thread is waited for, unless it may be waiting for the caller.
 */
static void hold_flavors(void)
{
	if (!is_bp_held && FOLLOW(handles_bp)) {
		urcu_bp_before_fork();
		is_bp_held = true;
	}
	for (struct grace_clock *clock = clocks; clock < clocks + FOLLOW(clock_count); clock++) {
		if (clock->is_held_for_fork || clock->flavor == &urcu_bp_flavor ||
		    clock->flavor->read_ongoing())
			continue;
		pthread_mutex_lock(&clock->waiting);
		clock->is_held_for_fork = true;
	}
}

/*
 * Readers are waited for first, since a change inside a read section takes the other locks. A chore
 * calls free(), whose own handlers were installed before these and so run after them.
 */
static void before_fork(void)
{
	pthread_mutex_lock(&fork_lock);
	hold_flavors();
	pthread_mutex_lock(&clocks_lock);
	hold_flavors();
	for (struct grace_clock *clock = clocks; clock < clocks + clock_count; clock++) {
		pthread_mutex_lock(&clock->working);
		pthread_mutex_lock(&clock->lock);
	}
}

static void after_fork(bool is_child)
{
	for (struct grace_clock *clock = clocks; clock < clocks + clock_count; clock++) {
		pthread_mutex_unlock(&clock->lock);
		pthread_mutex_unlock(&clock->working);
		if (clock->is_held_for_fork)
			pthread_mutex_unlock(&clock->waiting);
		clock->is_held_for_fork = false;
		if (!is_child)
			continue;
		/* The thread is gone, and a grace period that it had begun must begin again. */
		pthread_mutex_init(&clock->waiting, NULL);
		pthread_cond_init(&clock->has_work, NULL);
		clock->has_thread = false;
		clock->now &= ~1UL;
	}
	pthread_mutex_unlock(&clocks_lock);
	if (is_bp_held)
		(is_child ? urcu_bp_after_fork_child : urcu_bp_after_fork_parent)();
	is_bp_held = false;
	pthread_mutex_unlock(&fork_lock);
}

static void after_fork_in_parent(void)
{
	after_fork(false);
}

static void after_fork_in_child(void)
{
	after_fork(true);
}

static int fork_handlers_error;

static void install_fork_handlers(void)
{
	fork_handlers_error =
		pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* NULL if there are too many. */
static struct grace_clock *find_clock(const struct rcu_flavor_struct *flavor)
{
	for (size_t i = 0; i < clock_count; i++)
		if (clocks[i].flavor == flavor)
			return &clocks[i];
	if (clock_count == MAX_CLOCKS)
		return NULL;

	struct grace_clock *clock = &clocks[clock_count];
	*clock = (struct grace_clock){
		.flavor = flavor,
		.waiting = PTHREAD_MUTEX_INITIALIZER,
		.working = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_work = PTHREAD_COND_INITIALIZER,
		.chores = CDS_LIST_HEAD_INIT(clock->chores),
	};
	PUBLISH(clock_count, clock_count + 1);
	return clock;
}

int fib__grace_clock(const struct rcu_flavor_struct *flavor, struct grace_clock **clock)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, install_fork_handlers);
	if (fork_handlers_error)
		return -EAGAIN;
	pthread_mutex_lock(&clocks_lock);
	if (!flavor)
		PUBLISH(handles_bp, true);
	*clock = find_clock(flavor ? flavor : &urcu_bp_flavor);
	pthread_mutex_unlock(&clocks_lock);
	if (!*clock)
		return -EINVAL;
	return FOLLOW((*clock)->has_thread) || wake(*clock) ? 0 : -EAGAIN;
}
