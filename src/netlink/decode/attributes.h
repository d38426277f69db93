/* SPDX-License-Identifier: MIT */
/*
 * The attributes of a message, by type. Every read checks its length. A bad one yields zero and
 * sets @malformed, so a decoder reads all that it wants and asks once, at the end.
 */
#ifndef FIB_NETLINK_DECODE_ATTRIBUTES_H
#define FIB_NETLINK_DECODE_ATTRIBUTES_H

#include <libfib/router_types.h>

#include <libmnl/libmnl.h>

#define ATTRIBUTE_TYPES 32

struct attributes {
	const struct nlattr *at[ATTRIBUTE_TYPES];
	bool has_later_type; /* one that @at has no room for */
	bool malformed;
};

/* Take the next message off the @left bytes at @next. NULL if they hold no whole one. */
const struct nlmsghdr *fib__message_next(const void **next, size_t *left);

/* Return: the message's fixed header of @header_size bytes, or NULL if it is too short. */
const void *fib__attributes_of(struct attributes *attrs, const struct nlmsghdr *message,
			       size_t header_size);

void fib__attributes_in(struct attributes *attrs, const void *bytes, size_t size);

/* Those inside attribute @type of @outer, or none. @inner inherits @malformed. */
void fib__attributes_nested(struct attributes *inner, const struct attributes *outer, int type);

/* Return: whether the attribute is there with @size bytes. Otherwise @out is left alone. */
bool fib__attribute_copy(struct attributes *attrs, int type, void *out, size_t size);

/* A host prefix, or all zero if the attribute is absent. */
struct fib_prefix fib__attribute_address(struct attributes *attrs, int type, uint8_t family);

/* The attribute may be absent if @len is 0. */
struct fib_prefix fib__attribute_prefix(struct attributes *attrs, int type, uint8_t family,
					uint8_t len);

/* @out has @size bytes, and is left alone if the attribute is absent. */
void fib__attribute_text(struct attributes *attrs, int type, char *out, size_t size);

/* Whether attribute @type is the string @text. */
bool fib__attribute_is(struct attributes *attrs, int type, const char *text);

/* The pair of attributes that make an encapsulation, which points into the message; or zero. */
struct fib_encap fib__attribute_encap(struct attributes *attrs, int kind_type, int data_type);

/* Linux gives times in the ticks of times(). */
int64_t fib__ticks_to_ms(int64_t ticks);

static inline uint32_t attribute_u32(struct attributes *attrs, int type, uint32_t absent)
{
	if (attrs->at[type])
		fib__attribute_copy(attrs, type, &absent, sizeof(absent));
	return absent;
}

static inline uint16_t attribute_u16(struct attributes *attrs, int type, uint16_t absent)
{
	if (attrs->at[type])
		fib__attribute_copy(attrs, type, &absent, sizeof(absent));
	return absent;
}

static inline uint8_t attribute_u8(struct attributes *attrs, int type, uint8_t absent)
{
	if (attrs->at[type])
		fib__attribute_copy(attrs, type, &absent, sizeof(absent));
	return absent;
}

#endif
