/* SPDX-License-Identifier: MIT */
/* The handle of a tree, which is the same for every engine and family. */
#ifndef FIB_STORE_TREE_ROOT_H
#define FIB_STORE_TREE_ROOT_H

#include <stdbool.h>

struct tree {
	void *root; /* NULL when empty */
	struct heap *heap;
	bool is_private;     /* no reader can reach it, so what it unlinks is freed at once */
	bool bounds_resizes; /* an LPC-trie that need not have Linux's shape skips the costly ones
			      */
};

#endif
