/* SPDX-License-Identifier: MIT */
/* Running a BPF program on the frames that come to the ports, for as long as this process lives. */
#ifndef FORWARD_INGRESS_H
#define FORWARD_INGRESS_H

#include "fibrouter/ports.h"

struct ingress {
	size_t count;
	struct {
		uint32_t ifindex;
		int link; /* negative: the program is behind a tc filter */
	} attached[MAX_PORTS];
	int array, caller; /* for the tc filters; negative until one is needed */
};

void ingress_init(struct ingress *ingress);

/* Return: 0 or a negative errno. */
int ingress_attach(struct ingress *ingress, uint32_t ifindex, int program);

/* Detach from every interface. */
void ingress_close(struct ingress *ingress);

#endif
