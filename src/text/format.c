/* SPDX-License-Identifier: MIT */
/*
 * Prefixes and addresses to text; IPv6 as RFC 5952 recommends. inet_ntop() is not used because it
 * goes through sprintf(), and C libraries differ on when it writes a dotted tail.
 */
#include <libfib/text.h>

#include <errno.h>
#include <string.h>

/* Without branches, which would mispredict. */
static char *put_decimal(char *at, uint8_t value)
{
	*at = (char)('0' + value / 100);
	at += value >= 100;
	*at = (char)('0' + value / 10 % 10);
	at += value >= 10;
	*at = (char)('0' + value % 10);
	return at + 1;
}

static char *put_ipv4(char *at, const uint8_t octets[4])
{
	for (int i = 0; i < 4; i++) {
		at = put_decimal(at, octets[i]);
		*at++ = '.';
	}
	return at - 1;
}

static char *put_group(char *at, unsigned int group)
{
	for (int shift = 12; shift >= 0; shift -= 4) {
		*at = "0123456789abcdef"[(group >> shift) & 15];
		at += shift == 0 || (group >> shift) != 0;
	}
	return at;
}

/* The first of the longest runs of two or more zero groups. Return: its length, or 0. */
static int longest_zero_run(const struct in6_addr *address, int *start)
{
	int longest = 0;

	for (int i = 0, run = 0; i < 8; i++) {
		run = address->s6_addr16[i] ? 0 : run + 1;
		if (run >= 2 && run > longest) {
			longest = run;
			*start = i + 1 - run;
		}
	}
	return longest;
}

static char *put_ipv6(char *at, const struct in6_addr *address)
{
	if (IN6_IS_ADDR_V4MAPPED(address))
		return put_ipv4(stpcpy(at, "::ffff:"), &address->s6_addr[12]);

	int gap = -1;
	const int gap_length = longest_zero_run(address, &gap);

	for (int i = 0; i < 8;) {
		if (i == gap) {
			at = stpcpy(at, "::");
			i += gap_length;
			continue;
		}
		at = put_group(at, ntohs(address->s6_addr16[i++]));
		if (i < 8 && i != gap)
			*at++ = ':';
	}
	return at;
}

static int format(char *text, const struct fib_prefix *prefix, bool with_length)
{
	char *at;

	if (!text || !prefix)
		return -EINVAL;
	if (prefix->family == AF_INET && prefix->len <= 32)
		at = put_ipv4(text, prefix->addr.v6.s6_addr);
	else if (prefix->family == AF_INET6 && prefix->len <= 128)
		at = put_ipv6(text, &prefix->addr.v6);
	else
		return -EINVAL;
	if (with_length) {
		*at++ = '/';
		at = put_decimal(at, prefix->len);
	}
	*at = '\0';
	return (int)(at - text);
}

int fib_format_prefix(char text[FIB_TEXT_SIZE], const struct fib_prefix *prefix)
{
	return format(text, prefix, true);
}

int fib_format_address(char text[FIB_TEXT_SIZE], const struct fib_prefix *prefix)
{
	return format(text, prefix, false);
}
