/* SPDX-License-Identifier: MIT */
/* The LPC-trie as a tree; store/tree.h has the contracts, and lpc/node.h the picture. */
#ifndef FIB_STORE_LPC_LPC_H
#define FIB_STORE_LPC_LPC_H

#include "store/tree.h"

#define lpc_ops FAMILY(lpc_ops)
extern const struct tree_ops lpc_ops;

/*
 * Replace the trie's nodes with new ones over @chains, which are in order of their distinct keys
 * and include all that it holds. The nodes are as full as Linux's, but the shape is that of no
 * order of inserts. Return: 0, or -ENOMEM with the trie as it was.
 */
#define lpc_build FAMILY(lpc_build)
int lpc_build(struct tree *tree, struct record *const *chains, size_t count);

#define lpc_longest FAMILY(lpc_longest)
struct record *lpc_longest(const struct tree *tree, struct key key, unsigned int max_len);

#define lpc_longest_batch FAMILY(lpc_longest_batch)
void lpc_longest_batch(const struct tree *tree, const void *addresses, struct record **runs,
		       size_t n);

#define lpc_walk FAMILY(lpc_walk)
bool lpc_walk(const struct tree *tree, const struct key_range *range, run_fn *visit, void *ctx);

#define lpc_visit FAMILY(lpc_visit)
int lpc_visit(const struct tree *tree, tree_vertex_fn *visit, void *ctx);

#define lpc_trace FAMILY(lpc_trace)
int lpc_trace(const struct tree *tree, struct key key, unsigned int max_len, tree_vertex_fn *visit,
	      void *ctx);

#define lpc_verify FAMILY(lpc_verify)
const char *lpc_verify(const struct tree *tree);

#endif
