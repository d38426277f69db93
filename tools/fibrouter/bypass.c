/* SPDX-License-Identifier: MIT */
/* The host's prefixes, as its routes come and go, and turning the bypass on and off. */
#include "fibrouter/bypass.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "fibrouter/classifier.h"
#include "fibrouter/system.h"

/* The host can take these in with no route of its own, even from a unicast frame. */
static const char *const always_for_host[] = {"0.0.0.0/32", "224.0.0.0/4", "255.255.255.255/32",
					      "fe80::/10", "ff00::/8"};

static void turn_off(struct bypass *bypass)
{
	atomic_store(&bypass->active, false);
	ingress_close(&bypass->ingress);
	close(bypass->map);
	bypass->map = -1;
}

static const char *cure_for(int error)
{
	switch (error) {
	case -EPERM:
		return " (it takes CAP_BPF, or CAP_SYS_ADMIN before Linux 5.8, outside any user "
		       "namespace)";
	case -ENOSYS:
		return " (the kernel needs CONFIG_BPF_SYSCALL)";
	case -ENOENT:
		return " (before Linux 6.6, the kernel needs sch_ingress and cls_bpf)";
	default:
		return "";
	}
}

/* Return: whether @result is no error. */
static bool attempt(struct bypass *bypass, int result, const char *action)
{
	if (result >= 0)
		return true;
	cli_warn("cannot %s: %s%s; the kernel will look up every transit packet too, as with "
		 "--no-bypass",
		 action, strerror(-result), cure_for(result));
	turn_off(bypass);
	return false;
}

/* Return: 0 or a negative errno. */
static int count_prefix(struct bypass *bypass, const struct fib_prefix *prefix, bool comes)
{
	struct fib_table *table = bypass->prefixes[prefix->family == AF_INET6];
	struct fib_route entry = {.dst = *prefix};
	const uint32_t before = fib_exact(table, &entry) == 0 ? entry.nexthop : 0;

	if (!comes && before <= 1) {
		const int error = fib_remove(table, &entry);
		return error ? error : classifier_remove(bypass->map, prefix);
	}
	entry.nexthop = comes ? before + 1 : before - 1;
	const int error = fib_replace(table, &entry);
	return error || before ? error : classifier_add(bypass->map, prefix);
}

static void change_prefix(struct bypass *bypass, const struct fib_prefix *prefix, bool comes)
{
	if (bypass->map >= 0)
		attempt(bypass, count_prefix(bypass, prefix, comes), "follow the host's addresses");
}

static bool is_for_host(const struct fib_rt *route)
{
	return route && (route->type == FIB_TYPE_LOCAL || route->type == FIB_TYPE_BROADCAST ||
			 route->type == FIB_TYPE_ANYCAST || route->type == FIB_TYPE_MULTICAST);
}

/* The new route counts first, so that a prefix that stays never leaves the map. */
void bypass_follow(struct bypass *bypass, const struct fib_rt *old, const struct fib_rt *now)
{
	if (is_for_host(now))
		change_prefix(bypass, &now->dst, true);
	if (is_for_host(old))
		change_prefix(bypass, &old->dst, false);
}

void bypass_open(struct bypass *bypass, bool wanted)
{
	*bypass = (struct bypass){.map = -1};
	ingress_init(&bypass->ingress);
	if (!wanted)
		return;
	for (size_t i = 0; i < 2; i++) {
		const struct fib_opts opts = {.size = sizeof(opts),
					      .family = i ? AF_INET6 : AF_INET,
					      .engine = FIB_ENGINE_LPC};
		errno = -fib_create(&bypass->prefixes[i], &opts);
		must(-errno, "make a table");
	}
	libbpf_set_print(NULL);
	bypass->map = classifier_create_map();
	attempt(bypass, bypass->map, "make a BPF map");

	for (size_t i = 0; i < sizeof(always_for_host) / sizeof(always_for_host[0]); i++) {
		struct fib_prefix prefix;
		fib_parse_prefix(&prefix, always_for_host[i], strlen(always_for_host[i]), 0, NULL);
		change_prefix(bypass, &prefix, true);
	}
}

void bypass_start(struct bypass *bypass, const struct ports *ports)
{
	if (bypass->map < 0)
		return;
	const int program = classifier_load(bypass->map);
	bool working = attempt(bypass, program, "load a BPF program");

	for (size_t i = 0; i < ports->count && working; i++)
		working = attempt(bypass,
				  ingress_attach(&bypass->ingress, ports->port[i].ifindex, program),
				  "attach a BPF program");
	close(program);
	atomic_store(&bypass->active, working);
}

bool bypass_hides(const struct bypass *bypass, const struct in6_addr *destination)
{
	return atomic_load(&bypass->active) &&
	       fib_lookup6(bypass->prefixes[1], destination) == FIB_MISS;
}

void bypass_close(struct bypass *bypass)
{
	turn_off(bypass);
	fib_destroy(bypass->prefixes[0]);
	fib_destroy(bypass->prefixes[1]);
}
