/* SPDX-License-Identifier: MIT */
/*
 * An XDP program that calls bpf_fib_lookup() for each slot of its frame, and writes the result
 * over the slot. It is only ever test-run, never attached. With the addresses in the frame it needs
 * no map, so any number of threads can run it at once.
 */
#ifndef BENCH_KERNEL_PROGRAM_H
#define BENCH_KERNEL_PROGRAM_H

#include <netinet/in.h>

#define FRAME_SLOTS 128

union slot {
	struct in_addr v4;
	struct in6_addr v6;
	struct {
		int32_t code;	  /* BPF_FIB_LKUP_RET_*, or a negative errno */
		uint32_t gateway; /* its last 32 bits */
	} result;
};

/*
 * Lookups will seem to come in on @ifindex. With a @source they run the rules, and with NULL they
 * go straight to main. Return: a file descriptor, or a negative errno.
 */
int kernel_program_load(int family, int ifindex, const struct in6_addr *source);

/* Return: the nanoseconds that the kernel says it took, or a negative errno. */
int64_t kernel_program_run(int program, const union slot *in, union slot *out, size_t slots);

#endif
