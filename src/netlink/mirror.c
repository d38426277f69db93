/* SPDX-License-Identifier: MIT */
/* The public calls. One epoll descriptor stands for the sockets of both sides and for a timer. */
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/options.h"
#include "base/prefix.h"
#include "netlink/fpm/listener.h"
#include "netlink/kernel/kernel.h"

#define DEFAULT_RECEIVE_BUFFER (32U << 20)
#define OPEN_MS		       5000 /* how long fib_mirror_open() waits for a storm to pass */
#define RECLAIM_MS	       200

struct fib_mirror {
	struct fib_allocator allocator; /* all zero for the C library's */
	int epoll_fd, timer_fd;
	int64_t timer_due, reclaim_due;
	bool has_listener;
	struct target target;
	struct kernel kernel;
	struct listener listener;
};

/* Setting the timer also makes it unreadable, so it is never read. */
static int set_timer(struct fib_mirror *mirror, int64_t due)
{
	struct itimerspec timer = {0};
	if (due == mirror->timer_due)
		return 0;
	if (due != NEVER) {
		timer.it_value.tv_sec = (time_t)(due / 1000);
		timer.it_value.tv_nsec = (long)(due % 1000) * 1000000 + 1; /* zero would stop it */
	}
	if (timerfd_settime(mirror->timer_fd, TFD_TIMER_ABSTIME, &timer, NULL))
		return -errno;
	mirror->timer_due = due;
	return 0;
}

/* Changes free what earlier ones retired, so the last ones need a call of their own. */
static int64_t reclaim(struct fib_mirror *mirror, bool has_changed)
{
	const int64_t now = fib__now_ms();
	if (mirror->reclaim_due <= now)
		mirror->reclaim_due =
			fib_router_reclaim(mirror->target.router) ? now + RECLAIM_MS : NEVER;
	if (has_changed)
		mirror->reclaim_due = MIN(mirror->reclaim_due, now + RECLAIM_MS);
	return mirror->reclaim_due;
}

static uint64_t changes_in(const struct fib_mirror_stats *stats)
{
	return stats->messages + stats->swept + stats->corrections;
}

static bool is_in_step(const struct fib_mirror *mirror)
{
	return !kernel_is_repairing(&mirror->kernel) && !listener_awaits_sweep(&mirror->listener) &&
	       !fib_router_count_unsupported(mirror->target.router);
}

int fib_mirror_process(struct fib_mirror *mirror)
{
	if (!mirror)
		return -EINVAL;
	struct target *target = &mirror->target;
	const uint64_t changes = changes_in(&target->stats);
	/*
	 * zebra acts on what the kernel tells it. So FPM's bytes are read first and applied last,
	 * when the router knows all that zebra knew: the new link, or the flap that came before.
	 */
	if (mirror->has_listener)
		fib__listener_read(&mirror->listener);
	int error = fib__kernel_step(&mirror->kernel);
	int64_t due = fib__kernel_deadline(&mirror->kernel);
	if (mirror->has_listener && kernel_is_caught_up(&mirror->kernel)) {
		const int listener_error = fib__listener_step(&mirror->listener);
		error = error ? error : listener_error;
		due = MIN(due, fib__listener_deadline(&mirror->listener));
	}
	if (target->owes_in_step && kernel_is_caught_up(&mirror->kernel) && is_in_step(mirror))
		fib__report_in_step(target, mirror->listener.stream.has_spoken ? "the FPM client"
									       : "the kernel");
	const int64_t reclaim_due = reclaim(mirror, changes_in(&target->stats) != changes);
	const int timer_error = set_timer(mirror, MIN(due, reclaim_due));
	return error ? error : timer_error;
}

int fib_mirror_sync(struct fib_mirror *mirror, int timeout_ms)
{
	if (!mirror)
		return -EINVAL;
	struct kernel *kernel = &mirror->kernel;
	const int64_t end = fib__now_ms() + timeout_ms;
	const uint64_t own_recheck = mirror->target.stats.rechecks + 1;
	/* A repair that began before the call may have been disturbed, so it does not count. */
	bool has_hurried = false;
	for (;;) {
		if (!has_hurried)
			has_hurried = fib__kernel_hurry(kernel);
		const int error = fib_mirror_process(mirror);
		if (error)
			return error;
		if (has_hurried && kernel_is_caught_up(kernel) &&
		    (kernel->error || !kernel_is_repairing(kernel)))
			return kernel->error;
		const int64_t left = timeout_ms < 0 ? -1 : end - fib__now_ms();
		/* The time limit is for a busy kernel, and never cuts this call's recheck. */
		const bool only_rechecks = kernel->is_drained && !kernel_is_repairing(kernel) &&
					   mirror->target.stats.rechecks <= own_recheck;
		if (timeout_ms >= 0 && left <= 0 && !only_rechecks)
			return -ETIMEDOUT;
		struct pollfd watched = {.fd = mirror->epoll_fd, .events = POLLIN};
		if (has_hurried && !only_rechecks && poll(&watched, 1, (int)left) < 0 &&
		    errno != EINTR)
			return -errno;
	}
}

static int open_descriptors(struct fib_mirror *mirror, const struct fib_mirror_opts *opts)
{
	const bool uses_fpm = opts->flags & FIB_MIRROR_FPM;
	const struct channel *channel = &mirror->kernel.channel;
	mirror->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (mirror->epoll_fd < 0)
		return -errno;
	mirror->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	int error = mirror->timer_fd < 0 ? -errno : fib__watch(mirror->epoll_fd, mirror->timer_fd);
	if (!error)
		error = fib__kernel_open(&mirror->kernel, &mirror->target,
					 opts->receive_buffer ? opts->receive_buffer
							      : DEFAULT_RECEIVE_BUFFER,
					 uses_fpm);
	if (!error)
		error = fib__watch(mirror->epoll_fd, mnl_socket_get_fd(channel->notifications));
	if (!error)
		error = fib__watch(mirror->epoll_fd, mnl_socket_get_fd(channel->dumps));
	if (error || !uses_fpm)
		return error;
	mirror->has_listener = true;
	return fib__listener_open(&mirror->listener, &mirror->target, mirror->epoll_fd, opts);
}

/* However busy the kernel is, and however long it takes, one whole dump is read. */
static int fill(struct fib_mirror *mirror)
{
	int error = fib_mirror_sync(mirror, OPEN_MS);
	if (error != -ETIMEDOUT)
		return error;
	for (error = 0;
	     !error && mirror->target.stats.dumps == 1 && mirror->kernel.phase != PHASE_IDLE;)
		error = fib_mirror_process(mirror);
	return error ? error : mirror->kernel.error;
}

static struct fib_mirror *allocate(const struct fib_allocator *allocator)
{
	if (!allocator)
		return calloc(1, sizeof(struct fib_mirror));
	struct fib_mirror *mirror = allocator->alloc(allocator->ctx, sizeof(*mirror), CACHE_LINE);
	if (mirror) {
		memset(mirror, 0, sizeof(*mirror));
		mirror->allocator = *allocator;
	}
	return mirror;
}

int fib_mirror_open(struct fib_mirror **out, const struct fib_mirror_opts *given)
{
	struct fib_mirror_opts opts;
	struct fib_router_opts router_opts;
	struct fib_router *router;
	int error = out ? options_read(&opts, sizeof(opts), given) : -EINVAL;
	if (!error)
		error = options_read(&router_opts, sizeof(router_opts), opts.router);
	if (error)
		return error;
	if ((opts.flags & ~(uint32_t)FIB_MIRROR_FPM) ||
	    (opts.fpm_address.family && !is_family(opts.fpm_address.family)))
		return -EINVAL;
	router_opts.size = sizeof(router_opts);
	router_opts.flags |= FIB_ROUTER_MIRROR;
	/* After a link flaps, zebra counts on groups that it does not send again. */
	if (opts.flags & FIB_MIRROR_FPM)
		router_opts.flags |= FIB_ROUTER_KEEP_NEXTHOPS;
	router_opts.sources = FIB_SOURCES_LINUX;
	error = fib_router_create(&router, &router_opts);
	if (error)
		return error;
	struct fib_mirror *mirror = allocate(router_opts.allocator);
	if (!mirror) {
		fib_router_destroy(router);
		return -ENOMEM;
	}
	mirror->epoll_fd = mirror->timer_fd = -1;
	mirror->timer_due = mirror->reclaim_due = NEVER;
	mirror->target.router = router;
	mirror->target.takes_encap = router_opts.flags & FIB_ROUTER_ENCAP;
	mirror->target.report = opts.report;
	mirror->target.report_ctx = opts.report_ctx;
	error = open_descriptors(mirror, &opts);
	if (!error)
		error = fill(mirror);
	if (error)
		fib_mirror_close(mirror);
	else
		*out = mirror;
	return error;
}

void fib_mirror_close(struct fib_mirror *mirror)
{
	if (!mirror)
		return;
	if (mirror->has_listener)
		fib__listener_close(&mirror->listener);
	fib__kernel_close(&mirror->kernel);
	if (mirror->timer_fd >= 0)
		close(mirror->timer_fd);
	if (mirror->epoll_fd >= 0)
		close(mirror->epoll_fd);
	fib_router_destroy(mirror->target.router);
	const struct fib_allocator allocator = mirror->allocator;
	if (allocator.free)
		allocator.free(allocator.ctx, mirror, sizeof(*mirror), CACHE_LINE);
	else
		free(mirror);
}

struct fib_router *fib_mirror_router(const struct fib_mirror *mirror)
{
	return mirror ? mirror->target.router : NULL;
}

int fib_mirror_fd(const struct fib_mirror *mirror)
{
	return mirror ? mirror->epoll_fd : -EINVAL;
}

int fib_mirror_read_stats(const struct fib_mirror *mirror, struct fib_mirror_stats *stats)
{
	if (!mirror || !stats_are_sized(stats))
		return -EINVAL;
	struct fib_mirror_stats all = mirror->target.stats;
	all.failing = fib_router_count_unsupported(mirror->target.router);
	all.synced = is_in_step(mirror);
	all.fpm_connected = mirror->has_listener && mirror->listener.client_fd >= 0;
	stats_write(stats, &all, sizeof(all));
	return 0;
}
