/* SPDX-License-Identifier: MIT */
#include <libfib/fib.h>

const char *fib_version(void)
{
	return FIB_VERSION;
}
