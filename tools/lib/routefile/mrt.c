/* SPDX-License-Identifier: MIT */
/* MRT RIB dumps: TABLE_DUMP and TABLE_DUMP_V2 (RFC 6396), with ADD-PATH (RFC 8050). */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "routefile/bgp_path.h"
#include "routefile/reader.h"

/* A record holds one prefix's paths; at the largest collectors that is under 100 KiB. */
#define MAX_RECORD ((uint32_t)16 << 20)

enum type { TABLE_DUMP = 12, TABLE_DUMP_V2 = 13, BGP4MP = 16, BGP4MP_ET = 17 };

enum subtype {
	PEER_INDEX_TABLE = 1,
	RIB_IPV4_UNICAST = 2,
	RIB_IPV6_UNICAST = 4,
	RIB_GENERIC = 6,
	RIB_IPV4_UNICAST_ADDPATH = 8,
	RIB_IPV6_UNICAST_ADDPATH = 10,
};

enum { AFI_IPV4 = 1, AFI_IPV6 = 2, SAFI_UNICAST = 1 };
enum { PEER_HAS_IPV6 = 1, PEER_HAS_AS4 = 2 };

struct indexed_peer {
	struct peer peer;
	enum { PEER_UNMET, PEER_ADMITTED, PEER_REFUSED } verdict;
};

struct mrt {
	struct reader *reader;
	struct indexed_peer *peers;
	size_t peer_count;
	bool rib_seen;
};

struct header {
	uint32_t type, subtype, length;
};

static struct bytes bytes_of(struct span window)
{
	return (struct bytes){(const uint8_t *)window.at, window.length, false};
}

static struct header take_header(struct bytes *from)
{
	struct header header;

	take_bytes(from, 4); /* time */
	header.type = take_number(from, 2);
	header.subtype = take_number(from, 2);
	header.length = take_number(from, 4);
	return header;
}

/* MRT has no magic number, but its types start with a NUL, which no text holds. */
bool mrt_recognise(struct span start)
{
	struct bytes bytes = bytes_of(start);
	const struct header header = take_header(&bytes);

	if (header.type == TABLE_DUMP || header.type == TABLE_DUMP_V2)
		return true;
	return !bytes.overrun && header.type && header.type < 256 && header.length < 65536;
}

static int check_fit(struct mrt *m, const struct bytes *body)
{
	if (body->overrun)
		return reader_fail(m->reader, "the record is too short for its contents");
	if (body->length)
		return reader_fail(m->reader, "the record has %zu stray bytes at its end",
				   body->length);
	return 0;
}

static int add_route(struct mrt *m, const struct fib_prefix *prefix, const struct bgp_label *label,
		     const struct peer *peer)
{
	struct fib_route route = {.dst = *prefix};
	char text[BGP_LABEL_SIZE];
	size_t length = bgp_format_label(text, label);

	if (!reader_admit_bgp(m->reader, prefix))
		return 0;
	/* An empty path starts in the peer's own AS. */
	if (!length && m->reader->opts.label == ROUTEFILE_ORIGIN_AS)
		length = (size_t)sprintf(text, "%" PRIu32, peer->as);
	return reader_apply(m->reader, FIB_OP_ADD, &route, (struct span){text, length});
}

/* BGP gives the bits past the length no meaning (RFC 4271, section 4.3), so they are cleared. */
static int set_length(struct mrt *m, struct fib_prefix *prefix, uint32_t len)
{
	uint8_t *octets = prefix->addr.v6.s6_addr;

	if (len > prefix->len)
		return reader_fail(m->reader, "the prefix length %" PRIu32 " is above %d", len,
				   prefix->len);
	for (uint32_t i = len / 8; i < prefix->len / 8U; i++)
		octets[i] &= (uint8_t)(i == len / 8 ? 0xff00U >> len % 8 : 0);
	prefix->len = (uint8_t)len;
	return 0;
}

static int read_table_dump(struct mrt *m, struct bytes body, bool ipv6)
{
	struct bgp_path path = {.as_size = 2, .ipv6 = ipv6};
	struct bgp_label label;
	struct peer peer;

	take_bytes(&body, 4); /* view and sequence numbers */
	struct fib_prefix prefix = take_address(&body, ipv6);
	const uint32_t len = take_number(&body, 1);
	take_bytes(&body, 5); /* status and time */
	peer.address = take_address(&body, ipv6);
	peer.as = take_number(&body, 2);
	path.attributes = take_bytes(&body, take_number(&body, 2));
	if (check_fit(m, &body) || set_length(m, &prefix, len))
		return -EINVAL;

	const char *cause = bgp_find_label(&path, m->reader->opts.label, &label);
	if (cause)
		return reader_fail(m->reader, "%s", cause);
	return peers_admit(m->reader, &peer) ? add_route(m, &prefix, &label, &peer) : 0;
}

static int read_peer_index(struct mrt *m, struct bytes body)
{
	take_bytes(&body, 4);			  /* collector */
	take_bytes(&body, take_number(&body, 2)); /* view name */
	m->peer_count = take_number(&body, 2);
	if (m->peer_count > body.length)
		return reader_fail(m->reader, "the record is too short for its peers");
	free(m->peers);
	m->peers = calloc(m->peer_count + 1, sizeof(*m->peers));
	if (!m->peers)
		return reader_fail(m->reader, "%s", strerror(ENOMEM));
	for (size_t i = 0; i < m->peer_count; i++) {
		const uint32_t type = take_number(&body, 1);

		take_bytes(&body, 4); /* BGP identifier */
		m->peers[i].peer.address = take_address(&body, type & PEER_HAS_IPV6);
		m->peers[i].peer.as = take_number(&body, type & PEER_HAS_AS4 ? 4 : 2);
	}
	return check_fit(m, &body);
}

static bool admit(struct mrt *m, struct indexed_peer *peer)
{
	if (peer->verdict == PEER_UNMET)
		peer->verdict = peers_admit(m->reader, &peer->peer) ? PEER_ADMITTED : PEER_REFUSED;
	return peer->verdict == PEER_ADMITTED;
}

/* Every entry is checked, but only the first that is admitted has its label printed. */
static int read_entries(struct mrt *m, struct bytes body, const struct fib_prefix *prefix,
			bool add_path)
{
	struct bgp_path path = {.as_size = 4, .ipv6 = prefix->family == AF_INET6};
	struct bgp_label first, label;
	const struct peer *first_peer = NULL;

	for (uint32_t left = take_number(&body, 2); left; left--) {
		const uint32_t index = take_number(&body, 2);

		take_bytes(&body, add_path ? 8 : 4); /* time, and path identifier */
		path.attributes = take_bytes(&body, take_number(&body, 2));
		if (body.overrun)
			break;
		if (index >= m->peer_count)
			return reader_fail(m->reader, "peer %" PRIu32 " is in no PEER_INDEX_TABLE",
					   index);

		const char *cause = bgp_find_label(&path, m->reader->opts.label, &label);
		if (cause)
			return reader_fail(m->reader, "%s", cause);
		if (!admit(m, &m->peers[index]))
			continue;
		if (first_peer) {
			m->reader->conflicts += !bgp_same_label(&first, &label);
		} else {
			first_peer = &m->peers[index].peer;
			first = label;
		}
	}
	if (check_fit(m, &body))
		return -EINVAL;
	return first_peer ? add_route(m, prefix, &first, first_peer) : 0;
}

static int skip(struct mrt *m, enum skipped kind)
{
	m->reader->skipped[kind]++;
	return 0;
}

static int read_rib(struct mrt *m, struct bytes body, uint32_t subtype)
{
	bool ipv6 = subtype == RIB_IPV6_UNICAST || subtype == RIB_IPV6_UNICAST_ADDPATH;

	take_bytes(&body, 4); /* sequence number */
	if (subtype == RIB_GENERIC) {
		const uint32_t afi = take_number(&body, 2);

		if (take_number(&body, 1) != SAFI_UNICAST || (afi != AFI_IPV4 && afi != AFI_IPV6))
			return skip(m, SKIPPED_MRT_RECORD);
		ipv6 = afi == AFI_IPV6;
	}

	struct fib_prefix prefix = {.len = ipv6 ? 128 : 32, .family = ipv6 ? AF_INET6 : AF_INET};
	const uint32_t len = take_number(&body, 1);
	const struct bytes octets = take_bytes(&body, (len + 7) / 8);
	if (len <= prefix.len)
		memcpy(&prefix.addr, octets.at, octets.length);
	if (set_length(m, &prefix, len))
		return -EINVAL;
	return read_entries(m, body, &prefix, subtype >= RIB_IPV4_UNICAST_ADDPATH);
}

static int read_record(struct mrt *m, const struct header *header, struct bytes body)
{
	const uint32_t subtype = header->subtype;

	if (header->type == BGP4MP || header->type == BGP4MP_ET) {
		if (m->rib_seen)
			return skip(m, SKIPPED_MRT_UPDATE);
		return reader_fail(m->reader, "this MRT file holds BGP updates, not a RIB; convert "
					      "it with bgpdump -m and read that output");
	}
	m->rib_seen |= header->type == TABLE_DUMP || header->type == TABLE_DUMP_V2;
	if (header->type == TABLE_DUMP && (subtype == AFI_IPV4 || subtype == AFI_IPV6))
		return read_table_dump(m, body, subtype == AFI_IPV6);
	if (header->type != TABLE_DUMP_V2)
		return skip(m, SKIPPED_MRT_RECORD);
	switch (subtype) {
	case PEER_INDEX_TABLE:
		return read_peer_index(m, body);
	case RIB_IPV4_UNICAST:
	case RIB_IPV6_UNICAST:
	case RIB_GENERIC:
	case RIB_IPV4_UNICAST_ADDPATH:
	case RIB_IPV6_UNICAST_ADDPATH:
		return read_rib(m, body, subtype);
	default:
		return skip(m, SKIPPED_MRT_RECORD);
	}
}

/* Return: 1 with the next record in the window, 0 at the end, or a negative errno. */
static int load_record(struct reader *r, struct header *header, struct bytes *body)
{
	int error = input_need(&r->input, MRT_HEADER_SIZE);

	if (error)
		return reader_input_failed(r, error);

	struct bytes window = bytes_of(input_window(&r->input));
	if (window.length == 0)
		return 0;
	*header = take_header(&window);
	if (header->length > MAX_RECORD)
		return reader_fail(r, "a record of %" PRIu32 " bytes is above the limit of 16 MiB",
				   header->length);
	error = input_need(&r->input, MRT_HEADER_SIZE + header->length);
	if (error)
		return reader_input_failed(r, error);
	window = bytes_of(input_window(&r->input));
	take_bytes(&window, MRT_HEADER_SIZE);
	*body = take_bytes(&window, header->length);
	return window.overrun ? reader_cut_off(r, "the last record is cut off") : 1;
}

static int read_records(struct mrt *m)
{
	struct reader *r = m->reader;
	struct header header = {0};
	struct bytes body = {0};
	int result;

	while ((result = load_record(r, &header, &body)) == 1) {
		result = read_record(m, &header, body);
		if (result)
			return result;
		r->input.start += MRT_HEADER_SIZE + header.length;
		r->place += MRT_HEADER_SIZE + header.length;
		reader_tick(r);
	}
	if (result == 0 && !m->rib_seen)
		return reader_fail(r, "the file holds no TABLE_DUMP or TABLE_DUMP_V2 record");
	return result;
}

int mrt_read(struct reader *r)
{
	struct mrt m = {.reader = r};

	r->binary = true;
	const int error = read_records(&m);
	free(m.peers);
	return error;
}
