/* SPDX-License-Identifier: MIT */
/*
 * The tc ingress hook runs after packet sockets have had their copy, and before IP.
 *
 * From Linux 6.6 a BPF link holds the program there, and goes when its descriptor is closed. Before
 * that only a tc filter can, and a filter outlives a process that is killed. So the filter reaches
 * the program through a program array, which the kernel empties when its descriptor is closed.
 */
#include "fibrouter/ingress.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <unistd.h>

#include "fibrouter/classifier.h"

enum {
	TCX_INGRESS = 46, /* BPF_TCX_INGRESS, in headers from Linux 6.6 */
	/* Fixed, so that a new process replaces the filter that a killed one left. */
	FILTER_PRIORITY = 0xf1b,
	FILTER_HANDLE = 1,
};

static int load_caller(struct ingress *ingress, int program)
{
	ingress->array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "fibrouter", sizeof(uint32_t),
					sizeof(program), 1, NULL);
	if (ingress->array < 0)
		return ingress->array;
	ingress->caller = classifier_load_caller(ingress->array);
	if (ingress->caller < 0)
		return ingress->caller;
	return bpf_map_update_elem(ingress->array, &(uint32_t){0}, &program, BPF_ANY);
}

static int add_filter(struct ingress *ingress, uint32_t ifindex, int program)
{
	int error = ingress->caller < 0 ? load_caller(ingress, program) : 0;
	LIBBPF_OPTS(bpf_tc_opts, filter, .prog_fd = ingress->caller, .flags = BPF_TC_F_REPLACE,
		    .handle = FILTER_HANDLE, .priority = FILTER_PRIORITY);
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = (int)ifindex, .attach_point = BPF_TC_INGRESS);

	if (error)
		return error;
	error = bpf_tc_hook_create(&hook);
	return error && error != -EEXIST ? error : bpf_tc_attach(&hook, &filter);
}

/* The qdisc stays, since it may hold the filters of others by now. */
static void remove_filter(uint32_t ifindex)
{
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = FILTER_PRIORITY);
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = (int)ifindex, .attach_point = BPF_TC_INGRESS);

	bpf_tc_detach(&hook, &filter);
}

void ingress_init(struct ingress *ingress)
{
	*ingress = (struct ingress){.array = -1, .caller = -1};
}

int ingress_attach(struct ingress *ingress, uint32_t ifindex, int program)
{
	const int link =
		bpf_link_create(program, (int)ifindex, (enum bpf_attach_type)TCX_INGRESS, NULL);
	const int status = link == -EINVAL ? add_filter(ingress, ifindex, program) : link;

	if (status < 0)
		return status;
	ingress->attached[ingress->count].ifindex = ifindex;
	ingress->attached[ingress->count++].link = link;
	return 0;
}

void ingress_close(struct ingress *ingress)
{
	for (size_t i = 0; i < ingress->count; i++) {
		if (ingress->attached[i].link >= 0)
			close(ingress->attached[i].link);
		else
			remove_filter(ingress->attached[i].ifindex);
	}
	close(ingress->caller);
	close(ingress->array);
	ingress_init(ingress);
}
