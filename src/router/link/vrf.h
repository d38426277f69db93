/* SPDX-License-Identifier: MIT */
/* VRFs, and the links that move between them. */
#ifndef FIB_ROUTER_LINK_VRF_H
#define FIB_ROUTER_LINK_VRF_H

#include "router/link/connected.h"

/* Find the VRF that @config asks for. @link is NULL if it is new. Return: 0 or why it cannot be. */
int fib__vrf_find(const struct fib_router *router, uint32_t ifindex, struct link *link,
		  const struct fib_link_config *config, struct link **vrf);

/* Make a link that is yet to be published a VRF. After an error it is none. */
int fib__vrf_open(struct fib_router *router, struct link *link, uint32_t table, bool brings_rule);

/* Take a link that is going out of its VRF, or end the VRF that it is, which has no members. */
void fib__vrf_close(struct fib_router *router, struct link *link);

/* As fib__connected_prepare() and fib__connected_cancel(), for a @state that has another VRF. */
int fib__vrf_prepare_move(struct fib_router *router, struct link *link, struct link_state state);
void fib__vrf_cancel_move(struct fib_router *router, struct link *link, struct link_state state);

/* Complete the move, or put a new link into @vrf. It is about to have @flags. */
void fib__vrf_move(struct fib_router *router, struct link *link, struct link *vrf, uint32_t flags);

#endif
