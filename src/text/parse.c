/* SPDX-License-Identifier: MIT */
/* Text to prefixes and addresses. Each step returns NULL, or the cause of its failure. */
#include <libfib/text.h>

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

#include "base/prefix.h"

#define NO_GAP	       SIZE_MAX
#define NOT_AN_ADDRESS "not an IPv4 or IPv6 address"

ALWAYS_INLINE bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* One to four octets, the first at the top of @value. */
ALWAYS_INLINE const char *parse_octets(uint32_t *value, unsigned int *count, const char *text,
				       const char *end)
{
	*value = 0;
	for (*count = 1; *count <= 4; ++*count) {
		if (text == end || !is_digit(*text))
			return NOT_AN_ADDRESS;
		uint32_t octet = (uint32_t)(*text++ - '0');
		for (; text < end && is_digit(*text); text++) {
			if (octet == 0)
				return "an octet has a leading zero, which some tools read as "
				       "octal";
			octet = octet * 10 + (uint32_t)(*text - '0');
			if (octet > 255)
				return "an octet is above 255";
		}
		*value |= octet << (32 - 8 * *count);
		if (text == end)
			return NULL;
		if (*text++ != '.')
			return NOT_AN_ADDRESS;
	}
	return "an IPv4 address has more than four octets";
}

/* A table, because a branch between digits and letters mispredicts: inet_pton() loses most of its
 * time there. */
static const uint8_t hex_plus_one[256] = {
	['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

struct groups {
	uint16_t of[8]; /* in network byte order */
	size_t count;
	size_t gap; /* the groups before "::", or NO_GAP */
};

static bool parse_ipv4_tail(struct groups *groups, const char *text, const char *end)
{
	uint32_t value;
	unsigned int octets;

	if (groups->count > 6 || parse_octets(&value, &octets, text, end) || octets < 4)
		return false;
	groups->of[groups->count++] = htons((uint16_t)(value >> 16));
	groups->of[groups->count++] = htons((uint16_t)value);
	return true;
}

static bool parse_groups(struct groups *groups, const char *text, const char *end)
{
	if (end - text >= 2 && text[0] == ':' && text[1] == ':') {
		groups->gap = 0;
		text += 2;
	}
	while (text < end) {
		const char *start = text;
		uint32_t value = 0;

		for (; text < end && hex_plus_one[(uint8_t)*text]; text++)
			value = value << 4 | (hex_plus_one[(uint8_t)*text] - 1U);
		if (text < end && *text == '.')
			return parse_ipv4_tail(groups, start, end);
		if (text == start || text - start > 4 || groups->count == 8)
			return false;
		groups->of[groups->count++] = htons((uint16_t)value);
		if (text == end)
			break;
		if (*text++ != ':' || text == end)
			return false;
		if (*text == ':' && groups->gap == NO_GAP) {
			groups->gap = groups->count;
			text++;
		}
	}
	return true;
}

static const char *parse_ipv6(struct fib_prefix *out, const char *text, size_t length)
{
	struct groups groups = {.gap = NO_GAP};

	/* "::" stands for one group at least. */
	if (!parse_groups(&groups, text, text + length) ||
	    (groups.count == 8) != (groups.gap == NO_GAP))
		return memchr(text, '%', length) ? "a zone (%) is not allowed"
						 : "not an IPv6 address";
	*out = (struct fib_prefix){.len = 128, .family = AF_INET6};
	for (size_t i = 0; i < groups.count; i++)
		out->addr.v6.s6_addr16[i < groups.gap ? i : i + 8 - groups.count] = groups.of[i];
	return NULL;
}

ALWAYS_INLINE const char *parse_address(struct fib_prefix *out, const char *text, size_t length,
					bool may_be_short)
{
	uint32_t value;
	unsigned int octets;
	const char *cause = parse_octets(&value, &octets, text, text + length);

	if (cause)
		return memchr(text, ':', length) ? parse_ipv6(out, text, length) : cause;
	if (octets < 4 && !may_be_short)
		return "an IPv4 address has fewer than four octets";
	memset(out, 0, sizeof(*out));
	out->addr.v4.s_addr = htonl(value);
	out->len = 32;
	out->family = AF_INET;
	return NULL;
}

static const char *parse_netmask(struct fib_prefix *out, const char *text, const char *end)
{
	uint32_t mask;
	unsigned int octets;

	if (parse_octets(&mask, &octets, text, end) || octets < 4)
		return "the length is neither a whole number nor a netmask";
	if (~mask & (~mask + 1))
		return "the netmask is not a run of ones followed by zeros";
	out->len = (uint8_t)__builtin_popcount(mask);
	return NULL;
}

/* @out->len holds the family's full length on entry. */
static const char *parse_length(struct fib_prefix *out, const char *text, const char *end)
{
	unsigned int len = 0;

	if (text == end)
		return "the length after / is missing";
	for (const char *at = text; at < end; at++) {
		if (!is_digit(*at)) {
			if (*at == '.' && out->family == AF_INET)
				return parse_netmask(out, text, end);
			return "the length is not a number";
		}
		len = MIN(len * 10 + (unsigned int)(*at - '0'), 1000U);
	}
	if (len > out->len)
		return out->family == AF_INET ? "the length is above 32"
					      : "the length is above 128";
	if (*text == '0' && end - text > 1)
		return "the length has a leading zero, which some tools read as octal";
	out->len = (uint8_t)len;
	return NULL;
}

static const char *parse_prefix(struct fib_prefix *out, const char *text, size_t length,
				unsigned int flags)
{
	const char *slash = memchr(text, '/', length);
	const char *cause =
		parse_address(out, text, slash ? (size_t)(slash - text) : length, slash != NULL);

	if (cause || !slash)
		return cause;
	cause = parse_length(out, slash + 1, text + length);
	if (cause)
		return cause;
	if (prefix_has_host_bits(out) && !(flags & FIB_PARSE_MASK_HOST_BITS))
		return "bits are set past the length";
	*out = prefix_around(out, out->len);
	return NULL;
}

static int refuse(const char **cause, const char *why)
{
	if (cause)
		*cause = why;
	return -EINVAL;
}

int fib_parse_prefix(struct fib_prefix *out, const char *text, size_t length, unsigned int flags,
		     const char **cause)
{
	struct fib_prefix prefix;

	if (!out || !text || (flags & ~(unsigned int)FIB_PARSE_MASK_HOST_BITS))
		return refuse(cause, "a NULL argument or an unknown flag");
	const char *why = parse_prefix(&prefix, text, length, flags);
	if (why)
		return refuse(cause, why);
	memcpy(out, &prefix, sizeof(prefix));
	return 0;
}

int fib_parse_address(struct fib_prefix *out, const char *text, size_t length, const char **cause)
{
	struct fib_prefix address;

	if (!out || !text)
		return refuse(cause, "a NULL argument");
	const char *why = parse_address(&address, text, length, false);
	if (why)
		return refuse(cause,
			      memchr(text, '/', length) ? "an address takes no length" : why);
	memcpy(out, &address, sizeof(address));
	return 0;
}
