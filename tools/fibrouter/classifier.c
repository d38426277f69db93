/* SPDX-License-Identifier: MIT */
/*
 * The programs are written as instructions, so that building fibrouter needs no BPF compiler.
 *
 *   if the frame is to the interface's own address, is in no VLAN, and is IPv4 or IPv6
 *           if no prefix in the map covers its destination
 *                   mark it as sent to another host
 *
 * IP discards a frame with that mark before it does anything else. Unlike a drop, the mark lets
 * later tc filters run, and lets a DHCP client's packet socket get the offer of a new address.
 */
#include "fibrouter/classifier.h"

#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/pkt_cls.h>
#include <string.h>

#include <libfib/local.h>

#include "fibrouter/wire.h"

/* The map compares @length bits from @protocol on. */
struct key {
	uint32_t length;
	uint32_t protocol; /* as struct __sk_buff has it */
	struct in6_addr address;
};

enum { RESULT, ARG1, ARG2, ARG3, ARG4, FRAME = 6, STACK = 10 };

/* The key lies on the stack. */
#define KEY(field) ((int)offsetof(struct key, field) - (int)sizeof(struct key))

#define OP(code, dst, src, offset, value)                                                          \
	{                                                                                          \
		(code), (dst), (src), (offset), (value)                                            \
	}
#define SET(dst, value)		   OP(BPF_ALU64 | BPF_MOV, dst, 0, 0, value)
#define COPY(dst, src)		   OP(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 0, 0)
#define ADD(dst, value)		   OP(BPF_ALU64 | BPF_ADD, dst, 0, 0, value)
#define CALL(helper)		   OP(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define EXIT			   OP(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)
#define STORE(size, offset, value) OP(BPF_ST | BPF_MEM | (size), STACK, 0, offset, value)
#define READ(field)		   OP(BPF_LDX | BPF_MEM, RESULT, FRAME, offsetof(struct __sk_buff, field), 0)
/* This one takes two instructions. */
#define SET_MAP(dst, map)                                                                          \
	OP(BPF_LD | BPF_DW, dst, BPF_PSEUDO_MAP_FD, 0, map),                                       \
	{                                                                                          \
		0                                                                                  \
	}
/* Compare RESULT with @value. On a match, skip @count instructions, or go to the end. */
#define SKIP_IF(test, value, count) OP(BPF_JMP | (test), RESULT, 0, count, value)
#define PASS_IF(test, value)	    SKIP_IF(test, value, TO_END)

enum { TO_END = INT16_MAX };

/* Every program ends by letting the next filter run, in two instructions. */
#define PASS SET(RESULT, TC_ACT_UNSPEC), EXIT

static int load(struct bpf_insn *code, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (code[i].off == TO_END)
			code[i].off = (int16_t)(count - 2 - (i + 1));
	}
	return bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, "fibrouter", "MIT", code, count, NULL);
}

int classifier_load(int map)
{
	struct bpf_insn code[] = {
		COPY(FRAME, ARG1),
		READ(pkt_type),
		PASS_IF(BPF_JNE, PACKET_HOST),
		READ(vlan_present),
		SKIP_IF(BPF_JEQ, 0, 2),
		READ(vlan_tci),
		PASS_IF(BPF_JSET, VLAN_ID_MASK),

		/* Without CAP_PERFMON, Linux 6.1 refuses the first two stores in the other order.
		 */
		READ(protocol),
		OP(BPF_STX | BPF_MEM | BPF_W, STACK, RESULT, KEY(protocol), 0),
		STORE(BPF_W, KEY(length), 8 * (sizeof(struct key) - sizeof(uint32_t))),
		STORE(BPF_DW, KEY(address), 0),
		STORE(BPF_DW, KEY(address) + 8, 0),
		SET(ARG2, ETHERNET_HEADER + IP4_DST),
		SET(ARG4, sizeof(struct in_addr)),
		SKIP_IF(BPF_JEQ, htons(ETH_P_IP), 3),
		PASS_IF(BPF_JNE, htons(ETH_P_IPV6)),
		SET(ARG2, ETHERNET_HEADER + IP6_DST),
		SET(ARG4, sizeof(struct in6_addr)),
		COPY(ARG3, STACK),
		ADD(ARG3, KEY(address)),
		CALL(skb_load_bytes),
		PASS_IF(BPF_JNE, 0),

		SET_MAP(ARG1, map),
		COPY(ARG2, STACK),
		ADD(ARG2, KEY(length)),
		CALL(map_lookup_elem),
		PASS_IF(BPF_JNE, 0),

		COPY(ARG1, FRAME),
		SET(ARG2, PACKET_OTHERHOST),
		CALL(skb_change_type),
		PASS,
	};

	return load(code, sizeof(code) / sizeof(code[0]));
}

int classifier_load_caller(int array)
{
	struct bpf_insn code[] = {SET_MAP(ARG2, array), SET(ARG3, 0), CALL(tail_call), PASS};

	return load(code, sizeof(code) / sizeof(code[0]));
}

int classifier_create_map(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_NO_PREALLOC);

	/* Each address of either family can bring a broadcast or anycast address with it. */
	return bpf_map_create(BPF_MAP_TYPE_LPM_TRIE, "fibrouter", sizeof(struct key), 1,
			      4 * FIB_MAX_LOCALS, &opts);
}

static struct key key_of(const struct fib_prefix *prefix)
{
	const bool ip4 = prefix->family == AF_INET;
	struct key key = {.length = 32U + prefix->len,
			  .protocol = htons(ip4 ? ETH_P_IP : ETH_P_IPV6)};

	memcpy(&key.address, &prefix->addr, ip4 ? sizeof(prefix->addr.v4) : sizeof(key.address));
	return key;
}

int classifier_add(int map, const struct fib_prefix *prefix)
{
	const struct key key = key_of(prefix);

	return bpf_map_update_elem(map, &key, &(uint8_t){0}, BPF_ANY);
}

int classifier_remove(int map, const struct fib_prefix *prefix)
{
	const struct key key = key_of(prefix);

	return bpf_map_delete_elem(map, &key);
}
