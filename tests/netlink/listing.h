/* SPDX-License-Identifier: MIT */
/* A router and the kernel as text of one form, so that they can be compared. Free the results. */
#ifndef NETLINK_TEST_LISTING_H
#define NETLINK_TEST_LISTING_H

#include <libfib/router.h>

/* A line for each thing of @kinds. Lines are sorted, except where their order has a meaning. */
char *list_router(const struct fib_router *router, unsigned int kinds);

/* As list_router() for routes, from what ip prints, and so without the decoder under test. */
char *list_kernel_routes(bool takes_encap);

/* Return: whether the texts are equal. If not, and @says_why, the first difference is printed. */
bool listings_agree(const char *mirrored, const char *expected, bool says_why);

#endif
