/* SPDX-License-Identifier: MIT */
/* The addresses of one link, by age, by address and, for IPv4, by subnet. */
#ifndef FIB_ROUTER_REGISTRY_ADDRESSES_H
#define FIB_ROUTER_REGISTRY_ADDRESSES_H

#include "router/lookup/types.h"

struct link_address {
	struct cds_list_head on_link;
	struct treap_node by_address, by_subnet;
	struct fib_ifaddr info;
	struct brought_routes *routes; /* NULL if a feed reported it, and reports its routes too */
	bool stale;
};

/* A key that orders by all of @address, then by @low. */
static inline struct treap_key address_key(const struct fib_prefix *address, uint64_t low)
{
	const struct fib_prefix whole = address_of(address);
	uint64_t halves[2];
	memcpy(halves, &whole.addr, sizeof(halves));
	return (struct treap_key){be64toh(halves[0]), be64toh(halves[1]), low};
}

struct fib_prefix fib__subnet_of(const struct fib_ifaddr *info);

void fib__addresses_insert(struct link *link, struct link_address *address);
void fib__addresses_remove(struct link *link, struct link_address *address);

/* The address that has the identity of @info, or NULL. */
struct link_address *fib__addresses_find(const struct link *link, const struct fib_ifaddr *info);

/* One that is @local, whatever its length and peer, or NULL. */
struct link_address *fib__addresses_find_local(const struct link *link,
					       const struct fib_prefix *local);

/* The oldest in the IPv4 @subnet that is younger than @after, which may be NULL. */
struct link_address *fib__addresses_in_subnet(const struct link *link,
					      const struct fib_prefix *subnet,
					      const struct link_address *after);

bool fib__addresses_have_fresh_ipv4(const struct link *link);

/* The IPv4 address that Linux sends from towards @gateway (which may be absent), or 0. */
in_addr_t fib__addresses_source_for(const struct link *link, const struct fib_prefix *gateway);

#endif
