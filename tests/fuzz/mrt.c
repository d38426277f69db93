/* SPDX-License-Identifier: MIT */
/*
 * MRT records. The input is options, then records as kind, length and body. This file adds the
 * headers and a peer table, which mutation alone would seldom get right.
 */
#include <string.h>

#include "fuzz/fuzz.h"
#include "fuzz/read_file.h"

#define HEADER_SIZE 12

/* One peer: 192.0.2.1, of AS 64496. */
static const char peer_table[] = "\0\0\0\0\0\15\0\1\0\0\0\23"
				 "\0\0\0\0\0\0\0\1"
				 "\0\0\0\0\0\300\0\2\1\373\360";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t file[4096];
	size_t used = sizeof(peer_table) - 1;

	if (size == 0)
		return 0;
	memcpy(file, peer_table, used);
	for (size_t at = 1; at + 2 <= size && used + HEADER_SIZE + UINT8_MAX <= sizeof(file);) {
		const uint8_t kind = data[at], length = data[at + 1];
		const uint8_t header[HEADER_SIZE] = {
			[5] = (uint8_t)(12 + (kind >> 4) % 6), [7] = kind & 15, [11] = length};

		at += 2;
		const size_t present = length < size - at ? length : size - at;
		memcpy(file + used, header, HEADER_SIZE);
		memcpy(file + used + HEADER_SIZE, data + at, present);
		used += HEADER_SIZE + present;
		at += present;
	}
	read_file(file, used, data[0]);
	return 0;
}
