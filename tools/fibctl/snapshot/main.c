/* SPDX-License-Identifier: MIT */
/* fibctl snapshot: this namespace's routing state, as a script for fibctl batch. */
#include <getopt.h>

#include <libfib/netlink.h>

#include "fibctl/commands.h"
#include "fibctl/snapshot/addresses.h"
#include "fibctl/snapshot/links.h"
#include "fibctl/snapshot/routes.h"
#include "fibctl/snapshot/rules.h"
#include "kernel/routes.h"

enum { WHOLE, INCOMPLETE };

static const char help[] =
	"Usage: fibctl snapshot\n"
	"Print the links, addresses, next hops, routes, rules and routing settings of this\n"
	"network namespace, as a script for fibctl batch --init. It changes nothing, and\n"
	"needs no privileges.\n"
	"\nExample:\n"
	"  fibctl snapshot >host.txt\n"
	"  printf '%s\\n' 'link set eth0 down' 'route get 198.51.100.7' |\n"
	"      fibctl batch --init host.txt --explain -\n"
	"\nOptions:\n"
	"  -h, --help          show this help\n"
	"\nExit status: 0, 1 if the script falls short in something that a warning names, or\n"
	"2 for trouble.\n";

static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};

int snapshot_main(int argc, char **argv)
{
	const int option = getopt_long(argc, argv, "h", options, NULL);
	struct writer writer;
	struct links links;

	if (option == 'h')
		return fputs(help, stdout) < 0 ? CLI_TROUBLE : CLI_OK;
	if (option != -1 || optind < argc)
		cli_die("snapshot takes no arguments; see fibctl snapshot --help");

	struct fib_mirror *mirror = kernel_read(FIB_ROUTER_ENCAP);
	writer_open(&writer, fib_mirror_router(mirror));
	puts("# The routing state of a network namespace, for fibctl batch --init.");
	write_links(&writer, &links);
	write_addresses(&writer, false);
	/* Rules come last, as they could hide a gateway from the routes that need it. */
	write_routes(&writer);
	finish_links(&writer, &links);
	write_addresses(&writer, true);
	finish_routes(&writer);
	write_rules(&writer);
	writer_close(&writer);
	kernel_close(mirror);
	return writer.omissions ? INCOMPLETE : WHOLE;
}
