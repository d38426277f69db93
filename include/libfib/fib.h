/* SPDX-License-Identifier: MIT */
/*
 * The routing table: prefixes of one address family, each mapped to a next hop of the caller's.
 *
 * A route's key is (dst, src, metric). The longest destination wins, then the longest source, then
 * the lowest metric. Addresses are in network byte order. Errors are negative errno values, and a
 * call that fails changes nothing.
 *
 * Threads: every call but fib_destroy() is safe from any thread, with no set-up. Writers of one
 * table take turns and never wait for readers. Readers take no lock that a writer holds, and each
 * answer was true at some moment of the call.
 */
#ifndef LIBFIB_FIB_H
#define LIBFIB_FIB_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls skip the PLT where the compiler can: its jump is a tenth of a lookup. */
#if __has_attribute(noplt)
#define FIB_API __attribute__((visibility("default"), noplt))
#else
#define FIB_API __attribute__((visibility("default")))
#endif

/** What a lookup returns when no route matches. No route may use it as its next hop. */
#define FIB_MISS UINT32_MAX

/** The most routes in one table. */
#define FIB_MAX_ROUTES 20000000

struct fib_table;
struct rcu_flavor_struct;

struct fib_prefix {
	union {
		struct in_addr v4;
		struct in6_addr v6;
	} addr;
	uint8_t len, family;
};

/** A source of length 0 fits every source, whatever its family. IPv4 routes have no other. */
struct fib_route {
	struct fib_prefix dst, src;
	uint32_t metric, nexthop;
};

enum fib_engine { FIB_ENGINE_DEFAULT, FIB_ENGINE_FLAT, FIB_ENGINE_LPC, FIB_ENGINE_RADIX };

/** The instructions that the flat engine's lookups use. */
enum fib_simd { FIB_SIMD_AUTO, FIB_SIMD_PORTABLE, FIB_SIMD_AVX2, FIB_SIMD_AVX512 };

/** What happens at a destination that has source-specific routes, none of which matches. */
enum fib_sources {
	/* Its plain routes apply. A lookup without a source sees plain routes only. */
	FIB_SOURCES_RFC9079,
	/* Its plain routes are hidden, except at ::/0. A lookup without a source comes from ::. */
	FIB_SOURCES_LINUX,
};

/**
 * Where a table's memory comes from. @align is a power of two, at least sizeof(void *), and @free
 * gets the @size and @align that @alloc got. Both run only inside the caller's own calls.
 */
struct fib_allocator {
	void *(*alloc)(void *ctx, size_t size, size_t align);
	void (*free)(void *ctx, void *ptr, size_t size, size_t align);
	void *ctx;
	/* May be NULL. What such a block really takes, so that rounding is counted too. */
	size_t (*real_size)(void *ctx, size_t size, size_t align);
};

/** Zero means the default in every field after @family. */
struct fib_opts {
	size_t size; /* sizeof(struct fib_opts), so that fields can be appended */
	int family;  /* AF_INET or AF_INET6 */
	enum fib_engine engine;
	enum fib_simd simd;
	enum fib_sources sources;
	size_t max_routes;		       /* adds past it, or FIB_MAX_ROUTES, give -ENOSPC */
	const struct fib_allocator *allocator; /* copied */
	/* A host that runs liburcu passes its flavour, then registers threads and handles fork. */
	const struct rcu_flavor_struct *rcu_flavor;
	/*
	 * Called once for each route removed, replaced or destroyed, when no reader can still hold
	 * its next hop. It runs inside a writing call on this table, so it must not make another.
	 */
	void (*release)(void *ctx, const struct fib_route *route);
	void *release_ctx;
};

/** The library's version, as "major.minor.patch". Threads: any. */
FIB_API const char *fib_version(void);

/**
 * Make an empty table.
 * Threads: any.
 * Return: 0, -EINVAL, -ENOMEM, -ENOTSUP (this CPU lacks @opts->simd), -E2BIG (@opts sets a field
 * that this version does not know) or -EAGAIN (libfib's thread cannot be started).
 */
FIB_API int fib_create(struct fib_table **out, const struct fib_opts *opts);

/**
 * Free a table and release its routes. NULL is ignored.
 * Threads: no other call may be using @t. With a release hook it waits for readers to let go of
 * their next hops, and so must be outside any read section.
 */
FIB_API void fib_destroy(struct fib_table *t);

/*
 * Changes. Threads: any, inside a read section too. A concurrent lookup gets the old answer or the
 * new. Routes are copied.
 *
 * All give -EINVAL for a prefix of the other family, a length too long, bits set past the length,
 * or a source on an IPv4 route. Those that add give -EINVAL for a next hop of FIB_MISS, -ENOMEM,
 * -ENOSPC at the route limit, and -EAGAIN while a stalled reader holds back too much memory.
 * Removals need no memory.
 */

/** Add a route whose key is not yet in the table, or return -EEXIST. */
FIB_API int fib_add(struct fib_table *t, const struct fib_route *r);

/** Add a route, or change the next hop of the one that has its key. */
FIB_API int fib_replace(struct fib_table *t, const struct fib_route *r);

/** Remove the route that has the key of @r, whatever its next hop, or return -ENOENT. */
FIB_API int fib_remove(struct fib_table *t, const struct fib_route *r);

/**
 * Add all of @n routes or none. Readers may see them appear one by one. On an error @failed, unless
 * NULL, gets the index of the first route at fault, or @n if no one route is (-ENOMEM, -EAGAIN).
 */
FIB_API int fib_add_bulk(struct fib_table *t, const struct fib_route *r, size_t n, size_t *failed);

enum fib_op { FIB_OP_ADD, FIB_OP_REPLACE, FIB_OP_REMOVE };

struct fib_change {
	struct fib_route route;
	enum fib_op op;
	int result; /* out: what fib_add(), fib_replace() or fib_remove() would return */
};

/**
 * Make @n changes in order, in one turn at the table. Each succeeds or fails by itself.
 * Return: how many failed, or -EINVAL for a NULL argument.
 */
FIB_API ssize_t fib_apply(struct fib_table *t, struct fib_change *changes, size_t n);

/** Remove every route. */
FIB_API void fib_flush(struct fib_table *t);

/** Mark every route stale. It stays in use, and fib_replace() makes it fresh again. */
FIB_API void fib_mark_stale(struct fib_table *t);

/** Remove the routes that are still stale. Return: their number. */
FIB_API size_t fib_sweep(struct fib_table *t);

/**
 * Do the frees and releases that are due, without waiting. Every change does this too, so only a
 * quiet table with an allocator or a release hook of the caller's needs it. Return: the bytes that
 * later calls will free.
 */
FIB_API size_t fib_reclaim(struct fib_table *t);

/**
 * Wait for readers, then do every free and release that was outstanding.
 * Threads: any, outside a read section.
 * Return: 0, -EINVAL, or -EDEADLK inside a read section of the default flavour.
 */
FIB_API int fib_barrier(struct fib_table *t);

/*
 * Lookups. Threads: any. Each returns a next hop, or FIB_MISS, as it does for an address of the
 * other family. For speed they do not check their pointers, which may have any alignment.
 */

FIB_API uint32_t fib_lookup4(const struct fib_table *t, struct in_addr dst);
FIB_API uint32_t fib_lookup6(const struct fib_table *t, const struct in6_addr *dst);

/** A NULL @src is a lookup without a source. */
FIB_API uint32_t fib_lookup6_from(const struct fib_table *t, const struct in6_addr *dst,
				  const struct in6_addr *src);

/** Write exactly @n answers to @out, which must not overlap the addresses. */
FIB_API void fib_lookup4_batch(const struct fib_table *t, const struct in_addr *dst, uint32_t *out,
			       size_t n);
FIB_API void fib_lookup6_batch(const struct fib_table *t, const struct in6_addr *dst, uint32_t *out,
			       size_t n);
FIB_API void fib_lookup6_from_batch(const struct fib_table *t, const struct in6_addr *dst,
				    const struct in6_addr *src, uint32_t *out, size_t n);

/**
 * Look address i up in @tables[i], as when the packets of a burst belong to different VRFs. The
 * tables share an RCU flavour. One that is NULL gives a miss.
 */
FIB_API void fib_lookup4_tables(const struct fib_table *const *tables, const struct in_addr *dst,
				uint32_t *out, size_t n);
FIB_API void fib_lookup6_tables(const struct fib_table *const *tables, const struct in6_addr *dst,
				uint32_t *out, size_t n);

/**
 * A read section. Sections nest, and one covers all tables of the same RCU flavour. No next hop
 * that is looked up inside it is released before it ends.
 */
FIB_API void fib_read_lock(const struct fib_table *t);
FIB_API void fib_read_unlock(const struct fib_table *t);

/** Lookups for a caller that is inside a read section. <libfib/reader.h> has faster ones. */
FIB_API uint32_t fib_lookup4_rcu(const struct fib_table *t, struct in_addr dst);
FIB_API uint32_t fib_lookup6_rcu(const struct fib_table *t, const struct in6_addr *dst);

/* Queries. Threads: any. They read the route store, so they are slower than lookups. */

/** The number of routes. */
FIB_API size_t fib_count(const struct fib_table *t);

/** Set @r->nexthop from the route that has the key of @r. Return: 0, -ENOENT or -EINVAL. */
FIB_API int fib_exact(const struct fib_table *t, struct fib_route *r);

/**
 * Copy to @out the best route that covers all of @dst and @src. An address is a prefix of full
 * length. A @src that is NULL or of length 0 is a lookup without a source.
 * Return: 0, -ENOENT or -EINVAL.
 */
FIB_API int fib_match(const struct fib_table *t, const struct fib_prefix *dst,
		      const struct fib_prefix *src, struct fib_route *out);

/**
 * As fib_match(), but offer the matching routes, best first, to @accept until it returns true.
 * @accept runs inside a read section. If the table changes meanwhile, the offers start again from
 * the best route, so @accept should have no effect that it cannot repeat, and must not change @t.
 * With FIB_SOURCES_LINUX, nothing is hidden once a route has been refused.
 */
FIB_API int fib_match_if(const struct fib_table *t, const struct fib_prefix *dst,
			 const struct fib_prefix *src,
			 bool (*accept)(void *ctx, const struct fib_route *route), void *ctx,
			 struct fib_route *out);

enum fib_scope {
	FIB_SCOPE_ALL,
	FIB_SCOPE_INSIDE,   /* destinations that equal the prefix or lie inside it */
	FIB_SCOPE_COVERING, /* destinations that equal the prefix or cover it */
};

/** A position in a listing. Zero it, then set @scope and @prefix to narrow the listing. */
struct fib_cursor {
	enum fib_scope scope;
	struct fib_prefix prefix;
	bool started;	       /* the listing resumes after the key of @last */
	struct fib_route last; /* which need not be in the table */
};

/**
 * Copy the next routes, at most @n, to @out and advance @cursor. The order is ascending by
 * destination address and length, source address and length, and metric. The cursor holds no lock
 * and the table may change at any time: a route that is present throughout is listed exactly once.
 * Return: the number copied, which is less than @n only at the end, or -EINVAL.
 */
FIB_API ssize_t fib_list(const struct fib_table *t, struct fib_cursor *cursor,
			 struct fib_route *out, size_t n);

#ifdef __cplusplus
}
#endif

#endif
