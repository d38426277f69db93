/* SPDX-License-Identifier: MIT */
/* The lookup calls behind one signature. */
#include "table/lookup.h"

#include <libfib/reader.h>

const char *const lookup_call_names[LOOKUP_CALLS] = {
	"single", "rcu",	 "reader",     "batch",	     "tables",
	"match",  "single from", "batch from", "match from",
};

uint32_t lookup(const struct fib_table *t, const struct fib_prefix *dst)
{
	return dst->family == AF_INET ? fib_lookup4(t, dst->addr.v4)
				      : fib_lookup6(t, &dst->addr.v6);
}

static uint32_t lookup_rcu(const struct fib_table *t, const struct fib_prefix *dst)
{
	fib_read_lock(t);
	uint32_t nexthop = dst->family == AF_INET ? fib_lookup4_rcu(t, dst->addr.v4)
						  : fib_lookup6_rcu(t, &dst->addr.v6);
	fib_read_unlock(t);
	return nexthop;
}

/* One reader serves all, so a racing writer finds it stale. */
static void by_reader(const struct fib_table *t, const struct fib_prefix *dst, uint32_t *out,
		      size_t n)
{
	struct fib_reader reader = fib_reader_begin(t);
	for (size_t i = 0; i < n; i++)
		out[i] = dst->family == AF_INET ? fib_reader_lookup4(&reader, dst[i].addr.v4)
						: fib_reader_lookup6(&reader, &dst[i].addr.v6);
	fib_reader_end(&reader);
}

static uint32_t match(const struct fib_table *t, const struct fib_prefix *dst,
		      const struct fib_prefix *src)
{
	struct fib_route route;
	return fib_match(t, dst, src, &route) == 0 ? route.nexthop : FIB_MISS;
}

static void batch(enum lookup_call call, const struct fib_table *t, const struct fib_prefix *dst,
		  const struct fib_prefix *src, uint32_t *out, size_t n)
{
	struct in_addr dst4[LOOKUP_MAX];
	struct in6_addr dst6[LOOKUP_MAX], src6[LOOKUP_MAX];
	const struct fib_table *tables[LOOKUP_MAX];
	for (size_t i = 0; i < n; i++) {
		tables[i] = t;
		dst4[i] = dst[i].addr.v4;
		dst6[i] = dst[i].addr.v6;
		src6[i] = call == CALL_FROM_BATCH ? src[i].addr.v6 : in6addr_any;
	}
	if (call == CALL_TABLES && dst->family == AF_INET)
		fib_lookup4_tables(tables, dst4, out, n);
	else if (call == CALL_TABLES)
		fib_lookup6_tables(tables, dst6, out, n);
	else if (dst->family == AF_INET)
		fib_lookup4_batch(t, dst4, out, n);
	else if (call == CALL_FROM_BATCH)
		fib_lookup6_from_batch(t, dst6, src6, out, n);
	else
		fib_lookup6_batch(t, dst6, out, n);
}

void lookup_by(enum lookup_call call, const struct fib_table *t, const struct fib_prefix *dst,
	       const struct fib_prefix *src, uint32_t *out, size_t n)
{
	if (n && is_batch_call(call)) {
		batch(call, t, dst, src, out, n);
		return;
	}
	if (call == CALL_READER) {
		by_reader(t, dst, out, n);
		return;
	}
	for (size_t i = 0; i < n; i++) {
		if (call == CALL_SINGLE)
			out[i] = lookup(t, &dst[i]);
		else if (call == CALL_RCU)
			out[i] = lookup_rcu(t, &dst[i]);
		else if (call == CALL_FROM)
			out[i] = fib_lookup6_from(t, &dst[i].addr.v6, &src[i].addr.v6);
		else
			out[i] = match(t, &dst[i], call == CALL_MATCH ? NULL : &src[i]);
	}
}
