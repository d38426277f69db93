/* SPDX-License-Identifier: MIT */
/* Two treaps over the list of addresses. */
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

void fib__addresses_insert(struct link *link, struct link_address *address)
{
	const bool v6 = address->info.local.family == AF_INET6;
	const struct treap_key key = identity_of(&address->info);
	cds_list_add_tail(&address->on_link, &link->addresses);
	fib__treap_insert(&link->by_address[v6], &address->by_address, key);
	if (!v6)
		fib__treap_insert(
			&link->by_subnet, &address->by_subnet,
			(struct treap_key){.high = key.low, .low = ++link->last_address_serial});
	link->address_count++;
}

void fib__addresses_remove(struct link *link, struct link_address *address)
{
	const bool v6 = address->info.local.family == AF_INET6;
	cds_list_del(&address->on_link);
	fib__treap_remove(&link->by_address[v6], &address->by_address);
	if (!v6)
		fib__treap_remove(&link->by_subnet, &address->by_subnet);
	link->address_count--;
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
