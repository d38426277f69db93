/* SPDX-License-Identifier: MIT */
/* A contender is anything that takes routes and answers lookups. This is all that they share. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "workload/policy.h"
#include "workload/traffic.h"

#define MAX_BATCH 1024

enum call {
	CALL_BATCH,
	CALL_SINGLE,  /* one address a call, in a read section that many calls share */
	CALL_LOCKING, /* the same, but each call takes the read lock itself */
	CALL_LATENCY, /* as CALL_SINGLE, but each address waits for the answer before it */
	CALL_READER,  /* as CALL_SINGLE, but inlined into the loop */
	CALLS,
};

#define EVERY_CALL ((1U << CALLS) - 1)

extern const char *const call_names[CALLS + 1];

/* The lookups that a contender makes in one go, so that reaching it costs little for each. */
struct burst {
	const struct traffic *traffic;
	size_t first, count; /* at most MAX_BATCH addresses */
	enum call call;
	size_t batch;  /* for CALL_BATCH; it divides @count */
	uint32_t zero; /* for CALL_LATENCY: 0, which the compiler cannot know */
	void *answers; /* room for 64 bits each */
};

struct contender {
	const char *name;
	const struct contender_ops *ops;
	enum fib_engine engine; /* for libfib's tables, as are the next two */
	enum fib_simd simd;
	struct fib_table *table;
	void *state;
	int family;
	char remark[160]; /* how it is set up, or why it cannot be */
};

/* A failure after create() is fatal. The members from @answer on are optional. */
struct contender_ops {
	unsigned int calls; /* a bit for each that it has */
	/* Make an empty table that will be able to take @workload. Return: whether it could. */
	bool (*create)(struct contender *self, const struct workload *workload);
	void (*destroy)(struct contender *self);
	/* Return: 0 or a negative errno, as does @load. */
	int (*change)(struct contender *self, const struct fib_change *change);
	/* Threads: any. Return: the nanoseconds that it took if @times_itself, or else 0. */
	double (*lookup)(const struct contender *self, const struct burst *burst);
	/* Read a next hop or FIB_MISS from answers that are not an array of them. */
	uint32_t (*answer)(const struct contender *self, const void *answers, size_t index);
	/* Add routes in a faster way than one by one. */
	int (*load)(struct contender *self, const struct fib_route *routes, size_t count);
	/* Run rules from now on, on packets from @source: the defaults, and those of @policy. */
	int (*set_policy)(struct contender *self, const struct policy *policy,
			  const struct fib_prefix *source);
	/* The bytes that it holds. */
	double (*bytes)(const struct contender *self);
	/* Switch to one of @variants ways to look up. Return: its name, or NULL if unusable. */
	const char *(*select)(const struct contender *self, unsigned int variant);
	unsigned int variants;
	bool times_itself;
};

extern const struct contender_ops libfib_ops;
extern const struct contender_ops rwlock_ops;  /* libfib, with a lock in place of RCU */
extern const struct contender_ops dry_run_ops; /* the loop of single lookups, with none in it */
extern const struct contender_ops floor_ops;   /* its state is a flat table that has routes */
extern const struct contender_ops dpdk_ops;
extern const struct contender_ops dpdk_lpm_ops; /* IPv4 only, and takes no changes */
extern const struct contender_ops kernel_ops;

/* Whether it is the engine whose tree Linux has for this family. */
static inline bool has_linux_shape(const struct contender *self)
{
	return self->engine == (self->family == AF_INET ? FIB_ENGINE_LPC : FIB_ENGINE_RADIX);
}

/* Set the remark to the reason why @self cannot take part. Return: false. */
CLI_PRINTF(2) bool contender_decline(struct contender *self, const char *format, ...);

/* These die, naming the cause, where the contender fails. */
void contender_create(struct contender *self, const struct workload *workload);
void contender_change(struct contender *self, const struct fib_change *change);

/* Add the routes of @workload in the fastest way, add them one by one, or make its changes. */
typedef void fill_fn(struct contender *self, const struct workload *workload);
fill_fn contender_load, contender_grow, contender_update;

/* Die if @error, the result of some call to libfib, is negative. */
void must(long error, const char *what);

#endif
