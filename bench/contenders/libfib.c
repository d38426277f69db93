/* SPDX-License-Identifier: MIT */
/* libfib's tables as contenders, called through the shared library as a router would call them. */
#include "contenders/contender.h"
#include "contenders/reader.h"

#include <errno.h>
#include <libfib/inspect.h>
#include <libfib/text.h>
#include <pthread.h>
#include <stdio.h>

typedef uint32_t lookup4_fn(const struct fib_table *t, struct in_addr dst);
typedef uint32_t lookup6_fn(const struct fib_table *t, const struct in6_addr *dst);

static bool create(struct contender *self, const struct workload *workload)
{
	struct fib_opts opts = {
		.size = sizeof(opts),
		.family = workload->family,
		.engine = self->engine,
		.simd = self->simd,
	};
	struct fib_stats stats = {.size = sizeof(stats)};
	int error = fib_create(&self->table, &opts);

	if (error == -ENOTSUP)
		cli_die("this processor lacks %s", fib_simd_name(self->simd));
	must(error, "cannot make a table");
	must(fib_read_stats(self->table, &stats), "fib_read_stats");
	if (stats.engine == FIB_ENGINE_FLAT)
		snprintf(self->remark, sizeof(self->remark), "%s batches",
			 fib_simd_name(stats.simd));
	return true;
}

static void destroy(struct contender *self)
{
	fib_destroy(self->table);
	self->table = NULL;
}

static int change(struct contender *self, const struct fib_change *change)
{
	if (change->op == FIB_OP_ADD)
		return fib_add(self->table, &change->route);
	if (change->op == FIB_OP_REPLACE)
		return fib_replace(self->table, &change->route);
	return fib_remove(self->table, &change->route);
}

static int load(struct contender *self, const struct fib_route *routes, size_t count)
{
	return fib_add_bulk(self->table, routes, count, NULL);
}

static double bytes(const struct contender *self)
{
	struct fib_memory memory;

	must(fib_barrier(self->table), "fib_barrier");
	must(fib_read_memory(self->table, &memory), "fib_read_memory");
	return (double)memory.total;
}

/* Inlined, so that each caller gets direct calls, and pays for @zero only if it is no constant. */
__attribute__((always_inline)) static inline void singly(const struct fib_table *table,
							 const struct burst *burst,
							 lookup4_fn *lookup4, lookup6_fn *lookup6,
							 uint32_t zero)
{
	uint32_t *out = burst->answers, *end = out + burst->count, answer = 0;

	if (burst->traffic->family == AF_INET) {
		for (const struct in_addr *dst = burst->traffic->v4 + burst->first; out < end;
		     dst++)
			*out++ = answer = lookup4(table, dst[answer & zero]);
	} else {
		for (const struct in6_addr *dst = burst->traffic->v6 + burst->first; out < end;
		     dst++)
			*out++ = answer = lookup6(table, &dst[answer & zero]);
	}
}

static void in_batches(const struct fib_table *table, const struct burst *burst)
{
	size_t count = burst->count, batch = burst->batch;
	uint32_t *out = burst->answers;

	if (burst->traffic->family == AF_INET) {
		const struct in_addr *dst = burst->traffic->v4 + burst->first;

		for (size_t i = 0; i < count; i += batch)
			fib_lookup4_batch(table, dst + i, out + i, batch);
	} else {
		const struct in6_addr *dst = burst->traffic->v6 + burst->first;

		for (size_t i = 0; i < count; i += batch)
			fib_lookup6_batch(table, dst + i, out + i, batch);
	}
}

static double lookup(const struct contender *self, const struct burst *burst)
{
	const struct fib_table *table = self->table;

	if (burst->call == CALL_BATCH) {
		in_batches(table, burst);
	} else if (burst->call == CALL_READER) {
		reader_look_up(table, burst);
	} else if (burst->call == CALL_LOCKING) {
		singly(table, burst, fib_lookup4, fib_lookup6, 0);
	} else {
		fib_read_lock(table);
		if (burst->call == CALL_SINGLE)
			singly(table, burst, fib_lookup4_rcu, fib_lookup6_rcu, 0);
		else
			singly(table, burst, fib_lookup4_rcu, fib_lookup6_rcu, burst->zero);
		fib_read_unlock(table);
	}
	return 0;
}

const struct contender_ops libfib_ops = {
	.calls = EVERY_CALL,
	.create = create,
	.destroy = destroy,
	.change = change,
	.lookup = lookup,
	.load = load,
	.bytes = bytes,
};

/* Every reader writes to this one cache line, twice a lookup, which is what is to be shown. */
static _Alignas(128) pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

static uint32_t rwlock_lookup4(const struct fib_table *table, struct in_addr dst)
{
	pthread_rwlock_rdlock(&table_lock);
	uint32_t answer = fib_lookup4_rcu(table, dst);
	pthread_rwlock_unlock(&table_lock);
	return answer;
}

static uint32_t rwlock_lookup6(const struct fib_table *table, const struct in6_addr *dst)
{
	pthread_rwlock_rdlock(&table_lock);
	uint32_t answer = fib_lookup6_rcu(table, dst);
	pthread_rwlock_unlock(&table_lock);
	return answer;
}

static double rwlock_lookup(const struct contender *self, const struct burst *burst)
{
	fib_read_lock(self->table);
	singly(self->table, burst, rwlock_lookup4, rwlock_lookup6, 0);
	fib_read_unlock(self->table);
	return 0;
}

const struct contender_ops rwlock_ops = {
	.calls = 1U << CALL_SINGLE,
	.create = create,
	.destroy = destroy,
	.lookup = rwlock_lookup,
	.load = load,
};

/* The empty asm makes the loop fetch the address, and keeps it from being vectorised. */
static inline uint32_t dry_lookup4(const struct fib_table *table, struct in_addr dst)
{
	__asm__ volatile("" : "+r"(dst.s_addr) : "r"(table));
	return dst.s_addr;
}

static inline uint32_t dry_lookup6(const struct fib_table *table, const struct in6_addr *dst)
{
	return dry_lookup4(table, (struct in_addr){dst->s6_addr32[0]});
}

static double dry_lookup(const struct contender *self, const struct burst *burst)
{
	singly(self->table, burst, dry_lookup4, dry_lookup6, 0);
	return 0;
}

const struct contender_ops dry_run_ops = {.calls = 1U << CALL_SINGLE, .lookup = dry_lookup};
