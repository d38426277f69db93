/* SPDX-License-Identifier: MIT */
/* The links that a flow names, and the VRF that they put it in. */
#ifndef FIB_ROUTER_LOOKUP_FLOW_LINKS_H
#define FIB_ROUTER_LOOKUP_FLOW_LINKS_H

#include "router/lookup/types.h"

/* What the "iif" or the "oif" of a rule may name. Either may be NULL. */
struct flow_side {
	const struct link *link, *vrf;
};

struct flow_links {
	struct flow_side in, out; /* at most one has a VRF */
	const struct link *vrf;
};

/* Return: false if the flow names a VRF that does not exist. */
ALWAYS_INLINE bool flow_links_find(const struct fib_router *router, const struct fib_flow *flow,
				   struct flow_links *links)
{
	const struct link *in = link_find(router, flow->iif ? flow->iif : FIB_LOOPBACK);
	const struct link *out = flow->oif ? link_find(router, flow->oif) : NULL;
	const struct link *vrf = out ? FOLLOW(out->vrf) : NULL;
	bool is_by_output = vrf != NULL;
	if (flow->flags & FIB_FLOW_VRF) {
		vrf = flow->vrf ? link_find(router, flow->vrf) : NULL;
		if (flow->vrf && !(vrf && link_is_vrf(vrf)))
			return false;
		is_by_output = !flow->iif;
	} else if (!vrf && in) {
		vrf = FOLLOW(in->vrf);
	}
	*links = (struct flow_links){
		{in, is_by_output ? NULL : vrf}, {out, is_by_output ? vrf : NULL}, vrf};
	return true;
}

#endif
