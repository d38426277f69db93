/* SPDX-License-Identifier: MIT */
/* Addresses are added oldest first, since their age steers the choice of a source. */
#include "fibctl/snapshot/addresses.h"

#include <linux/if_addr.h>
#include <stdlib.h>

#include "fibctl/batch/address.h"
#include "fibctl/batch/names.h"

static int has_same(void *wanted, const struct fib_ifaddr *address)
{
	return same_prefix(&address->local, &((const struct fib_ifaddr *)wanted)->local);
}

static bool has_address(const struct fib_router *router, struct fib_ifaddr address)
{
	return fib_router_each_address(router, address.ifindex, has_same, &address) > 0;
}

static void say_address(struct writer *w, const char *verb, const struct fib_ifaddr *address)
{
	say(w, "address %s ", verb);
	print_address_words(w->model, address);
	say(w, "dev %s", device_word(w->model, address->ifindex).text);
}

static void write_address(struct writer *w, const struct fib_ifaddr *address, bool is_final)
{
	const bool is_ipv6 = address->local.family == AF_INET6;
	struct fib_link link = {.ifindex = address->ifindex};

	fib_router_get_link(w->kernel, &link);
	if (is_final != (is_ipv6 && !(link.flags & FIB_LINK_UP)))
		return;
	/* The loopback brings two along. */
	say_address(w, address->ifindex == FIB_LOOPBACK ? "replace" : "add", address);
	say(w, "%s%s%s%s", address->flags & FIB_IFADDR_NO_PREFIX_ROUTE ? " noprefixroute" : "",
	    address->flags & FIB_IFADDR_DEPRECATED ? " preferred_lft 0" : "",
	    address->flags & FIB_IFADDR_TENTATIVE ? " tentative" : "",
	    is_ipv6 && (address->user & IFA_F_TEMPORARY) ? " temporary" : "");
	require(w);
}

static void remove_surplus(struct writer *w)
{
	struct address_list own = {0};

	check_listing(list_addresses(w->model->router, FIB_LOOPBACK, &own));
	for (size_t i = 0; i < own.count; i++) {
		if (has_address(w->kernel, own.at[i].address))
			continue;
		say_address(w, "del", &own.at[i].address);
		require(w);
	}
	free(own.at);
}

void write_addresses(struct writer *w, bool is_final)
{
	struct address_list all = {0};

	if (!is_final)
		remove_surplus(w);
	check_listing(list_addresses(w->kernel, 0, &all));
	for (size_t start = 0, end = 0; start < all.count; start = end) {
		while (end < all.count &&
		       all.at[end].address.ifindex == all.at[start].address.ifindex)
			end++;
		for (size_t i = start; i < end; i++)
			if (all.at[i].address.local.family == AF_INET)
				write_address(w, &all.at[i].address, is_final);
		/* A mirror has them in the order of the kernel's dump, which is newest first. */
		for (size_t i = end; i-- > start;)
			if (all.at[i].address.local.family == AF_INET6)
				write_address(w, &all.at[i].address, is_final);
	}
	free(all.at);
}
