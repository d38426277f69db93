/* SPDX-License-Identifier: MIT */
/*
 * A mirror: a router that follows the kernel's links, addresses, next-hop objects, routes and
 * rules, or takes its routes from FRR's FPM stream. It only reads from the kernel, needs no
 * privileges and starts no thread. Link with libfib-netlink.
 *
 * Errors are negative errno values. Threads: calls on one mirror must not overlap, except for
 * fib_mirror_router() and fib_mirror_fd(). Any thread may read the router at any time.
 */
#ifndef LIBFIB_NETLINK_H
#define LIBFIB_NETLINK_H

#include <libfib/router.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FIB_FPM_PORT 2620

struct fib_mirror;

enum fib_mirror_flags {
	/*
	 * Listen for zebra's dplane_fpm_nl, and take routes and next-hop objects from it. The
	 * kernel still gives links, addresses, rules, the routes that it makes itself (proto
	 * kernel), and those that deliver to the host.
	 */
	FIB_MIRROR_FPM = 1,
};

enum fib_mirror_event {
	FIB_MIRROR_UNSUPPORTED,	 /* flows fail with -EOPNOTSUPP; the text has the cause and cure */
	FIB_MIRROR_MALFORMED,	 /* a message or frame was dropped */
	FIB_MIRROR_REFUSED,	 /* the router did not take a change: a limit, or no memory */
	FIB_MIRROR_OVERRUN,	 /* the kernel dropped messages; a repair follows */
	FIB_MIRROR_SYNCED,	 /* in step: after a repair, an FPM sweep, or the last failure */
	FIB_MIRROR_CONNECTED,	 /* an FPM client came */
	FIB_MIRROR_DISCONNECTED, /* it left; its routes stay */
};

struct fib_mirror_report {
	enum fib_mirror_event event;
	int error;	  /* the cause, or 0 */
	const char *text; /* one line for a log, without a newline; it lasts for the call */
};

/** Zero means the default in every field after @size. */
struct fib_mirror_opts {
	size_t size; /* sizeof(struct fib_mirror_opts), so that fields can be appended */
	uint32_t flags;
	uint32_t receive_buffer; /* bytes of notifications that the kernel may queue: 32 MiB */
	/*
	 * FIB_ROUTER_MIRROR and FIB_SOURCES_LINUX are implied. The mirror uses its allocator too.
	 * Its hooks run inside calls on the mirror, the first of them fib_mirror_open().
	 */
	const struct fib_router_opts *router;
	/* It runs inside a call on the mirror, so it must not make another. It may do lookups. */
	void (*report)(void *ctx, const struct fib_mirror_report *report);
	void *report_ctx;
	struct fib_prefix fpm_address; /* to listen on: 127.0.0.1. FPM has no authentication. */
	uint16_t fpm_port;	       /* in host byte order: FIB_FPM_PORT */
	/* How long a new client must be silent before what it has not sent is swept: 3 seconds. */
	uint32_t fpm_settle_ms;
};

/**
 * Make a router and fill it from the calling thread's network namespace, as fib_mirror_sync() does.
 * @opts may be NULL.
 * Return: 0, an error of fib_router_create() or fib_mirror_sync(), or that of a socket call, such
 * as -EADDRINUSE.
 */
FIB_API int fib_mirror_open(struct fib_mirror **out, const struct fib_mirror_opts *opts);

/** Free a mirror and, as fib_router_destroy() does, its router. NULL is ignored. */
FIB_API void fib_mirror_close(struct fib_mirror *mirror);

/**
 * The router. It lasts as long as @mirror. Change nothing in it but path MTU exceptions.
 * A route's @expires is in milliseconds of CLOCK_MONOTONIC, and the mirror deletes the route. An
 * address's @user is its IFA_FLAGS, as last announced.
 */
FIB_API struct fib_router *fib_mirror_router(const struct fib_mirror *mirror);

/**
 * The one descriptor to watch, level-triggered. It is readable whenever fib_mirror_process() has
 * work, timers included. It never changes. Do not read or close it.
 */
FIB_API int fib_mirror_fd(const struct fib_mirror *mirror);

/**
 * Do a bounded share of the waiting work, without waiting for more. Readers keep the old routes
 * throughout a repair. Bad messages are counted and reported, and are no error.
 * Return: 0, or the error of a socket call. The mirror then tries again by itself.
 */
FIB_API int fib_mirror_process(struct fib_mirror *mirror);

/**
 * Work until the router has every change that the kernel made before the call, even unannounced
 * ones. Some may be unsupported, which the statistics tell.
 * Return: 0; -ETIMEDOUT if the kernel still changes too fast after @timeout_ms (negative: no
 * limit); why the router refused a change, such as -ENOMEM; or as fib_mirror_process().
 */
FIB_API int fib_mirror_sync(struct fib_mirror *mirror, int timeout_ms);

/** Counts since fib_mirror_open(). */
struct fib_mirror_stats {
	size_t size;	   /* in: sizeof(struct fib_mirror_stats), so that fields can be appended */
	uint64_t messages; /* from the kernel and over FPM */
	uint64_t malformed, unsupported, refused, overruns; /* one for each report */
	uint64_t dumps;					    /* readings of the kernel's state */
	uint64_t interrupted; /* dumps during which the kernel changed */
	uint64_t swept;	      /* things that a dump or a new FPM client no longer had */
	uint64_t fpm_connections, fpm_frames;
	bool synced; /* now: no repair is under way or due, and nothing is @failing */
	bool fpm_connected;
	uint64_t failing;     /* now: routes, next hops and rules whose flows get -EOPNOTSUPP */
	uint64_t rechecks;    /* readings of what the kernel changes without a message */
	uint64_t corrections; /* such changes that they found */
};

/** Return: 0 or -EINVAL. */
FIB_API int fib_mirror_read_stats(const struct fib_mirror *mirror, struct fib_mirror_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
