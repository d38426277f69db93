/* SPDX-License-Identifier: MIT */
/* Writing rtnetlink messages with libmnl. */
#include "message.h"

#include <arpa/inet.h>

#include <linux/lwtunnel.h>
#include <linux/mpls_iptunnel.h>

size_t messages_size(const struct messages *messages)
{
	if (!messages->last)
		return 0;
	return (size_t)((char *)mnl_nlmsg_get_payload_tail(messages->last) -
			(const char *)messages->words);
}

void messages_clear(struct messages *messages)
{
	messages->last = NULL;
}

void *put_message(struct messages *messages, uint16_t type, size_t header_size)
{
	messages->last = mnl_nlmsg_put_header((char *)messages->words + messages_size(messages));
	messages->last->nlmsg_type = type;
	messages->last->nlmsg_flags = NLM_F_REQUEST;
	return mnl_nlmsg_put_extra_header(messages->last, header_size);
}

struct rtmsg *put_route(struct messages *messages, uint16_t type, struct fib_prefix dst)
{
	struct rtmsg *header = put_message(messages, type, sizeof(*header));
	*header = (struct rtmsg){.rtm_family = dst.family,
				 .rtm_dst_len = dst.len,
				 .rtm_table = RT_TABLE_MAIN,
				 .rtm_protocol = RTPROT_STATIC,
				 .rtm_type = RTN_UNICAST};
	if (type == RTM_NEWROUTE)
		messages->last->nlmsg_flags |= NLM_F_CREATE | NLM_F_REPLACE;
	put_address(messages, RTA_DST, dst);
	return header;
}

void put_address(struct messages *messages, uint16_t type, struct fib_prefix address)
{
	const size_t size =
		address.family == AF_INET ? sizeof(address.addr.v4) : sizeof(address.addr.v6);
	mnl_attr_put(messages->last, type, size, &address.addr);
}

void put_u32(struct messages *messages, uint16_t type, uint32_t value)
{
	mnl_attr_put_u32(messages->last, type, value);
}

void put_path(struct messages *messages, struct fib_prefix gateway, uint32_t ifindex,
	      uint8_t wire_weight)
{
	struct rtnexthop *path = mnl_nlmsg_put_extra_header(messages->last, sizeof(*path));
	put_address(messages, RTA_GATEWAY, gateway);
	path->rtnh_len =
		(uint16_t)((char *)mnl_nlmsg_get_payload_tail(messages->last) - (char *)path);
	path->rtnh_ifindex = (int)ifindex;
	path->rtnh_hops = wire_weight;
}

void put_label(struct messages *messages, uint16_t kind_type, uint16_t type, uint32_t label)
{
	mnl_attr_put_u16(messages->last, kind_type, LWTUNNEL_ENCAP_MPLS);
	struct nlattr *nest = mnl_attr_nest_start(messages->last, type);
	put_u32(messages, MPLS_IPTUNNEL_DST, htonl(label << 12 | 1 << 8));
	mnl_attr_nest_end(messages->last, nest);
}

void put_resilience(struct messages *messages, uint16_t buckets)
{
	mnl_attr_put_u16(messages->last, NHA_GROUP_TYPE, NEXTHOP_GRP_TYPE_RES);
	struct nlattr *nest = mnl_attr_nest_start(messages->last, NHA_RES_GROUP);
	mnl_attr_put_u16(messages->last, NHA_RES_GROUP_BUCKETS, buckets);
	mnl_attr_nest_end(messages->last, nest);
}

void put_nexthop(struct messages *messages, uint32_t id, struct fib_prefix gateway,
		 uint32_t ifindex)
{
	struct nhmsg *header = put_message(messages, RTM_NEWNEXTHOP, sizeof(*header));
	header->nh_family = gateway.family;
	put_u32(messages, NHA_ID, id);
	put_address(messages, NHA_GATEWAY, gateway);
	put_u32(messages, NHA_OIF, ifindex);
}

void put_group(struct messages *messages, uint32_t id, const struct nexthop_grp *members,
	       size_t count)
{
	put_message(messages, RTM_NEWNEXTHOP, sizeof(struct nhmsg));
	put_u32(messages, NHA_ID, id);
	mnl_attr_put(messages->last, NHA_GROUP, count * sizeof(*members), members);
}
