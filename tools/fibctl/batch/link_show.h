/* SPDX-License-Identifier: MIT */
/* The listing that `ip link` and `ip address` share. */
#ifndef TOOLS_BATCH_LINK_SHOW_H
#define TOOLS_BATCH_LINK_SHOW_H

#include "fibctl/batch/names.h"

/* List the links that the rest of the command selects, each followed by what @more prints. */
int show_links(struct script *s, int (*more)(struct script *s, uint32_t ifindex));

#endif
