/* SPDX-License-Identifier: MIT */
/* Encapsulations in ip's words. One that they cannot spell is "encap type N bytes HEX". */
#ifndef TOOLS_BATCH_ENCAP_H
#define TOOLS_BATCH_ENCAP_H

#include "fibctl/batch/script.h"

/* Read what follows "encap". Its bytes last until the next command. @error gets the kernel's. */
void take_encap(struct script *s, struct fib_path *path, int *error);

/* It prints nothing for a plain path. */
void print_encap(const struct script *s, const struct fib_path *path);

#endif
