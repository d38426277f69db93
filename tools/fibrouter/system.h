/* SPDX-License-Identifier: MIT */
/* Small services of the kernel that several parts need. */
#ifndef FORWARD_SYSTEM_H
#define FORWARD_SYSTEM_H

#include "fibrouter/wire.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND	    UINT64_C(1000000000)

/* Return @result, or if it is negative die with "cannot @action" and errno's text. */
int must(int result, const char *action);

uint64_t clock_ns(void);

/* @fd is any socket. Return: 0, or -1 with errno set; EMEDIUMTYPE if the link is not Ethernet. */
int read_ethernet_address(int fd, uint32_t ifindex, uint8_t mac[MAC_SIZE]);

/* Have the kernel queue no packet on a socket. */
void receive_nothing(int fd);

/* Make a socket's buffers as large as we are allowed to, up to @bytes. */
void enlarge_buffers(int fd, int bytes);

#endif
