/* SPDX-License-Identifier: MIT */
/* Prefix arithmetic, a byte at a time. */
#include "support/prefix.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned int family_width(int family)
{
	return family == AF_INET ? 32 : 128;
}

struct fib_prefix prefix_of(const char *text)
{
	struct fib_prefix p = {.addr.v6 = IN6ADDR_ANY_INIT};
	char address[INET6_ADDRSTRLEN];
	const char *end = strchrnul(text, '/');
	snprintf(address, sizeof(address), "%.*s", (int)(end - text), text);
	p.family = strchr(text, ':') ? AF_INET6 : AF_INET;
	p.len = (uint8_t)(*end ? strtoul(end + 1, NULL, 10) : family_width(p.family));
	if (inet_pton(p.family, address, &p.addr) != 1) {
		fprintf(stderr, "not a prefix: %s\n", text);
		abort();
	}
	return p;
}

struct prefix_text prefix_text(const struct fib_prefix *p)
{
	struct prefix_text out;
	char address[INET6_ADDRSTRLEN];
	inet_ntop(p->family == AF_INET ? AF_INET : AF_INET6, &p->addr, address, sizeof(address));
	snprintf(out.text, sizeof(out.text), "%s/%u", address, p->len);
	return out;
}

bool prefix_bit(const struct fib_prefix *p, unsigned int bit)
{
	return p->addr.v6.s6_addr[bit / 8] & (0x80U >> bit % 8);
}

void prefix_flip_bit(struct fib_prefix *p, unsigned int bit)
{
	p->addr.v6.s6_addr[bit / 8] ^= (uint8_t)(0x80U >> bit % 8);
}

/* Those bits of byte @i that lie within the first @len bits. */
static uint8_t byte_mask(unsigned int len, unsigned int i)
{
	if (len <= 8 * i)
		return 0;
	return len >= 8 * i + 8 ? 0xff : (uint8_t)(0xff00U >> len % 8);
}

struct fib_prefix prefix_cut(const struct fib_prefix *p, unsigned int len)
{
	struct fib_prefix cut = {.addr.v6 = IN6ADDR_ANY_INIT, (uint8_t)len, p->family};
	for (unsigned int i = 0; 8 * i < len; i++)
		cut.addr.v6.s6_addr[i] = p->addr.v6.s6_addr[i] & byte_mask(len, i);
	return cut;
}

bool prefix_covers(const struct fib_prefix *outer, const struct fib_prefix *inner)
{
	const uint8_t *a = outer->addr.v6.s6_addr, *b = inner->addr.v6.s6_addr;
	for (unsigned int i = 0; 8 * i < outer->len; i++)
		if ((a[i] ^ b[i]) & byte_mask(outer->len, i))
			return false;
	return outer->len <= inner->len;
}

int prefix_compare(const struct fib_prefix *a, const struct fib_prefix *b)
{
	/* An empty prefix comes first, and its family does not count. */
	if (!a->len || !b->len)
		return a->len - b->len;
	int order = memcmp(a->addr.v6.s6_addr, b->addr.v6.s6_addr, family_width(a->family) / 8);
	return order ? order : a->len - b->len;
}

/* Binary addition or subtraction of one: flip low bits up to the first that is not @carrying. */
static struct fib_prefix address_step(struct fib_prefix address, bool carrying)
{
	for (unsigned int bit = address.len; bit-- > 0;) {
		prefix_flip_bit(&address, bit);
		if (prefix_bit(&address, bit) == carrying)
			break;
	}
	return address;
}

void prefix_edges(const struct fib_prefix *p, struct fib_prefix edges[PREFIX_EDGES])
{
	struct fib_prefix first = prefix_cut(p, family_width(p->family));
	struct fib_prefix last = first;
	for (unsigned int i = 0; 8 * i < last.len; i++)
		last.addr.v6.s6_addr[i] |= (uint8_t)~byte_mask(p->len, i);
	edges[0] = address_step(first, false);
	edges[1] = first;
	edges[2] = last;
	edges[3] = address_step(last, true);
}

struct fib_prefix prefix_random_in(struct rng *rng, const struct fib_prefix *outer,
				   unsigned int len)
{
	struct fib_prefix p = {.family = outer->family};
	rng_fill(rng, &p.addr, sizeof(p.addr));
	uint8_t *bytes = p.addr.v6.s6_addr;
	for (unsigned int i = 0; 8 * i < outer->len; i++)
		bytes[i] ^= (bytes[i] ^ outer->addr.v6.s6_addr[i]) & byte_mask(outer->len, i);
	return prefix_cut(&p, len);
}
