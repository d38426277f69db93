/* SPDX-License-Identifier: MIT */
/* Choosing a source address, for `ip route get` on a route that prefers none. */
#ifndef TOOLS_BATCH_SOURCE_H
#define TOOLS_BATCH_SOURCE_H

#include "fibctl/batch/script.h"

/*
 * The source that Linux picks towards @to on a link, from the addresses in that link's VRF; of
 * family 0 if there is none. Only IPv4 heeds @scope.
 */
struct fib_prefix choose_source(const struct script *s, uint32_t ifindex,
				const struct fib_prefix *to, uint8_t scope);

#endif
