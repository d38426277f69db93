/* SPDX-License-Identifier: MIT */
/* Accepting an FPM client, reading from it, and the sweep after it has listed its routes. */
#include "netlink/fpm/listener.h"

#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/compiler.h"

#define DEFAULT_SETTLE_MS 3000
#define MAX_SETTLES	  100  /* a client that is never silent is swept after this many periods */
#define ACCEPT_RETRY_MS	  1000 /* after running out of descriptors, say */
#define BACKLOG		  4

struct socket_option {
	int level, name, value;
};

/* Clients inherit these. One that vanishes without a word makes way within half a minute. */
static const struct socket_option options[] = {
	{SOL_SOCKET, SO_REUSEADDR, 1},	 {SOL_SOCKET, SO_KEEPALIVE, 1},
	{IPPROTO_TCP, TCP_KEEPIDLE, 10}, {IPPROTO_TCP, TCP_KEEPINTVL, 5},
	{IPPROTO_TCP, TCP_KEEPCNT, 4},
};

int fib__watch(int epoll_fd, int fd)
{
	struct epoll_event event = {.events = EPOLLIN};
	return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event) ? -errno : 0;
}

static int bind_to(int fd, const struct fib_prefix *address, uint16_t port)
{
	struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
	struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
	if (address->family == AF_INET6) {
		v6.sin6_addr = address->addr.v6;
		return bind(fd, (struct sockaddr *)&v6, sizeof(v6));
	}
	v4.sin_addr.s_addr = address->family ? address->addr.v4.s_addr : htonl(INADDR_LOOPBACK);
	return bind(fd, (struct sockaddr *)&v4, sizeof(v4));
}

int fib__listener_open(struct listener *listener, struct target *target, int epoll_fd,
		       const struct fib_mirror_opts *opts)
{
	const int family = opts->fpm_address.family ? opts->fpm_address.family : AF_INET;
	listener->stream.target = target;
	listener->epoll_fd = epoll_fd;
	listener->client_fd = -1;
	listener->is_drained = true;
	listener->accept_due = NEVER;
	listener->settle_ms = opts->fpm_settle_ms ? opts->fpm_settle_ms : DEFAULT_SETTLE_MS;
	listener->fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (listener->fd < 0)
		return -errno;
	for (const struct socket_option *at = options; at < options + ARRAY_SIZE(options); at++)
		if (setsockopt(listener->fd, at->level, at->name, &at->value, sizeof(at->value)))
			return -errno;
	if (bind_to(listener->fd, &opts->fpm_address,
		    opts->fpm_port ? opts->fpm_port : FIB_FPM_PORT) ||
	    listen(listener->fd, BACKLOG))
		return -errno;
	return fib__watch(epoll_fd, listener->fd);
}

void fib__listener_close(struct listener *listener)
{
	if (listener->client_fd >= 0)
		close(listener->client_fd);
	if (listener->fd >= 0)
		close(listener->fd);
}

static void drop_client(struct listener *listener, int error, const char *why)
{
	/* Closing is not enough if a child of the host has inherited the descriptor. */
	epoll_ctl(listener->epoll_fd, EPOLL_CTL_DEL, listener->client_fd, NULL);
	shutdown(listener->client_fd, SHUT_RDWR);
	close(listener->client_fd);
	listener->client_fd = -1;
	listener->is_drained = true;
	listener->has_hung_up = listener->has_swept = false;
	fib__fpm_restart(&listener->stream);
	fib__report(listener->stream.target, FIB_MIRROR_DISCONNECTED, error, "%s", why);
}

void fib__listener_read(struct listener *listener)
{
	struct fpm_stream *stream = &listener->stream;
	const size_t room = sizeof(stream->bytes) - stream->size;
	if (listener->client_fd < 0 || listener->has_hung_up || !room)
		return;
	const ssize_t size = recv(listener->client_fd, stream->bytes + stream->size, room, 0);
	listener->is_drained = size <= 0;
	if (size > 0) {
		stream->size += (size_t)size;
		listener->last_heard = fib__now_ms();
	} else if (size == 0 || errno != EAGAIN) {
		listener->has_hung_up = true;
		listener->hang_up_error = size ? -errno : 0;
	}
}

static int64_t sweep_due(const struct listener *listener)
{
	if (!listener_awaits_sweep(listener))
		return NEVER;
	return MIN(listener->last_heard + listener->settle_ms,
		   listener->connected + MAX_SETTLES * listener->settle_ms);
}

static void sweep(struct listener *listener)
{
	struct target *target = listener->stream.target;
	const size_t swept = fib_router_sweep(target->router, FPM_KINDS);
	target->stats.swept += swept;
	listener->has_swept = true;
	fib__report_in_step(target, "the FPM client");
	if (swept && listener->stream.hit_limit)
		drop_client(listener, 0, "closed the FPM connection, to hear again what now fits");
}

static void serve_client(struct listener *listener)
{
	struct fpm_stream *stream = &listener->stream;
	const int error = fib__fpm_consume(stream);
	if (error) {
		drop_client(listener, error, "closed the FPM connection");
	} else if (listener->has_hung_up) {
		if (stream->size)
			fib__report(stream->target, FIB_MIRROR_MALFORMED, -EBADMSG,
				    "dropped an FPM frame that was cut short");
		drop_client(listener, listener->hang_up_error, "the FPM client left");
	} else if (sweep_due(listener) <= fib__now_ms()) {
		sweep(listener);
	}
}

/* The socket stays readable, so it goes unwatched for a while. */
static int pause_accepting(struct listener *listener, int error)
{
	epoll_ctl(listener->epoll_fd, EPOLL_CTL_DEL, listener->fd, NULL);
	listener->accept_due = fib__now_ms() + ACCEPT_RETRY_MS;
	return error;
}

static int accept_client(struct listener *listener)
{
	struct target *target = listener->stream.target;
	const int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (fd < 0)
		return errno == EAGAIN || errno == ECONNABORTED ? 0
								: pause_accepting(listener, -errno);
	const int error = listener->stream.has_spoken ? -EBUSY : fib__watch(listener->epoll_fd, fd);
	if (error) {
		close(fd);
		fib__report(target, FIB_MIRROR_REFUSED, error, "cannot take another FPM client");
		return 0;
	}
	if (listener->client_fd >= 0)
		drop_client(listener, 0, "closed an FPM connection that had sent nothing");
	listener->client_fd = fd;
	listener->is_drained = false;
	listener->connected = listener->last_heard = fib__now_ms();
	fib__report(target, FIB_MIRROR_CONNECTED, 0, "an FPM client connected");
	return 0;
}

int fib__listener_step(struct listener *listener)
{
	if (listener->client_fd >= 0)
		serve_client(listener);
	if (listener->accept_due != NEVER) {
		if (listener->accept_due > fib__now_ms())
			return 0;
		listener->accept_due = NEVER;
		const int error = fib__watch(listener->epoll_fd, listener->fd);
		if (error)
			return pause_accepting(listener, error);
	}
	/* A client that has come back is let in once its old connection is read to the end. */
	return listener->is_drained ? accept_client(listener) : 0;
}

int64_t fib__listener_deadline(const struct listener *listener)
{
	return MIN(sweep_due(listener), listener->accept_due);
}
