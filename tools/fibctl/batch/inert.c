/* SPDX-License-Identifier: MIT */
/* The one list of settings that cannot affect routing. */
#include "fibctl/batch/inert.h"

#include <fnmatch.h>
#include <string.h>

/* clang-format off */
static const struct group {
	enum inert_place place;
	unsigned int values; /* the words that follow each */
	const char *patterns; /* as for the shell, apart by spaces */
} groups[] = {
	{INERT_LINK, 1,
	 "address broadcast brd alias txqueuelen txqlen qlen numtxqueues numrxqueues arp multicast "
	 "allmulticast promisc dynamic trailers gso_max_size gso_max_segs gro_max_size addrgenmode"},
	{INERT_LINK_TYPE, 1,
	 /* Tunnels, VLANs and their kin. */
	 "id vni protocol mode local remote group dstport ttl hoplimit tos tclass dsfield df flowlabel "
	 "key ikey okey encaplimit encap encap-sport encap-dport fwmark if_id ageing maxaddress "
	 "erspan erspan_ver reorder_hdr gvrp mvrp port encrypt cipher bcqueuelen "
	 /* Bridges. */
	 "stp_state forward_delay hello_time max_age ageing_time priority vlan_filtering vlan_protocol "
	 "vlan_default_pvid vlan_stats_enabled group_fwd_mask mcast_* nf_call_* "
	 /* Bonds. */
	 "miimon updelay downdelay lacp_rate xmit_hash_policy primary primary_reselect ad_select "
	 "arp_interval arp_ip_target fail_over_mac"},
	{INERT_LINK_TYPE, 2, "srcport"},
	{INERT_LINK_TYPE, 0,
	 "external learning nolearning proxy noproxy l2miss l3miss rsc gbp gpe udpcsum noudpcsum "
	 "udp6zerocsum[tr]x noudp6zerocsum[tr]x pmtudisc nopmtudisc ignore-df seq [io]seq csum [io]csum "
	 "bridge private vepa nopromisc vnifilter"},
	{INERT_PORT, 1,
	 "priority cost hairpin learning flood mcast_* bcast_flood guard root_block fastleave "
	 "proxy_arp neigh_suppress vlan_tunnel isolated queue_id prio"},
	{INERT_TUNTAP, 1, "user group"},
	{INERT_TUNTAP, 0, "pi one_queue vnet_hdr multi_queue"},
	{INERT_ADDRESS, 1, "proto"},
	{INERT_ADDRESS, 0, "nodad optimistic mngtmpaddr autojoin dynamic"},
	{INERT_NEIGHBOUR, 1, "lladdr nud protocol"},
	{INERT_NEIGHBOUR, 0, "proxy router extern_learn managed use all"},
	/* What `route show` prints of a route's state, so that its lines can be pasted. */
	{INERT_ROUTE, 0, "linkdown offload trap rt_offload rt_trap rt_offload_failed"},
	{INERT_CONF, 0,
	 "arp_* proxy_arp* proxy_ndp ndisc_* accept_ra* ra_* router_solicit* autoconf addr_gen_mode "
	 "accept_dad dad_transmits enhanced_dad optimistic_dad temp_*_lft max_addresses stable_secret "
	 "accept_redirects secure_redirects shared_media accept_source_route log_martians hop_limit "
	 "drop_* force_igmp_version force_mld_version disable_policy disable_xfrm seg6_enabled"},
	{INERT_SYSCTL, 0,
	 "net.core.* net.bridge.* net.netfilter.* net.nf_conntrack_max net.mpls.* net.ipv[46].neigh.* "
	 "net.ipv4.tcp_* net.ipv4.udp_* net.ipv4.icmp_* net.ipv6.icmp.* net.ipv4.igmp_* "
	 "net.ipv4.ip_local_* net.ipv4.ip_default_ttl net.ipv4.ping_group_range "
	 "net.ipv[46].ip_nonlocal_bind net.ipv[46].fwmark_reflect net.ipv4.*_l3mdev_accept "
	 "net.ipv[46].route.max_size net.ipv[46].route.gc_* net.ipv[46].route.flush "
	 "net.ipv6.route.skip_notify_on_dev_down net.ipv4.nexthop_compat_mode "
	 /* They choose among equal paths, where a script's hash is not the kernel's in any case. */
	 "net.ipv[46].fib_multipath_*"},
};
/* clang-format on */

static const struct group *group_of(const char *name, enum inert_place place)
{
	for (size_t i = 0; i < sizeof(groups) / sizeof(groups[0]); i++) {
		for (const char *at = groups[i].patterns; groups[i].place == place && *at;) {
			const int length = (int)strcspn(at, " ");
			char pattern[64];

			snprintf(pattern, sizeof(pattern), "%.*s", length, at);
			if (fnmatch(pattern, name, FNM_CASEFOLD) == 0)
				return &groups[i];
			at += length + (at[length] == ' ');
		}
	}
	return NULL;
}

bool is_inert(const char *name, enum inert_place place)
{
	return group_of(name, place) != NULL;
}

bool accept_inert(struct script *s, enum inert_place place)
{
	const struct group *group = group_of(peek_word(s), place);

	for (unsigned int i = 0; group && i <= group->values; i++)
		take_word(s);
	return group != NULL;
}
