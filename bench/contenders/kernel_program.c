/* SPDX-License-Identifier: MIT */
/* The program as instructions, so that building fibbench needs no BPF compiler. */
#include "contenders/kernel_program.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stddef.h>

/* BPF_FIB_LOOKUP_SKIP_NEIGH, of Linux 6.4, which older headers lack. */
#define SKIP_NEIGHBOUR (1 << 2)

/* The helper's argument lies on the stack. */
#define QUERY	     (-(int)sizeof(struct bpf_fib_lookup))
#define FIELD(field) (QUERY + (int)offsetof(struct bpf_fib_lookup, field))

enum { RESULT, ARG1, ARG2, ARG3, ARG4, CONTEXT = 6, SLOT, FRAME_END, SLOTS_LEFT, STACK };

struct program {
	struct bpf_insn at[56];
	int count;
};

static void emit(struct program *program, int code, unsigned int dst, unsigned int src, int offset,
		 int value)
{
	program->at[program->count++] =
		(struct bpf_insn){(uint8_t)code, dst & 15, src & 15, (int16_t)offset, value};
}

static void set(struct program *program, unsigned int dst, int value)
{
	emit(program, BPF_ALU64 | BPF_MOV, dst, 0, 0, value);
}

/* @dst = @src + @value */
static void add(struct program *program, unsigned int dst, unsigned int src, int value)
{
	if (dst != src)
		emit(program, BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 0, 0);
	if (value)
		emit(program, BPF_ALU64 | BPF_ADD, dst, 0, 0, value);
}

static void copy(struct program *program, int size, unsigned int to, int to_offset,
		 unsigned int from, int from_offset)
{
	emit(program, BPF_LDX | BPF_MEM | size, ARG1, from, from_offset, 0);
	emit(program, BPF_STX | BPF_MEM | size, to, ARG1, to_offset, 0);
}

/* The helper overwrites its argument, so all of it is filled in each time. */
static void emit_lookup(struct program *program, int family, int ifindex,
			const struct in6_addr *source)
{
	for (int offset = QUERY; offset < 0; offset += 8)
		emit(program, BPF_ST | BPF_MEM | BPF_DW, STACK, 0, offset, 0);
	emit(program, BPF_ST | BPF_MEM | BPF_B, STACK, 0, FIELD(family), family);
	emit(program, BPF_ST | BPF_MEM | BPF_W, STACK, 0, FIELD(ifindex), ifindex);
	for (int word = 0; source && word < 4; word++)
		emit(program, BPF_ST | BPF_MEM | BPF_W, STACK, 0, FIELD(ipv6_src) + 4 * word,
		     (int)source->s6_addr32[word]);
	copy(program, BPF_DW, STACK, FIELD(ipv6_dst), SLOT, 0);
	copy(program, BPF_DW, STACK, FIELD(ipv6_dst) + 8, SLOT, 8);
	add(program, ARG1, CONTEXT, 0);
	add(program, ARG2, STACK, QUERY);
	set(program, ARG3, -QUERY);
	set(program, ARG4, (source ? 0 : BPF_FIB_LOOKUP_DIRECT) | SKIP_NEIGHBOUR);
	emit(program, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_fib_lookup);
	emit(program, BPF_STX | BPF_MEM | BPF_W, SLOT, RESULT, offsetof(union slot, result.code),
	     0);
	copy(program, BPF_W, SLOT, offsetof(union slot, result.gateway), STACK,
	     FIELD(ipv6_dst) + (family == AF_INET ? 0 : 12));
}

int kernel_program_load(int family, int ifindex, const struct in6_addr *source)
{
	struct program program = {0};

	add(&program, CONTEXT, ARG1, 0);
	emit(&program, BPF_LDX | BPF_MEM | BPF_W, SLOT, CONTEXT, offsetof(struct xdp_md, data), 0);
	emit(&program, BPF_LDX | BPF_MEM | BPF_W, FRAME_END, CONTEXT,
	     offsetof(struct xdp_md, data_end), 0);
	set(&program, SLOTS_LEFT, FRAME_SLOTS); /* the verifier wants a bound that it can count */

	int loop = program.count;

	add(&program, ARG1, SLOT, sizeof(union slot));

	int leave = program.count;

	emit(&program, BPF_JMP | BPF_JGT | BPF_X, ARG1, FRAME_END, 0, 0);
	emit_lookup(&program, family, ifindex, source);
	add(&program, SLOT, SLOT, sizeof(union slot));
	add(&program, SLOTS_LEFT, SLOTS_LEFT, -1);
	emit(&program, BPF_JMP | BPF_JNE, SLOTS_LEFT, 0, loop - program.count - 1, 0);
	program.at[leave].off = (int16_t)(program.count - leave - 1);
	set(&program, RESULT, XDP_DROP);
	emit(&program, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);

	/* The helper is offered only to programs whose licence is compatible with the GPL. */
	int fd = bpf_prog_load(BPF_PROG_TYPE_XDP, "fibbench", "Dual MIT/GPL", program.at,
			       (size_t)program.count, NULL);

	return fd < 0 ? -errno : fd;
}

int64_t kernel_program_run(int program, const union slot *in, union slot *out, size_t slots)
{
	uint32_t size = (uint32_t)(slots * sizeof(*in));
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = in, .data_out = out, .data_size_in = size,
		    .data_size_out = size, .repeat = 1);

	return bpf_prog_test_run_opts(program, &run) ? -errno : (int64_t)run.duration;
}
