/* SPDX-License-Identifier: MIT */
/* What others need of `ip address`. */
#ifndef TOOLS_BATCH_ADDRESS_H
#define TOOLS_BATCH_ADDRESS_H

#include "fibctl/batch/script.h"

/* What a router does not keep of an address. Its user word is the note's place, plus one. */
struct address_note {
	char label[FIB_NAME_SIZE];
	uint32_t valid, preferred; /* seconds */
	bool is_temporary;
};

const struct address_note *note_of(const struct script *s, const struct fib_ifaddr *address);

/* The address, its peer, metric, broadcast address and scope, as both `show` and `add` have them.
 */
void print_address_words(const struct script *s, const struct fib_ifaddr *address);

/* It starts zeroed, and the caller frees @at. */
struct address_list {
	struct listed_address {
		struct fib_ifaddr address;
		size_t position;
	} * at;
	size_t count;
};

/* Return: as fib_router_each_address(). */
int list_addresses(const struct fib_router *router, uint32_t ifindex, struct address_list *list);

#endif
