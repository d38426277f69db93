/* SPDX-License-Identifier: MIT */
/*
 * The TCP side of FPM: one client at a time. The protocol has no mark for the end of a client's
 * first listing, so what the client has not sent again is swept once it falls silent.
 */
#ifndef FIB_NETLINK_FPM_LISTENER_H
#define FIB_NETLINK_FPM_LISTENER_H

#include "netlink/fpm/stream.h"

struct listener {
	int epoll_fd; /* the owner's */
	int fd, client_fd;
	bool is_drained;   /* the last read found nothing */
	bool has_hung_up;  /* and nothing more will come, */
	int hang_up_error; /* for this reason */
	bool has_swept;
	int64_t settle_ms, connected, last_heard;
	int64_t accept_due; /* after accept() has failed; otherwise NEVER */
	struct fpm_stream stream;
};

/* @listener starts zeroed. On an error, too, it is to be closed. */
int fib__listener_open(struct listener *listener, struct target *target, int epoll_fd,
		       const struct fib_mirror_opts *opts);
void fib__listener_close(struct listener *listener);

/* Take in bytes, but apply nothing. */
void fib__listener_read(struct listener *listener);

/* Apply what was read, sweep if it is time, and accept. Return: 0 or the error of a socket call. */
int fib__listener_step(struct listener *listener);

/* When a step is due, even if no socket is readable. */
int64_t fib__listener_deadline(const struct listener *listener);

static inline bool listener_awaits_sweep(const struct listener *listener)
{
	return listener->stream.has_spoken && !listener->has_swept;
}

/* Have @epoll_fd report when @fd is readable. */
int fib__watch(int epoll_fd, int fd);

#endif
