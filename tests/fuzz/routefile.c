/* SPDX-License-Identifier: MIT */
/* Any bytes as a route file. The size picks the options, so that plain files serve as seeds. */
#include "fuzz/fuzz.h"
#include "fuzz/read_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_file(data, size, size);
	return 0;
}
