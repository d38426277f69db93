/* SPDX-License-Identifier: MIT */
/* What the route-file and MRT targets check of every input. */
#ifndef FUZZ_READ_FILE_H
#define FUZZ_READ_FILE_H

#include <stddef.h>

/* Read @data with the options that the bits of @choice pick, and abort if the result is unsound. */
void read_file(const void *data, size_t size, size_t choice);

#endif
