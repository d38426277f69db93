/* SPDX-License-Identifier: MIT */
/* Running commands in ip's batch syntax on a router. */
#ifndef TOOLS_BATCH_SCRIPT_H
#define TOOLS_BATCH_SCRIPT_H

#include <stdio.h>

#include <libfib/router.h>

#include "common/cli.h"
#include "fibctl/batch/conf.h"

/* Enough for a route of FIB_MAX_PATHS paths, each with every keyword. */
#define SCRIPT_MAX_WORDS 16384

/* Enough for the encapsulations that one netlink message can hold. */
#define SCRIPT_ROOM 131072

/* No time passes in a script. This is its clock, in seconds. */
#define SCRIPT_NOW 1

struct script {
	struct fib_router *router;
	FILE *out;
	bool explains;	      /* each `route get` also shows how it was decided */
	bool prints_commands; /* routes, rules and next hops print as `add` would take them */
	uint8_t family;	      /* of the command under way; 0 until something gives it one */

	char *words[SCRIPT_MAX_WORDS];
	size_t word_count, next_word;
	char room[SCRIPT_ROOM]; /* for the bytes that the command's words stand for */
	size_t room_used;
	char complaint[256]; /* not empty: why the command cannot be understood */

	/* What the kernel knows and a router does not. */
	struct device *devices;
	size_t device_count;
	struct address_note *notes;
	size_t note_count;
	struct conf conf_all, conf_default;
	uint32_t next_ifindex, last_nexthop_id;
	bool has_strict_vrfs;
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
int tunnel_command(struct script *s);
int tuntap_command(struct script *s);
int neighbour_command(struct script *s);
int sysctl_command(struct script *s);

#endif
