/* SPDX-License-Identifier: MIT */
/* Options and their help. */
#include "fibrouter/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

#include "common/cli.h"

static const char usage[] =
	"Usage: fibrouter [OPTION]... INTERFACE...\n"
	"Forward IPv4 and IPv6 between Ethernet interfaces, by the kernel's routes and rules.\n"
	"The kernel's own forwarding must be off for them.\n"
	"\n"
	"  --threads N          forwarding threads (1)\n"
	"  --ring N             frames that can wait, for each interface and thread (4096)\n"
	"  --engine E           flat, lpc or radix (flat)\n"
	"  --hash-ports         let TCP and UDP ports, too, choose among equal paths\n"
	"  --icmp-rate N        ICMP errors a second, and as many 'too big' (1000)\n"
	"  --no-bypass          let the kernel, and its firewall, see transit packets too\n"
	"  --fpm                take routes from FRR's dplane_fpm_nl\n"
	"  --fpm-address ADDR   where to listen for it (127.0.0.1); implies --fpm\n"
	"  --fpm-port N         its TCP port (2620); implies --fpm\n"
	"  --interval SECONDS   print the counters this often\n"
	"  --help, --version\n"
	"\n"
	"SIGUSR1 prints the counters. SIGTERM and SIGINT print them and stop.\n";

static const struct option known[] = {
	{"threads", required_argument, NULL, 't'},
	{"ring", required_argument, NULL, 'r'},
	{"engine", required_argument, NULL, 'e'},
	{"hash-ports", no_argument, NULL, 'H'},
	{"icmp-rate", required_argument, NULL, 'c'},
	{"fpm", no_argument, NULL, 'f'},
	{"fpm-address", required_argument, NULL, 'a'},
	{"fpm-port", required_argument, NULL, 'p'},
	{"interval", required_argument, NULL, 'i'},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, 'V'},
	{"no-bypass", no_argument, NULL, 'B'},
	{0},
};

static void take(struct options *options, int option, const char *value)
{
	const char *cause;

	if (option == 'f' || option == 'a' || option == 'p')
		options->mirror.flags |= FIB_MIRROR_FPM;
	switch (option) {
	case 't':
		options->threads = (size_t)cli_number("--threads", value, 1, MAX_THREADS);
		break;
	case 'r':
		options->ring_slots = (size_t)cli_number("--ring", value, 64, 1 << 18);
		break;
	case 'e':
		options->router.engine = cli_engine("--engine", value);
		break;
	case 'H':
		options->router.flags |= FIB_ROUTER_HASH_PORTS;
		break;
	case 'c':
		options->icmp_rate = cli_number("--icmp-rate", value, 0, 1000000);
		break;
	case 'B':
		options->bypass = false;
		break;
	case 'f':
		break;
	case 'a':
		if (fib_parse_address(&options->mirror.fpm_address, value, strlen(value), &cause))
			cli_die("--fpm-address takes an address, not '%s': %s", value, cause);
		break;
	case 'p':
		options->mirror.fpm_port = (uint16_t)cli_number("--fpm-port", value, 1, UINT16_MAX);
		break;
	case 'i':
		options->interval = cli_number("--interval", value, 1, 86400);
		break;
	case 'h':
		fputs(usage, stdout);
		exit(cli_finish(CLI_OK));
	case 'V':
		cli_print_version();
		exit(cli_finish(CLI_OK));
	default:
		cli_die("see --help");
	}
}

void options_parse(struct options *options, int argc, char **argv)
{
	*options = (struct options){
		.router.size = sizeof(options->router),
		.mirror = {.size = sizeof(options->mirror), .router = &options->router},
		.threads = 1,
		.ring_slots = 4096,
		.bypass = true,
		.icmp_rate = 1000,
	};
	for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;)
		take(options, option, optarg);
	if (optind == argc)
		cli_die("name the interfaces to forward between; see --help");
	options->interfaces = argv + optind;
}
