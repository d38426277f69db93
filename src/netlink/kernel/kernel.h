/* SPDX-License-Identifier: MIT */
/*
 * Keeping up with the kernel: notifications as they come, and a repair when some were lost.
 *
 *   IDLE --> DUMPING --> REPLAYING --> IDLE        a round; a repair is one or more
 *
 * A repair marks everything stale, dumps, and sweeps what stayed stale, so readers always have a
 * table. Notifications wait in their socket during a dump and are replayed after it, which keeps
 * an old line of the dump from undoing a newer change.
 *
 * A dump that a change disturbs can leave out routes that never changed, and Linux does not flag
 * it. Sweeping then would drop their traffic. So only an undisturbed round sweeps at once.
 * Otherwise a route must be missing from several rounds, and a later repair checks the result.
 *
 * A recheck is a short round of the same phases, for what changes without a message.
 */
#ifndef FIB_NETLINK_KERNEL_KERNEL_H
#define FIB_NETLINK_KERNEL_KERNEL_H

#include "netlink/kernel/recheck.h"

enum phase { PHASE_IDLE, PHASE_DUMPING, PHASE_REPLAYING };

struct kernel {
	enum phase phase;
	bool is_drained;  /* the last read of notifications found none */
	bool is_verified; /* the last repair was one undisturbed round */
	int error;	  /* why the last round or change failed, until a round does not */
	int64_t round_due, repair_started, repair_ended, last_heard, retry_delay;
	unsigned int kinds;  /* what is marked */
	unsigned int rounds; /* since it was marked */
	struct round round;
	struct recheck recheck;
	struct follower follower;
	struct channel channel;
};

/* @kernel starts zeroed, and may be closed so. On an error, too, it is to be closed. */
int fib__kernel_open(struct kernel *kernel, struct target *target, uint32_t receive_buffer,
		     bool leaves_routes_to_fpm);
void fib__kernel_close(struct kernel *kernel);

/* Do a bounded share of the work. Return: 0 or the error of a socket call. */
int fib__kernel_step(struct kernel *kernel);

/* When a step is due, even if neither socket is readable. */
int64_t fib__kernel_deadline(const struct kernel *kernel);

/* Bring forward a recheck, and a check or retry. Return: false while a round is under way. */
bool fib__kernel_hurry(struct kernel *kernel);

/* Whether all that the kernel has said is applied. */
static inline bool kernel_is_caught_up(const struct kernel *kernel)
{
	return kernel->phase == PHASE_IDLE && kernel->is_drained;
}

static inline bool kernel_is_repairing(const struct kernel *kernel)
{
	return (kernel->phase != PHASE_IDLE && round_repairs(&kernel->round)) ||
	       kernel->round_due != NEVER;
}

#endif
