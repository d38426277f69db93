/* SPDX-License-Identifier: MIT */
/* The lookup calls behind one signature. */
#include "table/lookup.h"

const char *const lookup_call_names[LOOKUP_CALLS] = {
	"single", "rcu", "batch", "match", "single from", "batch from", "match from",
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

static uint32_t match(const struct fib_table *t, const struct fib_prefix *dst,
		      const struct fib_prefix *src)
{
	struct fib_route route;
	return fib_match(t, dst, src, &route) == 0 ? route.nexthop : FIB_MISS;
}

static void batch(const struct fib_table *t, const struct fib_prefix *dst,
		  const struct fib_prefix *src, uint32_t *out, size_t n)
{
	struct in_addr dst4[LOOKUP_MAX];
	struct in6_addr dst6[LOOKUP_MAX], src6[LOOKUP_MAX];
	for (size_t i = 0; i < n; i++) {
		dst4[i] = dst[i].addr.v4;
		dst6[i] = dst[i].addr.v6;
		src6[i] = src ? src[i].addr.v6 : in6addr_any;
	}
	if (dst->family == AF_INET)
		fib_lookup4_batch(t, dst4, out, n);
	else if (src)
		fib_lookup6_from_batch(t, dst6, src6, out, n);
	else
		fib_lookup6_batch(t, dst6, out, n);
}

void lookup_by(enum lookup_call call, const struct fib_table *t, const struct fib_prefix *dst,
	       const struct fib_prefix *src, uint32_t *out, size_t n)
{
	if (n && (call == CALL_BATCH || call == CALL_FROM_BATCH)) {
		batch(t, dst, call == CALL_BATCH ? NULL : src, out, n);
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
