/* SPDX-License-Identifier: MIT */
/* Running commands in ip's batch syntax on a router. */
#ifndef TOOLS_BATCH_SCRIPT_H
#define TOOLS_BATCH_SCRIPT_H

#include <stdio.h>

#include <libfib/router.h>

#include "common/cli.h"

/* Enough for a route of FIB_MAX_PATHS paths, each with every keyword. */
#define SCRIPT_MAX_WORDS 16384

enum device_kind { DEVICE_NONE, DEVICE_LOOPBACK, DEVICE_DUMMY, DEVICE_VETH };

/* Settings that sysctl makes, beside those of enum fib_link_flags. */
enum { CONF_FORWARDING4 = 1 << 16 };

/* What the kernel knows of an interface and a router does not. */
struct device {
	enum device_kind kind;
	uint32_t peer;
	uint32_t conf;
	bool carrier_off;
};

struct script {
	struct fib_router *router;
	FILE *out;
	uint8_t family; /* of the command under way; 0 until something gives it one */

	char *words[SCRIPT_MAX_WORDS];
	size_t word_count, next_word;
	char complaint[256]; /* not empty: why the command cannot be understood */

	struct device *devices; /* by index */
	size_t device_count;
	uint32_t conf_all, conf_default;
	uint32_t last_nexthop_id;
};

/* A router with only lo, as a new network namespace has. Return: as fib_router_create(). */
int script_open(struct script **out, const struct fib_router_opts *opts);
void script_close(struct script *s);

/*
 * Run one line, which it cuts up, and print to @s->out.
 * Return: 0, the kernel's negative errno, or -EINVAL with @s->complaint set.
 */
int script_run(struct script *s, uint8_t family, char *line);

/* The objects of ip. Each reads its verb and the rest, and returns as script_run(). */
int route_command(struct script *s);
int rule_command(struct script *s);
int nexthop_command(struct script *s);
int address_command(struct script *s);
int link_command(struct script *s);
int sysctl_command(struct script *s);

#endif
