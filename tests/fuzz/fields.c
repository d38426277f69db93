/* SPDX-License-Identifier: MIT */
/* A log's line. The first two bytes pick the field and the separator. */
#include "fibctl/fields.h"

#include <assert.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;

	const struct span line = {(const char *)data + 2, size - 2};
	const struct span field = fields_find(line, data[0] % 8U + 1, (char)data[1]);
	struct fib_prefix address;

	assert(field.at >= line.at && field.at + field.length <= line.at + line.length);
	if (fields_parse_address(&address, field))
		assert(address.family == AF_INET ? address.len == 32
						 : !IN6_IS_ADDR_V4MAPPED(&address.addr.v6));
	return 0;
}
