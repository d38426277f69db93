/* SPDX-License-Identifier: MIT */
/* A JSON route file. With seeds of its own, it spends no time on the other formats. */
#include "fuzz/fuzz.h"
#include "fuzz/read_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size && (*data == '[' || *data == '{'))
		read_file(data, size, size);
	return 0;
}
