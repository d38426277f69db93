/* SPDX-License-Identifier: MIT */
/* The names that ip has when /etc/iproute2 is as shipped, so that no answer depends on the host. */
#include "fibctl/batch/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/* clang-format off */
const struct named type_names[] = {
	{"unicast", FIB_TYPE_UNICAST}, {"local", FIB_TYPE_LOCAL}, {"broadcast", FIB_TYPE_BROADCAST},
	{"anycast", FIB_TYPE_ANYCAST}, {"multicast", FIB_TYPE_MULTICAST},
	{"blackhole", FIB_TYPE_BLACKHOLE}, {"unreachable", FIB_TYPE_UNREACHABLE},
	{"prohibit", FIB_TYPE_PROHIBIT}, {"throw", FIB_TYPE_THROW},
	{"unsupported", FIB_TYPE_UNSUPPORTED}, {0},
};

const struct named table_names[] = {
	{"default", FIB_RT_DEFAULT}, {"main", FIB_RT_MAIN}, {"local", FIB_RT_LOCAL}, {0},
};

const struct named realm_names[] = {{"cosmos", 0}, {0}};
const struct named group_names[] = {{"default", 0}, {0}};

const struct named protocol_names[] = {
	{"unspec", 0}, {"redirect", 1}, {"kernel", PROTOCOL_KERNEL}, {"boot", PROTOCOL_BOOT},
	{"static", 4},
	{"gated", 8}, {"ra", 9}, {"mrt", 10}, {"zebra", 11}, {"bird", 12}, {"dnrouted", 13},
	{"xorp", 14}, {"ntk", 15}, {"dhcp", 16}, {"keepalived", 18}, {"babel", 42}, {"openr", 99},
	{"bgp", 186}, {"isis", 187}, {"ospf", 188}, {"rip", 189}, {"eigrp", 192}, {0},
};

const struct named scope_names[] = {
	{"global", FIB_RT_UNIVERSE}, {"universe", FIB_RT_UNIVERSE}, {"site", SCOPE_SITE},
	{"link", FIB_RT_LINK}, {"host", FIB_RT_HOST}, {"nowhere", 255}, {0},
};

const struct named tos_names[] = {
	{"default", 0}, {"AF11", 0x28}, {"AF12", 0x30}, {"AF13", 0x38}, {"AF21", 0x48},
	{"AF22", 0x50}, {"AF23", 0x58}, {"AF31", 0x68}, {"AF32", 0x70}, {"AF33", 0x78},
	{"AF41", 0x88}, {"AF42", 0x90}, {"AF43", 0x98}, {"CS1", 0x20}, {"CS2", 0x40}, {"CS3", 0x60},
	{"CS4", 0x80}, {"CS5", 0xa0}, {"CS6", 0xc0}, {"CS7", 0xe0}, {"EF", 0xb8}, {0},
};

const struct named ip_protocol_names[] = {
	{"icmp", IPPROTO_ICMP}, {"igmp", IPPROTO_IGMP}, {"tcp", IPPROTO_TCP}, {"udp", IPPROTO_UDP},
	{"dccp", IPPROTO_DCCP}, {"ipv6", IPPROTO_IPV6}, {"gre", IPPROTO_GRE}, {"esp", IPPROTO_ESP},
	{"ah", IPPROTO_AH}, {"ipv6-icmp", IPPROTO_ICMPV6}, {"ospf", 89}, {"pim", IPPROTO_PIM},
	{"vrrp", 112}, {"sctp", IPPROTO_SCTP}, {"udplite", IPPROTO_UDPLITE}, {0},
};
/* clang-format on */

bool accept_named(struct script *s, const struct named *names, uint32_t *value)
{
	for (; names->name; names++) {
		if (strcasecmp(names->name, peek_word(s)) == 0) {
			*value = names->value;
			s->next_word++;
			return true;
		}
	}
	return false;
}

uint32_t take_named(struct script *s, const struct named *names, uint32_t max)
{
	uint32_t value;

	return accept_named(s, names, &value) ? value : take_number(s, 0, max);
}

uint8_t take_tos(struct script *s)
{
	uint32_t value;
	char hex[16];

	if (accept_named(s, tos_names, &value))
		return (uint8_t)value;

	const char *word = take_word(s);
	snprintf(hex, sizeof(hex), "%s%.12s", strncasecmp(word, "0x", 2) ? "0x" : "", word);
	return (uint8_t)parse_number(s, hex, strlen(word) > 12 ? 0 : strlen(hex), 0, UINT8_MAX);
}

struct word name_of(const struct named *names, uint32_t value)
{
	struct word word;

	while (names->name && names->value != value)
		names++;
	if (names->name)
		snprintf(word.text, sizeof(word.text), "%s", names->name);
	else
		snprintf(word.text, sizeof(word.text), "%u", value);
	return word;
}

struct word tos_word(uint8_t tos)
{
	struct word word = name_of(tos_names, tos);

	if (isdigit((unsigned char)word.text[0]))
		snprintf(word.text, sizeof(word.text), "0x%02x", tos);
	return word;
}

struct word address_word(const struct fib_prefix *address)
{
	struct fib_prefix host = *address;
	struct word word = {""};

	host.len = (uint8_t)family_bits(address->family);
	fib_format_address(word.text, &host);
	return word;
}

struct word prefix_word(const struct fib_prefix *prefix, const char *whole)
{
	struct word word = address_word(prefix);
	const size_t length = strlen(word.text);

	if (!prefix->len)
		snprintf(word.text, sizeof(word.text), "%s", whole);
	else if (prefix->len < family_bits(prefix->family))
		snprintf(word.text + length, sizeof(word.text) - length, "/%u", prefix->len);
	return word;
}

struct word link_word(const struct script *s, const char *name)
{
	const char *quote = s->prints_commands && name[strspn(name, PLAIN_CHARACTERS)] ? "\"" : "";
	struct word word;

	snprintf(word.text, sizeof(word.text), "%s%.*s%s", quote, FIB_NAME_SIZE, name, quote);
	return word;
}

struct word device_word(const struct script *s, uint32_t ifindex)
{
	struct fib_link link = {.ifindex = ifindex};

	fib_router_get_link(s->router, &link);
	return link_word(s, link.name);
}
