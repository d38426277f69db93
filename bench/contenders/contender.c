/* SPDX-License-Identifier: MIT */
/* What is done to every contender in the same way, and stand-ins for those that are not built. */
#include "contenders/contender.h"

#include <libfib/text.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const call_names[CALLS + 1] = {"batch", "single", "locking", "latency", "reader"};

void must(long error, const char *what)
{
	if (error < 0)
		cli_die("%s: %s", what, strerror((int)-error));
}

bool contender_decline(struct contender *self, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(self->remark, sizeof(self->remark), format, args);
	va_end(args);
	return false;
}

void contender_create(struct contender *self, const struct workload *workload)
{
	self->family = workload->family;
	if (!self->ops->create(self, workload))
		cli_die("%s: %s", self->name, self->remark);
}

void contender_change(struct contender *self, const struct fib_change *change)
{
	static const char *const verbs[] = {"add", "change", "remove"};
	int error = self->ops->change(self, change);
	char prefix[FIB_TEXT_SIZE];

	if (!error)
		return;
	fib_format_prefix(prefix, &change->route.dst);
	cli_die("%s cannot %s %s: %s", self->name, verbs[change->op], prefix, strerror(-error));
}

void contender_grow(struct contender *self, const struct workload *workload)
{
	for (size_t i = 0; i < workload->count; i++)
		contender_change(self, &(struct fib_change){workload->routes[i], FIB_OP_ADD, 0});
}

void contender_update(struct contender *self, const struct workload *workload)
{
	for (size_t i = 0; i < workload->change_count; i++)
		contender_change(self, &workload->changes[i]);
}

void contender_load(struct contender *self, const struct workload *workload)
{
	if (!self->ops->load) {
		contender_grow(self, workload);
		return;
	}

	int error = self->ops->load(self, workload->routes, workload->count);

	if (error)
		cli_die("%s cannot load %s: %s", self->name, workload->name, strerror(-error));
}

#ifndef HAVE_DPDK
static bool decline_dpdk(struct contender *self, const struct workload *workload)
{
	(void)workload;
	return contender_decline(self, "fibbench was built without it (libdpdk-dev)");
}

const struct contender_ops dpdk_ops = {.create = decline_dpdk};
const struct contender_ops dpdk_lpm_ops = {.create = decline_dpdk};
#endif

#ifndef HAVE_LIBBPF
static bool decline_kernel(struct contender *self, const struct workload *workload)
{
	(void)workload;
	return contender_decline(self, "fibbench was built without libbpf (libbpf-dev)");
}

const struct contender_ops kernel_ops = {.create = decline_kernel};
#endif
