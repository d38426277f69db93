/* SPDX-License-Identifier: MIT */
/*
 * The running kernel as a contender. It times itself. The cost of the call is subtracted: that of
 * the same program on a link without forwarding, where the helper returns just before the lookup.
 */
#include "contenders/contender.h"
#include "contenders/kernel_net.h"
#include "contenders/kernel_program.h"

#include <errno.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct kernel {
	struct kernel_net net;
	int lookups, call_only;	     /* programs */
	const struct policy *policy; /* in force, or NULL */
};

/* The helper refuses link-local, multicast and loopback destinations without a lookup. */
static bool is_forwardable(const struct fib_prefix *prefix)
{
	uint8_t first = prefix->addr.v6.s6_addr[0];

	return prefix->family == AF_INET || !prefix->len || (prefix->len >= 3 && first >> 5 == 1) ||
	       (prefix->len >= 7 && first >> 1 == 0x7e);
}

static void destroy(struct contender *self)
{
	struct kernel *kernel = self->state;

	if (kernel->lookups >= 0)
		close(kernel->lookups);
	if (kernel->call_only >= 0)
		close(kernel->call_only);
	kernel_net_close(&kernel->net);
	free(kernel);
	self->state = NULL;
}

/* A program that returns early for some other reason would look fast. Return: 0 or -errno. */
static int expect_code(int program, int code)
{
	union slot slot = {.v6.s6_addr = {0x20, 0x01, 0x0d, 0xb8}};
	int64_t ran = program < 0 ? program : kernel_program_run(program, &slot, &slot, 1);

	if (ran < 0)
		return (int)ran;
	return slot.result.code == code ? 0 : -ENOTSUP;
}

static bool create(struct contender *self, const struct workload *workload)
{
	struct kernel kernel = {0};

	if (workload->nexthops > MAX_GATEWAYS)
		return contender_decline(self, "there are more than %u next hops", MAX_GATEWAYS);
	for (size_t i = 0; i < workload->count; i++)
		if (!is_forwardable(&workload->routes[i].dst))
			return contender_decline(self, "a route is outside 2000::/3 and fc00::/7");

	int error = kernel_net_open(&kernel.net);

	if (error)
		return contender_decline(self, "no network namespace (it takes root): %s",
					 strerror(-error));
	kernel.lookups = kernel_program_load(self->family, FORWARDING_LINK, NULL);
	kernel.call_only = kernel_program_load(self->family, CLOSED_LINK, NULL);
	self->state = memcpy(cli_need(malloc(sizeof(kernel))), &kernel, sizeof(kernel));
	error = expect_code(kernel.lookups, BPF_FIB_LKUP_RET_NOT_FWDED);
	if (!error)
		error = expect_code(kernel.call_only, BPF_FIB_LKUP_RET_FWD_DISABLED);
	if (error) {
		destroy(self);
		return contender_decline(self, "no BPF lookup (it takes root and Linux 6.4): %s",
					 strerror(-error));
	}
	snprintf(self->remark, sizeof(self->remark), "bpf_fib_lookup(), less the cost of the call");
	return true;
}

static int change(struct contender *self, const struct fib_change *change)
{
	struct kernel *kernel = self->state;

	return kernel_net_change(&kernel->net, FIB_RT_MAIN, change);
}

static int apply_policy(struct kernel_net *net, const struct policy *policy, bool adds)
{
	int error = 0;

	for (size_t i = 0; !error && i < policy->route_count; i++)
		error = kernel_net_change(net, policy->routes[i].table,
					  &(struct fib_change){policy->routes[i].route,
							       adds ? FIB_OP_ADD : FIB_OP_REMOVE,
							       0});
	for (size_t i = 0; !error && i < policy->rule_count; i++)
		error = kernel_net_rule(net, &policy->rules[i], adds);
	return error;
}

static int set_policy(struct contender *self, const struct policy *policy,
		      const struct fib_prefix *source)
{
	struct kernel *kernel = self->state;
	const int error = kernel->policy ? apply_policy(&kernel->net, kernel->policy, false) : 0;

	if (error)
		return error;
	close(kernel->lookups);
	kernel->lookups = kernel_program_load(self->family, FORWARDING_LINK, &source->addr.v6);
	kernel->policy = policy;
	return kernel->lookups < 0 ? kernel->lookups : apply_policy(&kernel->net, policy, true);
}

static double lookup_frame(const struct kernel *kernel, const struct traffic *traffic, size_t first,
			   size_t count, uint32_t *answers)
{
	union slot in[FRAME_SLOTS] = {0}, out[FRAME_SLOTS];

	for (size_t i = 0; i < count; i++)
		if (traffic->family == AF_INET)
			in[i].v4 = traffic->v4[first + i];
		else
			in[i].v6 = traffic->v6[first + i];

	int64_t call_ns = kernel_program_run(kernel->call_only, in, out, count);
	int64_t ns = kernel_program_run(kernel->lookups, in, out, count);

	must(call_ns < 0 ? (long)call_ns : (long)ns, "cannot run the BPF program");
	for (size_t i = 0; i < count; i++)
		answers[i] = out[i].result.code == BPF_FIB_LKUP_RET_SUCCESS
				     ? ntohl(out[i].result.gateway) - FIRST_GATEWAY
				     : FIB_MISS;
	return (double)(ns - call_ns);
}

static double lookup(const struct contender *self, const struct burst *burst)
{
	double ns = 0;

	for (size_t done = 0; done < burst->count; done += FRAME_SLOTS) {
		size_t left = burst->count - done;

		ns += lookup_frame(self->state, burst->traffic, burst->first + done,
				   left < FRAME_SLOTS ? left : FRAME_SLOTS,
				   (uint32_t *)burst->answers + done);
	}
	return ns;
}

const struct contender_ops kernel_ops = {
	.calls = 1U << CALL_SINGLE,
	.create = create,
	.destroy = destroy,
	.change = change,
	.lookup = lookup,
	.set_policy = set_policy,
	.times_itself = true,
};
