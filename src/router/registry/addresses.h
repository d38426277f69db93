/* SPDX-License-Identifier: MIT */
/* The addresses of each link, by age, by address and by IPv4 subnet; and those of each VRF. */
#ifndef FIB_ROUTER_REGISTRY_ADDRESSES_H
#define FIB_ROUTER_REGISTRY_ADDRESSES_H

#include "router/lookup/types.h"

struct link_address {
	struct cds_list_head on_link;
	struct treap_node by_address, by_subnet, in_router;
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

/* Whether an address stays on a link with @link_flags that goes down. */
bool fib__address_outlasts_down(const struct fib_ifaddr *info, uint32_t link_flags);

void fib__addresses_insert(struct fib_router *router, struct link *link,
			   struct link_address *address);
void fib__addresses_remove(struct fib_router *router, struct link *link,
			   struct link_address *address);

/* The link's VRF has changed. */
void fib__addresses_follow_vrf(struct fib_router *router, const struct link *link);

/* VRFs may share a table. IPv4 takes them for one then, and IPv6 does not. */
enum address_domain { DOMAIN_VRF, DOMAIN_TABLE, DOMAIN_ROUTER };

/* One that is @local on a link in the @domain around @vrf, which is NULL for none; or NULL. */
const struct link_address *fib__addresses_find_in(const struct fib_router *router,
						  enum address_domain domain,
						  const struct link *vrf,
						  const struct fib_prefix *local);

/* Whether @local is this host's as seen from @link: a link-local one on it, another in its VRF. */
bool fib__addresses_is_own6(const struct fib_router *router, const struct link *link,
			    const struct fib_prefix *local);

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
