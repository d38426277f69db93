/* SPDX-License-Identifier: MIT */
/* Finding addresses in the lines of a log or a flow file. */
#include "fibctl/fields.h"

#include <libfib/text.h>

static struct span find_word(struct span line, uint32_t number)
{
	const char *at = line.at, *end = at + line.length, *start = at;

	for (; number && at < end; number--) {
		while (at < end && is_blank(*at))
			at++;
		for (start = at; at < end && !is_blank(*at);)
			at++;
	}
	return (struct span){start, number ? 0 : (size_t)(at - start)};
}

struct span fields_find(struct span line, uint32_t number, char separator)
{
	if (separator == ANY_BLANKS)
		return find_word(line, number);

	const char *at = line.at, *end = at + line.length;
	for (;; at++) {
		const char *start = at;

		/* A doubled quote closes the field and opens it again. */
		while (at < end && *at == '"') {
			const char *close = memchr(at + 1, '"', (size_t)(end - at) - 1);

			at = close ? close + 1 : at + 1;
		}
		at = memchr(at, separator, (size_t)(end - at));
		if (!at)
			at = end;
		if (--number == 0)
			return (struct span){start, (size_t)(at - start)};
		if (at == end)
			return (struct span){end, 0};
	}
}

static bool parse(struct fib_prefix *address, struct span text)
{
	return fib_parse_address(address, text.at, text.length, NULL) == 0;
}

static struct span between(struct span text, char open, char close)
{
	if (text.length < 2 || *text.at != open || text.at[text.length - 1] != close)
		return text;
	return (struct span){text.at + 1, text.length - 2};
}

/* Only after a bracket or a dotted address can a port be told from an IPv6 group. */
static struct span without_port(struct span text)
{
	const char *colon = memrchr(text.at, ':', text.length);
	const struct span host = {text.at, colon ? (size_t)(colon - text.at) : 0};
	uint32_t port;

	if (host.length && (colon[-1] == ']' || span_has(host, '.')) &&
	    span_number(span_from(text, host.length + 1), &port) && port <= UINT16_MAX)
		return host;
	return text;
}

bool fields_parse_address(struct fib_prefix *address, struct span field)
{
	if (!parse(address, field) &&
	    !parse(address, between(without_port(between(span_trim(field), '"', '"')), '[', ']')))
		return false;
	if (address->family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address->addr.v6))
		*address = (struct fib_prefix){.addr.v4.s_addr = address->addr.v6.s6_addr32[3],
					       .len = 32,
					       .family = AF_INET};
	return true;
}
