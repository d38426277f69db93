/* SPDX-License-Identifier: MIT */
/* Treaps over the lists of addresses. */
#include "router/registry/addresses.h"

struct fib_prefix fib__subnet_of(const struct fib_ifaddr *info)
{
	const bool by_peer = info->peer.family == AF_INET;
	return prefix_around(by_peer ? &info->peer : &info->local, info->local.len);
}

static uint64_t subnet_word(const struct fib_prefix *subnet)
{
	return subnet->family == AF_INET
		       ? (uint64_t)ntohl(subnet->addr.v4.s_addr) << 8 | subnet->len
		       : subnet->len;
}

static struct treap_key identity_of(const struct fib_ifaddr *info)
{
	const struct fib_prefix subnet = fib__subnet_of(info);
	return address_key(&info->local, subnet_word(&subnet));
}

bool fib__address_outlasts_down(const struct fib_ifaddr *info, uint32_t link_flags)
{
	const struct in6_addr *local = &info->local.addr.v6;
	return info->local.family == AF_INET ||
	       ((link_flags & FIB_LINK_KEEP_ADDRESSES6) && !(link_flags & FIB_LINK_NO_IPV6) &&
		!IN6_IS_ADDR_LINKLOCAL(local) && !IN6_IS_ADDR_LOOPBACK(local));
}

static uint64_t vrf_word(const struct link *vrf)
{
	return vrf ? (uint64_t)vrf_table_or(vrf, 0) << 32 | vrf->node.key : 0;
}

static struct treap *treap_of(struct fib_router *router, const struct link_address *address)
{
	return &router->addresses[address->info.local.family == AF_INET6];
}

static void enter_vrf(struct fib_router *router, const struct link *link,
		      struct link_address *address)
{
	fib__treap_insert(treap_of(router, address), &address->in_router,
			  address_key(&address->info.local, vrf_word(link->vrf)));
}

void fib__addresses_follow_vrf(struct fib_router *router, const struct link *link)
{
	struct link_address *address;
	cds_list_for_each_entry (address, &link->addresses, on_link) {
		fib__treap_remove(treap_of(router, address), &address->in_router);
		enter_vrf(router, link, address);
	}
}

const struct link_address *fib__addresses_find_in(const struct fib_router *router,
						  enum address_domain domain,
						  const struct link *vrf,
						  const struct fib_prefix *local)
{
	static const uint64_t open_bits[] = {
		[DOMAIN_VRF] = 0, [DOMAIN_TABLE] = UINT32_MAX, [DOMAIN_ROUTER] = UINT64_MAX};
	const struct treap_node *node =
		fib__treap_within(&router->addresses[local->family == AF_INET6],
				  address_key(local, vrf_word(vrf) & ~open_bits[domain]),
				  address_key(local, vrf_word(vrf) | open_bits[domain]));
	return node ? CONTAINER_OF(node, const struct link_address, in_router) : NULL;
}

bool fib__addresses_is_own6(const struct fib_router *router, const struct link *link,
			    const struct fib_prefix *local)
{
	return address_is_scoped(&local->addr.v6)
		       ? fib__addresses_find_local(link, local)
		       : fib__addresses_find_in(router, DOMAIN_VRF, link->vrf, local);
}

void fib__addresses_insert(struct fib_router *router, struct link *link,
			   struct link_address *address)
{
	const bool v6 = address->info.local.family == AF_INET6;
	const struct treap_key key = identity_of(&address->info);
	cds_list_add_tail(&address->on_link, &link->addresses);
	fib__treap_insert(&link->by_address[v6], &address->by_address, key);
	if (!v6)
		fib__treap_insert(
			&link->by_subnet, &address->by_subnet,
			(struct treap_key){.high = key.low, .low = ++router->last_address_serial});
	enter_vrf(router, link, address);
	PUBLISH(link->has_ipv4, link->by_subnet.root != NULL);
	link->address_count++;
	router->address_count++;
}

void fib__addresses_remove(struct fib_router *router, struct link *link,
			   struct link_address *address)
{
	const bool v6 = address->info.local.family == AF_INET6;
	cds_list_del(&address->on_link);
	fib__treap_remove(&link->by_address[v6], &address->by_address);
	if (!v6)
		fib__treap_remove(&link->by_subnet, &address->by_subnet);
	fib__treap_remove(treap_of(router, address), &address->in_router);
	PUBLISH(link->has_ipv4, link->by_subnet.root != NULL);
	link->address_count--;
	router->address_count--;
}

static struct link_address *find_within(const struct link *link, int family, struct treap_key first,
					struct treap_key last)
{
	struct treap_node *node =
		fib__treap_within(&link->by_address[family == AF_INET6], first, last);
	return node ? CONTAINER_OF(node, struct link_address, by_address) : NULL;
}

struct link_address *fib__addresses_find(const struct link *link, const struct fib_ifaddr *info)
{
	const struct treap_key key = identity_of(info);
	return find_within(link, info->local.family, key, key);
}

struct link_address *fib__addresses_find_local(const struct link *link,
					       const struct fib_prefix *local)
{
	return find_within(link, local->family, address_key(local, 0),
			   address_key(local, UINT64_MAX));
}

struct link_address *fib__addresses_in_subnet(const struct link *link,
					      const struct fib_prefix *subnet,
					      const struct link_address *after)
{
	const struct treap_key first = {.high = subnet_word(subnet),
					.low = after ? after->by_subnet.key.low + 1 : 0};
	struct treap_node *node = fib__treap_from(&link->by_subnet, first);
	return node && node->key.high == first.high
		       ? CONTAINER_OF(node, struct link_address, by_subnet)
		       : NULL;
}

bool fib__addresses_have_fresh_ipv4(const struct link *link)
{
	const struct treap_node *node = fib__treap_from(&link->by_subnet, (struct treap_key){0});
	while (node && CONTAINER_OF(node, const struct link_address, by_subnet)->stale)
		node = fib__treap_next(&link->by_subnet, node);
	return node;
}

static bool can_be_source(const struct fib_ifaddr *info)
{
	return info->local.family == AF_INET && info->scope == FIB_RT_UNIVERSE &&
	       !(info->flags & FIB_IFADDR_SECONDARY);
}

/* The oldest whose subnet has the gateway, or else the oldest of all. */
in_addr_t fib__addresses_source_for(const struct link *link, const struct fib_prefix *gateway)
{
	const struct link_address *best = NULL, *address;
	if (!link->by_subnet.root)
		return 0;
	for (uint8_t len = 0; gateway->family == AF_INET && len <= 32; len++) {
		const struct fib_prefix subnet = prefix_around(gateway, len);
		address = fib__addresses_in_subnet(link, &subnet, NULL);
		if (address && can_be_source(&address->info) &&
		    (!best || address->by_subnet.key.low < best->by_subnet.key.low))
			best = address;
	}
	if (best)
		return best->info.local.addr.v4.s_addr;
	cds_list_for_each_entry (address, &link->addresses, on_link)
		if (can_be_source(&address->info))
			return address->info.local.addr.v4.s_addr;
	return 0;
}
