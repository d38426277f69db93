/* SPDX-License-Identifier: MIT */
/*
 * lab-send [--count N] [--rate N] [--damage] INTERFACE MAC <DESTINATIONS
 *
 * The lab's traffic: small UDP packets to the discard port, from the host on network 1, each of
 * another flow. It goes round the addresses on standard input until a limit or SIGTERM, then prints
 * how many it sent.
 */
#include <getopt.h>
#include <inttypes.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ether.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "fibrouter/system.h"
#include "fibrouter/wire.h"

enum { FRAME = 64, BURST = 32, MAX_DESTINATIONS = 1 << 22 };

/* How much of a stall is made up for. More would turn a steady rate into floods. */
#define CATCH_UP (50 * MILLISECOND)

struct job {
	uint64_t count, rate;
	bool damage;
	struct fib_prefix *destinations;
	size_t destination_count;
	struct ether_addr router;
};

static volatile sig_atomic_t stopping;

static void on_signal(int number)
{
	stopping = number;
}

static uint8_t *put_ip4(uint8_t *ip, const struct fib_prefix *to, bool damage)
{
	ip[0] = 0x45;
	put16(ip + IP4_LENGTH, FRAME - ETHERNET_HEADER);
	ip[IP4_TTL] = 8;
	ip[IP4_PROTOCOL] = IPPROTO_UDP;
	memcpy(ip + IP4_SRC, (uint8_t[]){10, 0, 1, 2}, 4);
	memcpy(ip + IP4_DST, &to->addr.v4, 4);
	ip4_seal(ip);
	ip[IP4_TOS] = damage;
	return ip + IP4_HEADER;
}

static uint8_t *put_ip6(uint8_t *ip, const struct fib_prefix *to, bool damage)
{
	ip[0] = 0x60;
	put16(ip + IP6_LENGTH, (size_t)FRAME - ETHERNET_HEADER - IP6_HEADER + damage);
	ip[IP6_NEXT] = IPPROTO_UDP;
	ip[IP6_HOPS] = 8;
	memcpy(ip + IP6_SRC, (uint8_t[16]){0x20, 0x01, 0x0d, 0xb8, [7] = 1, [15] = 2}, 16);
	memcpy(ip + IP6_DST, &to->addr.v6, 16);
	return ip + IP6_HEADER;
}

/* No host takes these in, so UDP's checksum is left out. */
static void build(const struct job *job, uint64_t serial, uint8_t frame[FRAME])
{
	const struct fib_prefix *to = &job->destinations[serial % job->destination_count];
	uint8_t *ip = frame + ETHERNET_HEADER;

	memset(frame, 0, FRAME);
	memcpy(frame + ETHERNET_DST, &job->router, MAC_SIZE);
	frame[ETHERNET_SRC] = 2;
	put16(frame + ETHERNET_TYPE, to->family == AF_INET ? ETHERTYPE_IP : ETHERTYPE_IPV6);
	uint8_t *udp = (to->family == AF_INET ? put_ip4 : put_ip6)(ip, to, job->damage);
	put16(udp, 1024 + (size_t)(serial % 60000));
	put16(udp + 2, 9);
	put16(udp + 4, (size_t)(frame + FRAME - udp));
}

static void read_destinations(struct job *job)
{
	char line[128];
	const char *cause;

	job->destinations = cli_need(calloc(MAX_DESTINATIONS, sizeof(*job->destinations)));
	while (job->destination_count < MAX_DESTINATIONS && fgets(line, sizeof(line), stdin)) {
		if (fib_parse_address(&job->destinations[job->destination_count++], line,
				      strcspn(line, "\n"), &cause))
			cli_die("line %zu: %s", job->destination_count, cause);
	}
	if (job->destination_count == 0)
		cli_die("no destinations");
}

static uint64_t send_all(const struct job *job, int fd)
{
	uint8_t frames[BURST][FRAME];
	struct iovec parts[BURST];
	struct mmsghdr messages[BURST];
	uint64_t sent = 0, due = clock_ns();

	while (!stopping && sent < job->count) {
		const uint64_t now = clock_ns();
		const unsigned int n =
			job->count - sent < BURST ? (unsigned int)(job->count - sent) : BURST;
		for (unsigned int i = 0; i < n; i++) {
			build(job, sent + i, frames[i]);
			parts[i] = (struct iovec){frames[i], FRAME};
			messages[i] = (struct mmsghdr){
				.msg_hdr = {.msg_iov = &parts[i], .msg_iovlen = 1}};
		}
		sent += (uint64_t)must(sendmmsg(fd, messages, n, 0), "send");
		if (job->rate) {
			due = (due + CATCH_UP < now ? now - CATCH_UP : due) +
			      n * SECOND / job->rate;
			const struct timespec until = {(time_t)(due / SECOND),
						       (long)(due % SECOND)};
			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
		}
	}
	return sent;
}

static void parse_options(struct job *job, int argc, char **argv)
{
	static const struct option known[] = {{"count", required_argument, NULL, 'c'},
					      {"rate", required_argument, NULL, 'r'},
					      {"damage", no_argument, NULL, 'd'},
					      {0}};

	for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
		if (option == 'c')
			job->count = cli_number("--count", optarg, 1, 100000000);
		else if (option == 'r')
			job->rate = cli_number("--rate", optarg, 1, 10000000);
		else if (option == 'd')
			job->damage = true;
		else
			exit(CLI_TROUBLE);
	}
	if (argc - optind != 2 || !ether_aton_r(argv[optind + 1], &job->router))
		cli_die("give an interface and its router's hardware address");
}

int main(int argc, char **argv)
{
	struct job job = {.count = UINT64_MAX};
	struct sockaddr_ll link = {.sll_family = AF_PACKET};

	parse_options(&job, argc, argv);
	signal(SIGTERM, on_signal);
	read_destinations(&job);
	link.sll_ifindex = (int)if_nametoindex(argv[optind]);
	const int fd = must(socket(AF_PACKET, SOCK_RAW, 0), "open a packet socket");
	must(bind(fd, (struct sockaddr *)&link, sizeof(link)), "bind to the interface");
	printf("%" PRIu64 "\n", send_all(&job, fd));
	free(job.destinations);
	return cli_finish(CLI_OK);
}
