/* SPDX-License-Identifier: MIT */
/* Building and changing the tests' namespace, with ip and with raw messages. */
#include "network.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "message.h"
#include "support/netns.h"
#include "support/prefix.h"
#include "support/test.h"

#define MESSAGES_A_SEND 128 /* so few that an error for each fits in the socket */

static void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "failed: %s\n", what);
	abort();
}

static FILE *start(const char *command, const char *mode)
{
	FILE *pipe = popen(command, mode); /* NOLINT(cert-env33-c): the tests' own commands */
	require(pipe, command);
	return pipe;
}

static bool feed(const char *command, const char *lines)
{
	FILE *pipe = start(command, "we");
	fprintf(pipe, "%s\n", lines);
	return pclose(pipe) == 0;
}

bool ip_try(int family, const char *lines)
{
	return feed(family == AF_INET6 ? "exec ip -6 -force -batch - 2>/dev/null"
				       : "exec ip -force -batch - 2>/dev/null",
		    lines);
}

void ip(const char *format, ...)
{
	char *lines;
	va_list arguments;
	va_start(arguments, format);
	require(vasprintf(&lines, format, arguments) >= 0, format);
	va_end(arguments);
	require(feed("exec ip -batch -", lines), lines);
	free(lines);
}

char *output_of(const char *command)
{
	char *text = NULL;
	size_t room = 0;
	FILE *pipe = start(command, "re");
	const ssize_t size = getdelim(&text, &room, '\0', pipe);
	require(pclose(pipe) == 0 && text, command);
	text[size < 0 ? 0 : size] = '\0';
	return text;
}

bool set_sysctl(const char *path, int value)
{
	char full[128];
	snprintf(full, sizeof(full), "/proc/sys/net/%s", path);
	FILE *file = fopen(full, "we");
	if (!file)
		return false;
	fprintf(file, "%d\n", value);
	return fclose(file) == 0;
}

void network_require(void)
{
	signal(SIGPIPE, SIG_IGN);
	netns_enter_or_skip();
	if (ip_try(AF_INET, "link add v0 type veth peer name p0\nnexthop add id 1 blackhole") &&
	    set_sysctl("ipv6/conf/default/accept_dad", 0))
		return;
	skip_program("it needs ip, and a kernel with veth, IPv6 and next-hop objects");
}

void network_add_link(unsigned int n)
{
	ip("link add v%u index %u type veth peer name p%u index %u\n"
	   "link set p%u up\nlink set v%u up\n"
	   "address add 192.0.%u.9/24 dev v%u\naddress add 2001:db8:0:%u::9/64 dev v%u nodad",
	   n, V0 + n, n, V0 + LINKS + n, n, n, 2 + n, n, n, n);
}

void network_enter(void)
{
	require(netns_enter() == 0, "a new namespace");
	/* Automatic addresses would come at moments of their own. */
	require(set_sysctl("ipv6/conf/default/addr_gen_mode", 1) &&
			set_sysctl("ipv6/conf/default/accept_dad", 0),
		"sysctls");
	/* A new namespace inherits the machine's settings for IPv4. */
	require(set_sysctl("ipv4/conf/all/rp_filter", 0) &&
			set_sysctl("ipv4/conf/default/rp_filter", 0) &&
			set_sysctl("ipv4/conf/all/src_valid_mark", 0),
		"sysctls");
	for (unsigned int n = 0; n < LINKS; n++)
		network_add_link(n);
	/* Links come up in the background, and IPv6 then adds routes. Wait for the last of them. */
	free(output_of(
		"for try in $(seq 500); do"
		" [ $(ip -6 route show table local | grep -c 'dev [vp]') = 9 ] &&"
		" [ $(ip link show | grep -c 'state UP') = 6 ] && exit; sleep 0.02; done; false"));
}

static void send_all(struct mnl_socket *socket, struct messages *messages)
{
	require(mnl_socket_sendto(socket, messages->words, messages_size(messages)) > 0, "send");
	messages_clear(messages);
	while (mnl_socket_recvfrom(socket, messages->words, sizeof(messages->words)) > 0) {
		const struct nlmsgerr *answer = mnl_nlmsg_get_payload((void *)messages->words);
		require(answer->error == -ESRCH, strerror(-answer->error));
	}
}

void network_apply(const struct fib_change *changes, size_t count)
{
	struct fib_prefix gateways[] = {prefix_of("192.0.2.0"), prefix_of("2001:db8::")};
	struct messages *messages = calloc(1, sizeof(*messages));
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_NONBLOCK | SOCK_CLOEXEC);
	require(messages && socket, "a netlink socket");
	for (size_t i = 0; i < count; i++) {
		const struct fib_route *route = &changes[i].route;
		const bool is_ipv6 = route->dst.family == AF_INET6;
		const bool is_removal = changes[i].op == FIB_OP_REMOVE;
		put_route(messages, is_removal ? RTM_DELROUTE : RTM_NEWROUTE, route->dst);
		if (!is_removal) {
			gateways[is_ipv6].addr.v6.s6_addr[is_ipv6 ? 15 : 3] =
				(uint8_t)(10 + route->nexthop % 200);
			put_address(messages, RTA_GATEWAY, gateways[is_ipv6]);
			put_u32(messages, RTA_OIF, V0);
		}
		if ((i + 1) % MESSAGES_A_SEND == 0 || i + 1 == count)
			send_all(socket, messages);
	}
	mnl_socket_close(socket);
	free(messages);
}

struct fib_prefix numbered_prefix(int family, uint32_t number)
{
	struct fib_prefix prefix = prefix_of(family == AF_INET ? "16.0.0.0/24" : "2400::/48");
	uint8_t *last = &prefix.addr.v6.s6_addr[prefix.len / 8 - 1];
	for (; number; number >>= 8)
		*last-- |= (uint8_t)number;
	return prefix;
}

void network_apply_range(int family, enum fib_op op, uint32_t first, uint32_t count, uint32_t step)
{
	struct fib_change *changes = calloc(count, sizeof(*changes));
	require(changes, "memory");
	for (uint32_t i = 0; i < count; i++) {
		changes[i].route.dst = numbered_prefix(family, first + i * step);
		changes[i].op = op;
	}
	network_apply(changes, count);
	free(changes);
}
