/* SPDX-License-Identifier: MIT */
/* The choice of a BGP peer. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "routefile/reader.h"

int peers_start(struct reader *r)
{
	const char *text = r->opts.peer;

	if (!text || fib_parse_address(&r->wanted.address, text, strlen(text), NULL) == 0)
		return 0;
	if (span_number(span_of(strncasecmp(text, "AS", 2) ? text : text + 2), &r->wanted.as))
		return 0;
	return reader_fail(r, "the peer '%.80s' is neither an address nor an AS number", text);
}

static bool same_address(const struct fib_prefix *a, const struct fib_prefix *b)
{
	return a->family == b->family && IN6_ARE_ADDR_EQUAL(&a->addr.v6, &b->addr.v6);
}

static void remember(struct reader *r, const struct peer *peer)
{
	if (r->peer_count > NAMED_PEERS)
		return;
	for (size_t i = 0; i < r->peer_count; i++) {
		if (r->peers[i].as == peer->as &&
		    same_address(&r->peers[i].address, &peer->address))
			return;
	}
	r->peers[r->peer_count++] = *peer;
}

bool peers_admit(struct reader *r, const struct peer *peer)
{
	remember(r, peer);
	if (!r->opts.peer)
		return true;

	const bool wanted = r->wanted.address.family
				    ? same_address(&r->wanted.address, &peer->address)
				    : r->wanted.as == peer->as;
	r->wanted_found |= wanted;
	return wanted;
}

int peers_finish(struct reader *r)
{
	char list[NAMED_PEERS * (FIB_TEXT_SIZE + 20)] = " none", *at = list;

	for (size_t i = 0; i < r->peer_count && i < NAMED_PEERS; i++) {
		at = stpcpy(at, i ? ", " : " ");
		at += fib_format_address(at, &r->peers[i].address);
		at += sprintf(at, " (AS%" PRIu32 ")", r->peers[i].as);
	}

	const char *more = r->peer_count > NAMED_PEERS ? " and more" : "";
	if (r->opts.peer && !r->wanted_found)
		return reader_fail(r, "no route is from the peer %.80s; peers:%s%s", r->opts.peer,
				   list, more);
	if (!r->opts.peer && r->peer_count > 1)
		reader_warn(r, "merged the routes of several peers (fibctl --peer picks one):%s%s",
			    list, more);
	return 0;
}
