/* SPDX-License-Identifier: MIT */
/*
 * Looking inside a table: its shape, its memory, and the path that a lookup takes.
 *
 * Threads: any. These calls hold up the table's writers, though never its readers, so their
 * callbacks must not change or inspect the table.
 */
#ifndef LIBFIB_INSPECT_H
#define LIBFIB_INSPECT_H

#include <libfib/fib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FIB_MAX_DEPTH  128
#define FIB_MAX_STRIDE 32

/** A tree's figures, defined as in Linux's /proc/net/fib_triestat. */
struct fib_shape {
	uint64_t leaves;    /* lpc: distinct keys; radix: destinations; index: slots with a value */
	uint64_t depth_sum; /* over the leaves; a leaf's depth is the number of nodes above it */
	uint64_t max_depth;
	uint64_t leaves_at_depth[FIB_MAX_DEPTH + 1];
	uint64_t nodes; /* lpc, index: internal nodes; radix: all nodes, the root included */
	uint64_t nodes_of_bits[FIB_MAX_STRIDE + 1]; /* by log2 of their slot count */
	uint64_t pointers, null_pointers;
};

/** Bytes taken from the allocator. The kinds add up to @total. */
struct fib_memory {
	uint64_t table;	  /* the table object, and working space */
	uint64_t routes;  /* route records */
	uint64_t nodes;	  /* the route store's nodes, source subtrees included */
	uint64_t index;	  /* the flat engine's lookup array */
	uint64_t retired; /* awaiting a grace period */
	uint64_t spare;	  /* free space and headers in the pools, and the allocator's rounding */
	uint64_t total;
};

struct fib_stats {
	size_t size; /* in: sizeof(struct fib_stats), so that fields can be appended */
	int family;
	enum fib_engine engine; /* never FIB_ENGINE_DEFAULT */
	enum fib_simd simd;	/* the path in use; never FIB_SIMD_AUTO */
	uint32_t value_bits;	/* flat: the width of the index's last-level slots */
	uint64_t
		index_levels; /* flat: a lookup's steps before any keyed node; 0 without an index */
	uint64_t index_escapes; /* flat: slots where a source sends a lookup to the route store */
	uint64_t routes;
	uint64_t source_routes; /* those of @routes that have a source */
	uint64_t source_nodes;	/* nodes of the source subtrees, their roots included */
	struct fib_shape store; /* the tree of destinations; for flat, an LPC-trie */
	struct fib_shape index; /* flat only */
	struct fib_memory memory;
};

/** Walk the whole table and fill @stats. Return: 0 or -EINVAL. */
FIB_API int fib_read_stats(const struct fib_table *t, struct fib_stats *stats);

/** The memory figures alone, in constant time. Return: 0 or -EINVAL. */
FIB_API int fib_read_memory(const struct fib_table *t, struct fib_memory *memory);

enum fib_vertex_kind {
	FIB_VERTEX_LPC_NODE,
	FIB_VERTEX_LPC_LEAF,   /* the routes of one key, of any length; @prefix is the longest */
	FIB_VERTEX_RADIX_NODE, /* without routes and sources, a glue node or a root */
	FIB_VERTEX_INDEX_NODE,
};

/** One node or leaf of a tree. */
struct fib_vertex {
	enum fib_vertex_kind kind;
	uint64_t id, parent;		/* distinct within one call; a tree's top has parent 0 */
	uint32_t slot;			/* of the parent, that leads here */
	uint32_t depth;			/* nodes above it in its own tree */
	uint32_t bits;			/* it has 2^bits slots, indexed by the bits after @prefix */
	uint32_t children;		/* occupied slots */
	bool in_sources;		/* part of a source subtree, whose root has depth 0 */
	struct fib_prefix prefix;	/* what all keys below it share */
	const struct fib_route *routes; /* held here, best first; valid during the callback */
	size_t route_count;
};

/** A nonzero result ends the visit and becomes its result. */
typedef int fib_vertex_fn(void *ctx, const struct fib_vertex *vertex);

/**
 * Visit the route store, parents first, slots in order, each source subtree straight after the
 * vertex that holds its destination. Return: 0, -EINVAL, -ENOMEM or what @visit returned.
 */
FIB_API int fib_visit(const struct fib_table *t, fib_vertex_fn *visit, void *ctx);

/**
 * Visit the vertices that a lookup of the address @dst passes, in order. For flat they are those of
 * the index, then those of the store if the index leaves the answer to it. A vertex whose parent is
 * not the one before it was reached by backtracking. @src may be NULL. Returns as fib_visit().
 */
FIB_API int fib_trace(const struct fib_table *t, const struct fib_prefix *dst,
		      const struct fib_prefix *src, fib_vertex_fn *visit, void *ctx);

/** Audit the table's invariants. Return: NULL, or a static text that names the broken one. */
FIB_API const char *fib_verify(const struct fib_table *t);

#ifdef __cplusplus
}
#endif

#endif
