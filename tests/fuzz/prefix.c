/* SPDX-License-Identifier: MIT */
/* Any text as a prefix: addresses agree with the C library, and what is accepted prints back. */
#include <arpa/inet.h>
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

#include "fuzz/fuzz.h"

static void check_address(const char *text, size_t size)
{
	char *copy = strndup(text, size);
	struct fib_prefix ours;
	struct in6_addr theirs = {0};

	assert(copy);
	const bool valid = strlen(copy) == size && (inet_pton(AF_INET, copy, &theirs) == 1 ||
						    inet_pton(AF_INET6, copy, &theirs) == 1);
	const bool accepted = fib_parse_address(&ours, text, size, NULL) == 0;
	assert(accepted == valid);
	assert(!accepted || memcmp(ours.addr.v6.s6_addr, theirs.s6_addr, sizeof(theirs)) == 0);
	free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data, *cause = NULL;
	struct fib_prefix prefix, again;
	char printed[FIB_TEXT_SIZE];

	check_address(text, size);
	if (fib_parse_prefix(&prefix, text, size, FIB_PARSE_MASK_HOST_BITS, &cause) < 0) {
		assert(cause && *cause);
		return 0;
	}

	const int length = fib_format_prefix(printed, &prefix);
	const int error = fib_parse_prefix(&again, printed, (size_t)length, 0, NULL);
	assert(!error && again.len == prefix.len && again.family == prefix.family);
	assert(IN6_ARE_ADDR_EQUAL(&again.addr.v6, &prefix.addr.v6));
	return 0;
}
