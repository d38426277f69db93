/* SPDX-License-Identifier: MIT */
/* Address families as indexes of arrays. */
#ifndef TOOLS_CTL_FAMILY_H
#define TOOLS_CTL_FAMILY_H

#include <libfib/fib.h>

enum { IPV4, IPV6, FAMILIES };

static inline int family_index(int family)
{
	return family == AF_INET6 ? IPV6 : IPV4;
}

static inline int family_at(int index)
{
	return index == IPV6 ? AF_INET6 : AF_INET;
}

static inline const char *family_name(int index)
{
	return index == IPV6 ? "IPv6" : "IPv4";
}

#endif
