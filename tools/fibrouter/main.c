/* SPDX-License-Identifier: MIT */
/*
 * fibrouter: an IPv4 and IPv6 router on libfib.
 *
 *   main thread   kernel, FRR -> mirror   -> router       writes, and never touches a packet
 *                 kernel     <-> resolver -> neighbours
 *                 router      -> adjacencies            the ways out, by index
 *                 router      -> bypass   -> BPF map      the addresses that the kernel still gets
 *   workers       ring -> forward() -> sendmmsg()         read those, and take no lock
 *
 * The kernel stays the host: it answers ARP and ping, and carries the routing daemon's sessions.
 */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/cli.h"
#include "fibrouter/options.h"
#include "fibrouter/system.h"
#include "fibrouter/worker.h"

struct program {
	struct options options;
	struct fib_mirror *mirror;
	struct plane plane;
	struct worker *workers[MAX_THREADS];
	uint64_t logged, log_second;
};

static const char *const counter_names[COUNTERS] = {
	[FORWARDED] = "forwarded",	 [FOR_HOST] = "for_host",
	[MALFORMED] = "malformed",	 [BAD_OFFLOAD] = "bad_offload",
	[MARTIAN] = "martian",		 [NO_ROUTE] = "no_route",
	[REJECTED] = "rejected",	 [UNSUPPORTED] = "unsupported",
	[NO_PORT] = "no_port",		 [TTL_EXPIRED] = "ttl_expired",
	[TOO_BIG] = "too_big",		 [NO_NEIGHBOUR] = "no_neighbour",
	[SEND_FAILED] = "send_failed",	 [RECEIVED] = "received",
	[OVERFLOWED] = "overflowed",	 [FRAGMENTED] = "fragmented",
	[ICMP_SENT] = "icmp_sent",	 [ICMP_LIMITED] = "icmp_limited",
	[REVERSE_PATH] = "reverse_path", [BEYOND_SCOPE] = "beyond_scope",
};

static void print_counters(const struct program *program)
{
	struct fib_router_stats router = {.size = sizeof(router)};
	struct fib_mirror_stats mirror = {.size = sizeof(mirror)};

	for (enum counter which = 0; which < COUNTERS; which++) {
		uint64_t sum = 0;
		for (size_t i = 0; i < program->options.threads; i++)
			sum += counter_read(&program->workers[i]->counters, which);
		printf("%s=%" PRIu64 " ", counter_names[which], sum);
	}
	fib_router_read_stats(program->plane.router, &router);
	fib_mirror_read_stats(program->mirror, &mirror);
	printf("routes=%" PRIu64 " bad_messages=%" PRIu64 " overruns=%" PRIu64
	       " fpm_frames=%" PRIu64 " synced=%d bypass=%d\n",
	       router.routes, mirror.malformed, mirror.overruns, mirror.fpm_frames, mirror.synced,
	       atomic_load(&program->plane.bypass.active));
	fflush(stdout);
}

/* A feed can hold a million routes that we cannot use, so the log takes ten lines a second. */
static void log_report(void *ctx, const struct fib_mirror_report *report)
{
	struct program *program = ctx;
	const uint64_t second = clock_ns() / SECOND;

	program->logged = second == program->log_second ? program->logged + 1 : 1;
	program->log_second = second;
	if (program->logged <= 10)
		cli_warn("%s%s", report->text,
			 program->logged == 10 ? " (more may be left out)" : "");
}

/* Before any thread starts, so that all inherit the mask. */
static int catch_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGALRM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN); /* losing the log's reader must not stop the traffic */
	return must(signalfd(-1, &set, SFD_CLOEXEC), "catch signals");
}

static void refuse_vrfs(const struct plane *plane)
{
	for (size_t i = 0; i < plane->ports.count; i++) {
		const struct port *port = &plane->ports.port[i];
		if (fib_router_vrf_of(plane->router, port->ifindex) == port->ifindex)
			cli_die("%s is a VRF; name its members instead", port->name);
	}
}

static void route_changed(void *ctx, const struct fib_rt *old, const struct fib_rt *now)
{
	bypass_follow(&((struct plane *)ctx)->bypass, old, now);
}

static void adjacency_changed(void *ctx, uint32_t index, const struct fib_adjacency *now)
{
	adjacencies_follow(((struct plane *)ctx)->adjacencies, index, now);
}

static void start(struct program *program)
{
	struct options *options = &program->options;
	struct plane *plane = &program->plane;
	const uint64_t icmp_interval =
		options->icmp_rate ? SECOND * options->threads / options->icmp_rate : 0;
	int groups[MAX_PORTS];

	for (char **name = options->interfaces; *name; name++)
		ports_add(&plane->ports, *name);
	bypass_open(&plane->bypass, options->bypass);
	plane->adjacencies = adjacencies_create();
	options->router.route_changed = route_changed;
	options->router.adjacency_changed = adjacency_changed;
	options->router.adjacency_limit = ADJACENCY_LIMIT;
	options->router.changed_ctx = plane;
	options->mirror.report = log_report;
	options->mirror.report_ctx = program;
	errno = -fib_mirror_open(&program->mirror, &options->mirror);
	must(-errno, options->mirror.flags & FIB_MIRROR_FPM ? "read the routes and listen for FPM"
							    : "read the kernel's routes");
	plane->router = fib_mirror_router(program->mirror);
	refuse_vrfs(plane);
	plane->neighbours = neighbours_create(plane->ports.count);
	resolver_open(&plane->resolver, &plane->ports, plane->neighbours);
	plane->stop_fd = must(eventfd(0, EFD_CLOEXEC), "make an eventfd");

	memset(groups, -1, sizeof(groups));
	for (size_t i = 0; i < options->threads; i++) {
		struct worker *worker =
			worker_create(plane, options->ring_slots,
				      options->threads > 1 ? groups : NULL, icmp_interval);
		program->workers[i] = worker;
		errno = pthread_create(&worker->thread, NULL, worker_run, worker);
		must(-errno, "start a thread");
	}
	bypass_start(&plane->bypass, &plane->ports);
}

/* Return: whether to go on. */
static bool take_signal(const struct program *program, int fd)
{
	struct signalfd_siginfo info;

	must((int)read(fd, &info, sizeof(info)), "read a signal");
	if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGINT)
		return false;
	if (info.ssi_signo == SIGALRM)
		alarm((unsigned int)program->options.interval);
	print_counters(program);
	return true;
}

static void run(struct program *program, int signals)
{
	enum { SIGNALS, ROUTES, NEIGHBOURS, ASKS, SOURCES };
	struct resolver *resolver = &program->plane.resolver;
	struct pollfd fds[SOURCES] = {
		[SIGNALS] = {.fd = signals, .events = POLLIN},
		[ROUTES] = {.fd = fib_mirror_fd(program->mirror), .events = POLLIN},
		[NEIGHBOURS] = {.fd = resolver_events_fd(resolver), .events = POLLIN},
		[ASKS] = {.fd = resolver_asks_fd(resolver), .events = POLLIN},
	};

	alarm((unsigned int)program->options.interval);
	do {
		/* A router that has gone quiet still holds the memory of its last changes. */
		const bool pending = fib_router_reclaim(fib_mirror_router(program->mirror)) != 0;
		poll(fds, SOURCES, pending ? 100 : -1);

		const int error = fds[ROUTES].revents ? fib_mirror_process(program->mirror) : 0;
		if (error)
			cli_warn("cannot follow the routes, and will try again: %s",
				 strerror(-error));
		if (fds[NEIGHBOURS].revents || fds[ASKS].revents)
			resolver_process(resolver);
	} while (!fds[SIGNALS].revents || take_signal(program, signals));
}

/* Readers end first; only then may what they read be freed. */
static void stop(struct program *program)
{
	struct plane *plane = &program->plane;

	atomic_store(&plane->stopping, true);
	must(eventfd_write(plane->stop_fd, 1), "wake the threads");
	for (size_t i = 0; i < program->options.threads; i++)
		pthread_join(program->workers[i]->thread, NULL);
	print_counters(program);
	for (size_t i = 0; i < program->options.threads; i++)
		worker_destroy(program->workers[i]);
	close(plane->stop_fd);
	resolver_close(&plane->resolver);
	neighbours_destroy(plane->neighbours);
	fib_mirror_close(program->mirror);
	bypass_close(&plane->bypass);
	free(plane->adjacencies);
}

int main(int argc, char **argv)
{
	static struct program program;

	options_parse(&program.options, argc, argv);
	const int signals = catch_signals();
	start(&program);
	cli_warn("forwarding");
	run(&program, signals);
	stop(&program);
	close(signals);
	return cli_finish(CLI_OK);
}
