/* SPDX-License-Identifier: MIT */
/* How a link's settings and those for "all" combine. */
#include "fibctl/batch/conf.h"

#include <libfib/router_types.h>

/* clang-format off */
const struct conf_setting conf_settings[CONF_COUNT] = {
	[CONF_FORWARDING4] = {"forwarding", 4, ALL_IS_COPIED, 0},
	[CONF_IGNORE_LINKDOWN4] = {"ignore_routes_with_linkdown", 4, ALL_IF_LARGER, FIB_LINK_IGNORE_LINKDOWN4},
	[CONF_RP_FILTER] = {"rp_filter", 4, ALL_IF_LARGER, FIB_LINK_RPF_STRICT},
	[CONF_SRC_VALID_MARK] = {"src_valid_mark", 4, ALL_IF_LARGER, FIB_LINK_SRC_VALID_MARK},
	[CONF_ACCEPT_LOCAL] = {"accept_local", 4, ALL_IF_LARGER, FIB_LINK_ACCEPT_LOCAL},
	[CONF_ROUTE_LOCALNET] = {"route_localnet", 4, ALL_IF_LARGER, 0},
	[CONF_PROMOTE_SECONDARIES] = {"promote_secondaries", 4, ALL_IF_LARGER, FIB_LINK_PROMOTE_SECONDARIES},
	[CONF_SEND_REDIRECTS] = {"send_redirects", 4, ALL_IF_LARGER, 0},
	[CONF_BC_FORWARDING] = {"bc_forwarding", 4, ALL_IF_SMALLER, 0},
	[CONF_FORWARDING6] = {"forwarding", 6, ALL_IS_COPIED, FIB_LINK_FORWARDING6},
	[CONF_IGNORE_LINKDOWN6] = {"ignore_routes_with_linkdown", 6, ALL_IS_COPIED, FIB_LINK_IGNORE_LINKDOWN6},
	[CONF_DISABLE_IPV6] = {"disable_ipv6", 6, ALL_IS_COPIED, FIB_LINK_NO_IPV6},
	[CONF_KEEP_ADDRESSES] = {"keep_addr_on_down", 6, ALL_UNLESS_ZERO, FIB_LINK_KEEP_ADDRESSES6},
	[CONF_USE_TEMPADDR] = {"use_tempaddr", 6, ALL_IS_IGNORED, 0},
	[CONF_OIF_ADDRESSES_ONLY] = {"use_oif_addrs_only", 6, ALL_IS_IGNORED, 0},
};
/* clang-format on */

int conf_value(const struct conf *link, const struct conf *all, enum conf_id id)
{
	const enum conf_all rule = conf_settings[id].all;

	if ((rule == ALL_IF_LARGER && all->of[id] > link->of[id]) ||
	    (rule == ALL_IF_SMALLER && all->of[id] < link->of[id]) ||
	    (rule == ALL_UNLESS_ZERO && all->of[id]))
		return all->of[id];
	return link->of[id];
}

uint32_t conf_link_flags(const struct conf *link, const struct conf *all)
{
	uint32_t flags = conf_value(link, all, CONF_RP_FILTER) > 1 ? FIB_LINK_RPF_LOOSE : 0;

	for (enum conf_id id = 0; id < CONF_COUNT; id++)
		if (conf_value(link, all, id) > 0)
			flags |= conf_settings[id].link_flag;
	return flags;
}
