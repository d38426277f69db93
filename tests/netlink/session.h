/* SPDX-License-Identifier: MIT */
/*
 * ip, kept running in the current namespace, for the guest, where a program takes a tenth of a
 * second to start. It remembers the names of links, so none may be renamed meanwhile.
 */
#ifndef NETLINK_TEST_SESSION_H
#define NETLINK_TEST_SESSION_H

void sessions_open(void);
void sessions_close(void);

/* Run a change, which the kernel may refuse. @family may be AF_UNSPEC. */
void session_run(int family, const char *command);

/* What ip prints for every route of @family, to be freed. Without sessions, it starts an ip. */
char *routes_as_json(int family);

#endif
