/* SPDX-License-Identifier: MIT */
/* Writing rtnetlink messages, for the kernel, for FPM frames and for the decoder. */
#ifndef NETLINK_TEST_MESSAGE_H
#define NETLINK_TEST_MESSAGE_H

#include <libfib/router_types.h>

#include <libmnl/libmnl.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

/* Messages, end to end. Attributes may be added to the last one. */
struct messages {
	struct nlmsghdr *last;
	uint32_t words[16384];
};

size_t messages_size(const struct messages *messages);
void messages_clear(struct messages *messages);

/* Return: the new message's zeroed header of @header_size bytes. */
void *put_message(struct messages *messages, uint16_t type, size_t header_size);

/* A static unicast route in the main table, as yet without a path. */
struct rtmsg *put_route(struct messages *messages, uint16_t type, struct fib_prefix dst);

void put_address(struct messages *messages, uint16_t type, struct fib_prefix address);
void put_u32(struct messages *messages, uint16_t type, uint32_t value);

/* One path of an RTA_MULTIPATH that mnl_attr_nest_start() has opened. */
void put_path(struct messages *messages, struct fib_prefix gateway, uint32_t ifindex,
	      uint8_t wire_weight);

/* One MPLS label, as the attribute @type and the one for its kind. */
void put_label(struct messages *messages, uint16_t kind_type, uint16_t type, uint32_t label);

/* Make the group that was just put resilient. */
void put_resilience(struct messages *messages, uint16_t buckets);

void put_nexthop(struct messages *messages, uint32_t id, struct fib_prefix gateway,
		 uint32_t ifindex);
void put_group(struct messages *messages, uint32_t id, const struct nexthop_grp *members,
	       size_t count);

#endif
