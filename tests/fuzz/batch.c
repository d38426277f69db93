/* SPDX-License-Identifier: MIT */
/* Scripts in ip's syntax, and through them any sequence of changes to a router. */
#include <stdlib.h>

#include "fibctl/batch/run.h"
#include "fuzz/fuzz.h"
#include "support/allocator.h"

static const char setup[] = "sysctl net.ipv4.ip_forward=1\n"
			    "sysctl net.ipv6.conf.all.forwarding=1\n"
			    "link set lo up\n"
			    "link add eth0 up type veth peer name peer0 up\n"
			    "link add eth1 up type dummy\n"
			    "link add eth2 up type veth peer name peer2 up\n"
			    "addr add 10.0.2.1/24 dev eth2\n"
			    "addr add 10.0.0.1/24 dev eth0\n"
			    "addr add 10.0.1.1/24 dev eth1\n"
			    "addr add fd00::1/64 dev eth0\n"
			    "addr add fd00:1::1/64 dev eth1\n";

static const char listing[] =
	"route show table all\nrule\n-6 rule\nnexthop\nnexthop bucket\naddr\n";

static enum run_result run(struct script *s, const void *text, size_t size, bool annotate)
{
	static FILE *sink;
	struct input in;
	enum run_result result = RUN_UNREADABLE;

	if (!sink)
		sink = cli_need(fopen("/dev/null", "we"));
	if (input_open_memory(&in, text, size) == 0)
		result = run_input(s, &in,
				   &(struct run_opts){"fuzz", sink, sink, 0, annotate, true});
	input_close(&in);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct test_allocator memory;
	const struct fib_router_opts opts = {sizeof(opts), .engine = FIB_ENGINE_FLAT + size % 3,
					     .sources = FIB_SOURCES_LINUX, .hash_seed = 1,
					     .allocator = &memory.allocator};
	struct script *s;

	test_allocator_init(&memory);
	if (script_open(&s, &opts) != 0 || run(s, setup, sizeof(setup) - 1, false) != RUN_OK)
		abort();
	s->explains = size / 6 % 2;
	run(s, data, size, size % 2);
	s->prints_commands = size / 12 % 2;
	if (run(s, listing, sizeof(listing) - 1, false) != RUN_OK)
		abort();
	script_close(s);
	if (memory.live_blocks)
		abort();
	return 0;
}
