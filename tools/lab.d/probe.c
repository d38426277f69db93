/* SPDX-License-Identifier: MIT */
/*
 * lab-probe INTERFACE MARKER <PROBES
 *
 * Sends a router one packet for each line of standard input, and prints the line with all that the
 * router sends for it, to any interface of this node. A line is words of NAME=VALUE: see take().
 * MARKER is such a line, for a packet that the router forwards. It follows each probe, so that its
 * arrival shows the router to be done. The router's hardware address is 02:00:00:00:00:01.
 */
#include <arpa/inet.h>
#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "fibrouter/system.h"
#include "fibrouter/wire.h"

enum { MARKER_PROTOCOL = 253 /* for experiments: RFC 3692 */, MAX_BYTES = 128, MAX_PAYLOAD = 9000 };

struct probe {
	struct fib_prefix from, to;
	uint8_t tos, ttl, protocol;
	uint16_t fragment; /* IPv4's flags and offset */
	uint8_t tags[MAX_BYTES], data[MAX_BYTES];
	size_t tags_size, data_size;
	size_t payload; /* @data is padded with zeros to this size */
};

static size_t read_hex(uint8_t out[MAX_BYTES], const char *text)
{
	const size_t digits = strlen(text);

	if (digits % 2 || digits > 2 * MAX_BYTES || strspn(text, "0123456789abcdef") != digits)
		cli_die("'%s' is not up to %d bytes in hexadecimal", text, MAX_BYTES);
	for (size_t i = 0; i < digits / 2; i++)
		out[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
	return digits / 2;
}

static void read_address(struct fib_prefix *out, const char *text)
{
	const char *cause;

	if (fib_parse_address(out, text, strlen(text), &cause))
		cli_die("%s: %s", text, cause);
}

static void take(struct probe *probe, const char *name, const char *value)
{
	if (strcmp(name, "from") == 0)
		read_address(&probe->from, value);
	else if (strcmp(name, "to") == 0)
		read_address(&probe->to, value);
	else if (strcmp(name, "tos") == 0)
		probe->tos = (uint8_t)cli_number(name, value, 0, UINT8_MAX);
	else if (strcmp(name, "ttl") == 0)
		probe->ttl = (uint8_t)cli_number(name, value, 0, UINT8_MAX);
	else if (strcmp(name, "protocol") == 0)
		probe->protocol = (uint8_t)cli_number(name, value, 0, UINT8_MAX);
	else if (strcmp(name, "fragment") == 0)
		probe->fragment = (uint16_t)cli_number(name, value, 0, UINT16_MAX);
	else if (strcmp(name, "payload") == 0)
		probe->payload = (size_t)cli_number(name, value, 0, MAX_PAYLOAD);
	else if (strcmp(name, "tags") == 0)
		probe->tags_size = read_hex(probe->tags, value);
	else if (strcmp(name, "data") == 0)
		probe->data_size = read_hex(probe->data, value);
	else
		cli_die("a probe has no '%s'", name);
}

static struct probe read_probe(char *line)
{
	struct probe probe = {.ttl = 9, .protocol = IPPROTO_UDP, .fragment = IP_DF};

	for (char *value; (value = strsep(&line, " "));) {
		const char *name = strsep(&value, "=");
		take(&probe, name, value ? value : "");
	}
	if (!probe.to.family || probe.from.family != probe.to.family)
		cli_die("a probe goes from= and to= addresses of one family");
	if (probe.payload < probe.data_size)
		probe.payload = probe.data_size;
	return probe;
}

static void send_probe(int fd, uint32_t ifindex, const struct probe *probe)
{
	uint8_t frame[ETHERNET_HEADER + MAX_BYTES + IP6_HEADER + MAX_PAYLOAD] = {2, [5] = 1,
										 2, [11] = 2};
	uint8_t *ip = frame + ETHERNET_HEADER + probe->tags_size;
	const bool ip4 = probe->to.family == AF_INET;
	uint8_t *payload = ip + (ip4 ? IP4_HEADER : IP6_HEADER);
	const struct sockaddr_ll link = {.sll_family = AF_PACKET, .sll_ifindex = (int)ifindex};

	memcpy(frame + ETHERNET_TYPE, probe->tags, probe->tags_size);
	put16(ip - 2, ip4 ? ETHERTYPE_IP : ETHERTYPE_IPV6);
	if (ip4) {
		put16(ip, 0x4500U | probe->tos);
		put16(ip + IP4_LENGTH, IP4_HEADER + probe->payload);
		put16(ip + IP4_ID, 1);
		put16(ip + IP4_FRAGMENT, probe->fragment);
		ip[IP4_TTL] = probe->ttl;
		ip[IP4_PROTOCOL] = probe->protocol;
		memcpy(ip + IP4_SRC, &probe->from.addr.v4, 4);
		memcpy(ip + IP4_DST, &probe->to.addr.v4, 4);
		ip4_seal(ip);
	} else {
		put16(ip, 0x6000U | (unsigned int)probe->tos << 4);
		put16(ip + IP6_LENGTH, probe->payload);
		ip[IP6_NEXT] = probe->protocol;
		ip[IP6_HOPS] = probe->ttl;
		memcpy(ip + IP6_SRC, &probe->from.addr.v6, 16);
		memcpy(ip + IP6_DST, &probe->to.addr.v6, 16);
	}
	memcpy(payload, probe->data, probe->data_size);
	must((int)sendto(fd, frame, (size_t)(payload - frame) + probe->payload, 0,
			 (const struct sockaddr *)&link, sizeof(link)),
	     "send");
}

/* It leaves out what varies from one error to the next: IPv4's id and IPv6's flow label. */
static void print_packet(const char *interface, const uint8_t *ip, size_t size)
{
	const bool ip4 = ip[0] >> 4 == 4;
	const int family = ip4 ? AF_INET : AF_INET6;
	const size_t header = ip4 ? ip4_header_size(ip) : IP6_HEADER;
	const uint8_t protocol = ip[ip4 ? IP4_PROTOCOL : IP6_NEXT];
	char from[INET6_ADDRSTRLEN], to[INET6_ADDRSTRLEN];
	uint32_t hash = 0;

	printf(" [%s %s > %s", interface,
	       inet_ntop(family, ip + (ip4 ? IP4_SRC : IP6_SRC), from, sizeof(from)),
	       inet_ntop(family, ip + (ip4 ? IP4_DST : IP6_DST), to, sizeof(to)));
	if (protocol == (ip4 ? IPPROTO_ICMP : IPPROTO_ICMPV6) && size >= header + 8)
		printf(" icmp=%u/%u/%u", ip[header], ip[header + 1], get32(ip + header + 4));
	printf(" tos=0x%02x ttl=%u", ip4 ? ip[IP4_TOS] : get16(ip) >> 4 & 0xff,
	       ip[ip4 ? IP4_TTL : IP6_HOPS]);
	if (ip4)
		printf(" fragment=0x%04x", get16(ip + IP4_FRAGMENT));
	for (size_t i = header; i < size; i++)
		hash = hash * 31 + ip[i];
	printf(" size=%zu payload=%08x]", size, hash);
}

static void print_until_marker(int fd)
{
	static uint8_t frame[FRAME_MAX];
	const uint8_t *ip = frame + ETHERNET_HEADER;

	for (;;) {
		struct sockaddr_ll link = {0};
		socklen_t link_size = sizeof(link);
		char interface[IF_NAMESIZE] = "";
		const size_t size =
			(size_t)must((int)recvfrom(fd, frame, sizeof(frame), 0,
						   (struct sockaddr *)&link, &link_size),
				     "wait for the marker");
		const uint16_t type = get16(frame + ETHERNET_TYPE);

		if (link.sll_pkttype != PACKET_HOST)
			continue;
		if_indextoname((unsigned int)link.sll_ifindex, interface);
		if (type != ETHERTYPE_IP && type != ETHERTYPE_IPV6)
			printf(" [%s type=0x%04x]", interface, type);
		else if (ip[type == ETHERTYPE_IP ? IP4_PROTOCOL : IP6_NEXT] == MARKER_PROTOCOL)
			return;
		else
			print_packet(interface, ip, size - ETHERNET_HEADER);
	}
}

int main(int argc, char **argv)
{
	const struct timeval patience = {.tv_sec = 60};
	const uint32_t ifindex = argc == 3 ? if_nametoindex(argv[1]) : 0;
	char line[1024];

	if (!ifindex)
		cli_die("give an interface and a marker");
	struct probe marker = read_probe(argv[2]);
	marker.protocol = MARKER_PROTOCOL;
	const int fd = must(socket(AF_PACKET, SOCK_RAW, htons(ETH_P_ALL)), "open a packet socket");
	must(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)), "set a timeout");

	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		printf("%s %s:", argv[1], line);
		const struct probe probe = read_probe(line);
		send_probe(fd, ifindex, &probe);
		send_probe(fd, ifindex, &marker);
		print_until_marker(fd);
		putchar('\n');
	}
	return cli_finish(CLI_OK);
}
