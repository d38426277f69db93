/* SPDX-License-Identifier: MIT */
/* `ip address`: add, change, replace, del, flush and show. */
#include "fibctl/batch/address.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/inert.h"
#include "fibctl/batch/link_show.h"

#define FOREVER UINT32_MAX

static const struct address_note plain_note = {.valid = FOREVER, .preferred = FOREVER};

static const struct named lifetime_names[] = {{"forever", FOREVER}, {0}};

struct request {
	struct fib_ifaddr address;
	struct address_note note;
	bool has_note, has_length, has_scope, derives_broadcast;
	int error;
};

const struct address_note *note_of(const struct script *s, const struct fib_ifaddr *address)
{
	return address->user && address->user <= s->note_count ? &s->notes[address->user - 1]
							       : &plain_note;
}

static bool read_note(struct script *s, struct address_note *note)
{
	if (accept_word(s, "label"))
		snprintf(note->label, sizeof(note->label), "%s", take_word(s));
	else if (accept_word(s, "valid_lft"))
		note->valid = take_named(s, lifetime_names, FOREVER);
	else if (accept_word(s, "preferred_lft"))
		note->preferred = take_named(s, lifetime_names, FOREVER);
	else if (accept_word(s, "temporary"))
		note->is_temporary = true;
	else
		return false;
	return true;
}

static void read_word(struct script *s, struct request *request)
{
	struct fib_ifaddr *address = &request->address;

	if (accept_word(s, "dev")) {
		address->ifindex = take_device(s, &request->error);
	} else if (accept_word(s, "peer remote")) {
		address->peer = take_prefix(s);
	} else if (accept_word(s, "brd broadcast")) {
		request->derives_broadcast = accept_word(s, "+");
		if (!request->derives_broadcast)
			address->broadcast = take_address(s).addr.v4;
		if (s->family == AF_INET6)
			complain(s, "IPv6 has no broadcast address");
	} else if (accept_word(s, "scope")) {
		address->scope = (uint8_t)take_named(s, scope_names, UINT8_MAX);
		request->has_scope = true;
	} else if (accept_word(s, "metric priority preference")) {
		address->metric = take_number(s, 0, UINT32_MAX);
	} else if (accept_word(s, "noprefixroute")) {
		address->flags |= FIB_IFADDR_NO_PREFIX_ROUTE;
	} else if (accept_word(s, "tentative")) {
		address->flags |= FIB_IFADDR_TENTATIVE;
	} else if (read_note(s, &request->note)) {
		request->has_note = true;
	} else if (!address->local.family && (accept_word(s, "local") || at_prefix(s))) {
		request->has_length = strchr(peek_word(s), '/');
		address->local = take_prefix(s);
	} else if (!accept_inert(s, INERT_ADDRESS)) {
		refuse_word(s, "address");
	}
}

static uint8_t scope_of(const struct fib_prefix *local)
{
	if (local->family == AF_INET)
		return ntohl(local->addr.v4.s_addr) >> 24 == IN_LOOPBACKNET ? FIB_RT_HOST : 0;
	if (IN6_IS_ADDR_LOOPBACK(&local->addr.v6))
		return FIB_RT_HOST;
	if (IN6_IS_ADDR_SITELOCAL(&local->addr.v6))
		return SCOPE_SITE;
	return IN6_IS_ADDR_LINKLOCAL(&local->addr.v6) ? FIB_RT_LINK : 0;
}

static int take_first_like(void *ctx, const struct fib_ifaddr *address)
{
	struct fib_ifaddr *wanted = ctx;

	if (!same_address(&address->local, &wanted->local))
		return 0;
	*wanted = *address;
	return 1;
}

typedef int apply_fn(struct fib_router *router, const struct fib_ifaddr *address);

static int put_address(struct script *s, struct request *request, apply_fn *apply)
{
	struct fib_ifaddr *address = &request->address;

	if (!request->note.valid || request->note.preferred > request->note.valid)
		return -EINVAL;
	if (!request->note.preferred)
		address->flags |= FIB_IFADDR_DEPRECATED;
	address->user = request->has_note ? s->note_count + 1 : 0;

	const int error = apply(s->router, address);
	if (error)
		return error;
	if (request->has_note) {
		s->notes = cli_grow(s->notes, s->note_count, sizeof(*s->notes));
		s->notes[s->note_count++] = request->note;
	}
	if (s->family == AF_INET)
		device_at(s, address->ifindex)->own_conf = UINT32_MAX;
	return 0;
}

static int change_address(struct script *s, apply_fn *apply)
{
	struct request request = {.note = plain_note};
	struct fib_ifaddr *address = &request.address;

	while (more_words(s))
		read_word(s, &request);
	if (!address->local.family || (!address->ifindex && !request.error))
		complain(s, "'address' needs an address and a 'dev'");
	if (has_complaint(s) || request.error)
		return request.error;
	if (address->peer.family)
		address->local.len = address->peer.len;
	if (!request.has_scope || s->family == AF_INET6)
		address->scope = scope_of(&address->local);
	if (request.derives_broadcast && address->local.len < 31) {
		const struct fib_prefix *inside =
			address->peer.family ? &address->peer : &address->local;

		address->broadcast.s_addr =
			inside->addr.v4.s_addr | htonl(UINT32_MAX >> address->local.len);
	}
	if (apply != fib_router_remove_address)
		return put_address(s, &request, apply);

	/* An IPv4 address without a length stands for the first that has any. */
	if (s->family == AF_INET && !request.has_length && !address->peer.family)
		fib_router_each_address(s->router, address->ifindex, take_first_like, address);
	return fib_router_remove_address(s->router, address);
}

static int collect(void *ctx, const struct fib_ifaddr *address)
{
	struct address_list *all = ctx;

	all->at = cli_grow(all->at, all->count, sizeof(*all->at));
	all->at[all->count] = (struct listed_address){*address, all->count};
	all->count++;
	return 0;
}

int list_addresses(const struct fib_router *router, uint32_t ifindex, struct address_list *list)
{
	return fib_router_each_address(router, ifindex, collect, list);
}

/* IPv4 has narrow scopes first and secondaries last; IPv6 has wide scopes first, newest first. */
static int64_t place_of(const struct listed_address *listed)
{
	const struct fib_ifaddr *address = &listed->address;
	const int64_t position = (int64_t)listed->position;

	if (address->local.family == AF_INET6)
		return ((int64_t)(512 + address->scope) << 32) - position;
	return ((int64_t)(address->flags & FIB_IFADDR_SECONDARY ? 256 : 255 - address->scope)
		<< 32) +
	       position;
}

static int kernel_order(const void *a, const void *b)
{
	return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

void print_address_words(const struct script *s, const struct fib_ifaddr *address)
{
	const struct fib_prefix broadcast = {.addr.v4 = address->broadcast, 32, AF_INET};

	fputs(address_word(&address->local).text, s->out);
	if (address->peer.family)
		fprintf(s->out, " peer %s", address_word(&address->peer).text);
	fprintf(s->out, "/%u ", address->local.len);
	if (address->metric)
		fprintf(s->out, "metric %u ", address->metric);
	if (address->broadcast.s_addr)
		fprintf(s->out, "brd %s ", address_word(&broadcast).text);
	fprintf(s->out, "scope %s ", name_of(scope_names, address->scope).text);
}

static void print_lifetime(const struct script *s, const char *keyword, uint32_t seconds)
{
	fprintf(s->out, " %s %s%s", keyword, name_of(lifetime_names, seconds).text,
		seconds == FOREVER ? "" : "sec");
}

static void print_address(const struct script *s, const struct fib_ifaddr *address)
{
	const bool is_ipv4 = address->local.family == AF_INET;
	const struct address_note *note = note_of(s, address);

	fprintf(s->out, "    inet%s ", is_ipv4 ? "" : "6");
	print_address_words(s, address);
	fprintf(s->out, "%s%s%s%s%s%s", address->flags & FIB_IFADDR_SECONDARY ? "secondary " : "",
		note->is_temporary ? "temporary " : "",
		address->flags & FIB_IFADDR_TENTATIVE ? "tentative " : "",
		address->flags & FIB_IFADDR_DEPRECATED ? "deprecated " : "",
		note->valid != FOREVER ? "dynamic " : "",
		address->flags & FIB_IFADDR_NO_PREFIX_ROUTE ? "noprefixroute " : "");
	if (is_ipv4)
		fputs(*note->label ? note->label : device_word(s, address->ifindex).text, s->out);
	fputs("\n      ", s->out);
	print_lifetime(s, "valid_lft", note->valid);
	print_lifetime(s, "preferred_lft", note->preferred);
	fputc('\n', s->out);
}

static int print_addresses(struct script *s, uint32_t ifindex)
{
	struct address_list all = {0};
	const int error = list_addresses(s->router, ifindex, &all);

	if (all.count)
		qsort(all.at, all.count, sizeof(*all.at), kernel_order);
	for (size_t i = 0; i < all.count; i++)
		if (!s->family || s->family == all.at[i].address.local.family)
			print_address(s, &all.at[i].address);
	free(all.at);
	return error;
}

struct filter {
	uint32_t ifindex;
	int scope; /* -1: any */
	struct fib_prefix to;
	const char *label;
};

static bool is_selected(const struct script *s, const struct filter *filter,
			const struct fib_ifaddr *address)
{
	const struct fib_prefix *local = &address->local;
	const struct fib_prefix host = prefix_around(local, family_bits(local->family));
	const struct word device = device_word(s, address->ifindex);
	const char *label = *note_of(s, address)->label ? note_of(s, address)->label : device.text;

	return (!s->family || s->family == local->family) && covers(&filter->to, &host) &&
	       (filter->scope < 0 || filter->scope == address->scope) &&
	       (!filter->label || fnmatch(filter->label, label, 0) == 0);
}

static int flush_addresses(struct script *s)
{
	struct filter filter = {.scope = -1};
	struct address_list all = {0};
	int error = 0;

	if (!more_words(s))
		return refuse_word(s, "address flush");
	while (more_words(s)) {
		if (accept_word(s, "to"))
			filter.to = take_prefix(s);
		else if (accept_word(s, "scope"))
			filter.scope = (int)take_named(s, scope_names, UINT8_MAX);
		else if (accept_word(s, "label"))
			filter.label = take_word(s);
		else if (accept_word(s, "dev") || (!filter.ifindex && !error))
			filter.ifindex = take_device(s, &error);
		else
			refuse_word(s, "address flush");
	}
	if (!error && !has_complaint(s))
		error = list_addresses(s->router, filter.ifindex, &all);
	/* Newest first, so that no secondary address is promoted only to go next. */
	for (size_t i = all.count; i-- > 0 && !error;) {
		if (is_selected(s, &filter, &all.at[i].address))
			error = fib_router_remove_address(s->router, &all.at[i].address);
		error = error == -EADDRNOTAVAIL ? 0 : error;
	}
	free(all.at);
	return error;
}

int address_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return change_address(s, fib_router_add_address);
	if (accept_word(s, "c/hange chg r/eplace"))
		return change_address(s, fib_router_replace_address);
	if (accept_word(s, "d/elete"))
		return change_address(s, fib_router_remove_address);
	if (accept_word(s, "f/lush"))
		return flush_addresses(s);
	if (accept_word(s, "s/how l/ist ls/t") || !more_words(s))
		return show_links(s, print_addresses);
	return refuse_word(s, "address");
}
