/* SPDX-License-Identifier: MIT */
/* Reading big-endian data. An overrun yields zeros and is remembered, so one check covers many. */
#ifndef TOOLS_ROUTEFILE_BYTES_H
#define TOOLS_ROUTEFILE_BYTES_H

#include <libfib/fib.h>
#include <string.h>

struct bytes {
	const uint8_t *at;
	size_t length;
	bool overrun;
};

static inline struct bytes take_bytes(struct bytes *from, size_t length)
{
	if (length > from->length) {
		from->length = 0;
		from->overrun = true;
		return (struct bytes){from->at, 0, true};
	}
	from->at += length;
	from->length -= length;
	return (struct bytes){from->at - length, length, false};
}

static inline uint32_t take_number(struct bytes *from, size_t size)
{
	const struct bytes field = take_bytes(from, size);
	uint32_t value = 0;

	for (size_t i = 0; i < size && !field.overrun; i++)
		value = value << 8 | field.at[i];
	return value;
}

static inline struct fib_prefix take_address(struct bytes *from, bool ipv6)
{
	struct fib_prefix address = {.len = ipv6 ? 128 : 32, .family = ipv6 ? AF_INET6 : AF_INET};
	const struct bytes field = take_bytes(from, address.len / 8U);

	if (!field.overrun)
		memcpy(&address.addr, field.at, address.len / 8U);
	return address;
}

#endif
