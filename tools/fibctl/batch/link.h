/* SPDX-License-Identifier: MIT */
/* What `ip link`, `ip address` and sysctl share. */
#ifndef TOOLS_BATCH_LINK_H
#define TOOLS_BATCH_LINK_H

#include "fibctl/batch/names.h"

/* Give the router's link the carrier and the settings that its device has now. */
int refresh_link(struct script *s, uint32_t ifindex);

/* List the links that the rest of the command selects, each followed by what @more prints. */
int show_links(struct script *s, int (*more)(struct script *s, uint32_t ifindex));

#endif
