/* SPDX-License-Identifier: MIT */
/*
 * The local-address table: is this address mine, and on which interfaces? It holds both families,
 * and grows and shrinks under its readers. Every router has one, and it can be used alone.
 *
 * Threads: as for <libfib/fib.h>. Lookups take no lock, and writers never wait for them.
 */
#ifndef LIBFIB_LOCAL_H
#define LIBFIB_LOCAL_H

#include <libfib/fib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FIB_MAX_IFINDEX INT32_MAX  /* interfaces are numbered from 1 */
#define FIB_MAX_LOCALS	(1U << 20) /* pairs of address and interface, in each family */

struct fib_locals;

/** Zero means the default in every field after @size. */
struct fib_locals_opts {
	size_t size; /* sizeof(struct fib_locals_opts), so that fields can be appended */
	const struct fib_allocator *allocator;
	const struct rcu_flavor_struct *rcu_flavor;
};

/** Make an empty table. @opts may be NULL. Return: 0, -EINVAL, -ENOMEM, -E2BIG or -EAGAIN. */
FIB_API int fib_locals_create(struct fib_locals **out, const struct fib_locals_opts *opts);

/** Free a table. NULL is ignored. Threads: no other call may be using @locals. */
FIB_API void fib_locals_destroy(struct fib_locals *locals);

/**
 * Put @address, whose length is ignored, on an interface.
 * Return: 0, -EEXIST, -EINVAL, -ENOMEM, -ENOSPC, or -EAGAIN while a stalled reader holds back too
 * much memory.
 */
FIB_API int fib_locals_add(struct fib_locals *locals, const struct fib_prefix *address,
			   uint32_t ifindex);

/** Take @address off an interface. It needs no memory. Return: 0, -ENOENT or -EINVAL. */
FIB_API int fib_locals_remove(struct fib_locals *locals, const struct fib_prefix *address,
			      uint32_t ifindex);

/** Return one interface that has the address, or 0. */
FIB_API uint32_t fib_locals_lookup4(const struct fib_locals *locals, struct in_addr address);
FIB_API uint32_t fib_locals_lookup6(const struct fib_locals *locals,
				    const struct in6_addr *address);

/** Copy at most @n of the interfaces that have @address to @out. Return: how many have it. */
FIB_API size_t fib_locals_interfaces(const struct fib_locals *locals,
				     const struct fib_prefix *address, uint32_t *out, size_t n);

/** The bytes taken from the allocator, those that await a grace period included. */
FIB_API size_t fib_locals_memory(const struct fib_locals *locals);

#ifdef __cplusplus
}
#endif

#endif
