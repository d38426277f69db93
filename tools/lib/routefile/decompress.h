/* SPDX-License-Identifier: MIT */
/* The bytes of a file, decompressed if its first bytes say so. */
#ifndef TOOLS_ROUTEFILE_DECOMPRESS_H
#define TOOLS_ROUTEFILE_DECOMPRESS_H

#include <sys/types.h>

#include "routefile/span.h"

struct decompressor;

/* Read @fd or, if that is negative, @memory. Return: NULL if memory is short. */
struct decompressor *decompressor_open(int fd, struct span memory);

/* @d may be NULL. The descriptor stays open. */
void decompressor_close(struct decompressor *d);

/*
 * Return: the bytes written to @to, 0 at the end, -ENODATA if the compressed data is cut off, or
 * another negative errno. With an errno, @cause is set to a text that lasts until the next call.
 */
ssize_t decompressor_read(struct decompressor *d, char *to, unsigned int size, const char **cause);

/* Bytes read so far, before decompression. */
uint64_t decompressor_position(const struct decompressor *d);

#endif
