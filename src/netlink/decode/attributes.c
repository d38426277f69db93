/* SPDX-License-Identifier: MIT */
/* Walking messages and attributes with libmnl, and the length checks that it leaves to callers. */
#include "netlink/decode/attributes.h"

#include <string.h>
#include <unistd.h>

#include <linux/ila.h>
#include <linux/lwtunnel.h>

#include "base/prefix.h"

const struct nlmsghdr *fib__message_next(const void **next, size_t *left)
{
	const struct nlmsghdr *message = *next;
	int size = (int)*left;
	/* libmnl 1.0.4 takes a length of 2 GiB or more for a negative one, which fits anywhere. */
	if (!mnl_nlmsg_ok(message, size) || message->nlmsg_len > *left)
		return NULL;
	*next = mnl_nlmsg_next(message, &size);
	*left = (size_t)MAX(size, 0);
	return message;
}

void fib__attributes_in(struct attributes *attrs, const void *bytes, size_t size)
{
	const struct nlattr *attr = bytes;
	int left = (int)size;
	*attrs = (struct attributes){0};
	for (; left > 0 && mnl_attr_ok(attr, left); attr = mnl_attr_next(attr)) {
		const uint16_t type = mnl_attr_get_type(attr);
		if (type < ATTRIBUTE_TYPES)
			attrs->at[type] = attr;
		else
			attrs->has_later_type = true;
		left -= MNL_ALIGN(attr->nla_len);
	}
	attrs->malformed = left > 0;
}

const void *fib__attributes_of(struct attributes *attrs, const struct nlmsghdr *message,
			       size_t header_size)
{
	const size_t size = mnl_nlmsg_get_payload_len(message),
		     start = (size_t)MNL_ALIGN((int)header_size);
	if (size < start)
		return NULL;
	const char *payload = mnl_nlmsg_get_payload(message);
	fib__attributes_in(attrs, payload + start, size - start);
	return payload;
}

void fib__attributes_nested(struct attributes *inner, const struct attributes *outer, int type)
{
	const struct nlattr *nest = outer->at[type];
	fib__attributes_in(inner, nest ? mnl_attr_get_payload(nest) : NULL,
			   nest ? mnl_attr_get_payload_len(nest) : 0);
	inner->malformed |= outer->malformed;
}

bool fib__attribute_copy(struct attributes *attrs, int type, void *out, size_t size)
{
	const struct nlattr *attr = attrs->at[type];
	if (!attr)
		return false;
	if (mnl_attr_get_payload_len(attr) != size) {
		attrs->malformed = true;
		return false;
	}
	memcpy(out, mnl_attr_get_payload(attr), size);
	return true;
}

struct fib_prefix fib__attribute_address(struct attributes *attrs, int type, uint8_t family)
{
	struct in6_addr bytes;
	const bool is_there = fib__attribute_copy(attrs, type, &bytes, address_size(family));
	return address_from(is_there ? family : 0, &bytes);
}

struct fib_prefix fib__attribute_prefix(struct attributes *attrs, int type, uint8_t family,
					uint8_t len)
{
	struct fib_prefix prefix = {.addr.v6 = IN6ADDR_ANY_INIT, .len = len, .family = family};
	const bool is_there = fib__attribute_copy(attrs, type, &prefix.addr, address_size(family));
	if (len > address_bits(family) || (len && !is_there)) {
		attrs->malformed = true;
		prefix.len = 0;
	}
	return prefix;
}

void fib__attribute_text(struct attributes *attrs, int type, char *out, size_t size)
{
	const struct nlattr *attr = attrs->at[type];
	if (!attr)
		return;
	if (mnl_attr_validate(attr, MNL_TYPE_NUL_STRING) < 0 ||
	    mnl_attr_get_payload_len(attr) > size)
		attrs->malformed = true;
	else
		memcpy(out, mnl_attr_get_str(attr), strlen(mnl_attr_get_str(attr)) + 1);
}

bool fib__attribute_is(struct attributes *attrs, int type, const char *text)
{
	const struct nlattr *attr = attrs->at[type];
	if (!attr)
		return false;
	if (mnl_attr_validate(attr, MNL_TYPE_NUL_STRING) == 0)
		return strcmp(mnl_attr_get_str(attr), text) == 0;
	attrs->malformed = true;
	return false;
}

/*
 * These kinds start with a 64-bit value. Some machines pad it by where it falls in the datagram, so
 * one route would have other bytes in a dump than in its notification.
 */
static bool is_padding(const struct nlattr *first, uint16_t kind)
{
	const uint16_t type = mnl_attr_get_type(first);
	return mnl_attr_get_payload_len(first) == 0 &&
	       ((kind == LWTUNNEL_ENCAP_IP && type == LWTUNNEL_IP_PAD) ||
		(kind == LWTUNNEL_ENCAP_IP6 && type == LWTUNNEL_IP6_PAD) ||
		(kind == LWTUNNEL_ENCAP_ILA && type == ILA_ATTR_PAD));
}

struct fib_encap fib__attribute_encap(struct attributes *attrs, int kind_type, int data_type)
{
	const struct nlattr *data = attrs->at[data_type];
	const uint16_t kind = attribute_u16(attrs, kind_type, 0);
	if (!data && !kind)
		return (struct fib_encap){0};
	/* Half of the pair must not pass for a plain path. Every kind nests attributes. */
	struct attributes inner;
	fib__attributes_nested(&inner, attrs, data_type);
	attrs->malformed = inner.malformed || !data || !kind;
	if (attrs->malformed)
		return (struct fib_encap){0};
	const char *bytes = mnl_attr_get_payload(data);
	const uint16_t size = mnl_attr_get_payload_len(data);
	const uint16_t padding = size && is_padding((const void *)bytes, kind) ? sizeof(*data) : 0;
	return (struct fib_encap){bytes + padding, (uint16_t)(size - padding), kind};
}

int64_t fib__ticks_to_ms(int64_t ticks)
{
	return ticks ? ticks * 1000 / sysconf(_SC_CLK_TCK) : 0;
}
