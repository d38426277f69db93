/* SPDX-License-Identifier: MIT */
/* The names of engines and instruction sets. */
#include <libfib/text.h>

#include <errno.h>
#include <strings.h>

#include "base/compiler.h"

static const char *const engine_names[] = {
	[FIB_ENGINE_DEFAULT] = "flat",
	[FIB_ENGINE_FLAT] = "flat",
	[FIB_ENGINE_LPC] = "lpc",
	[FIB_ENGINE_RADIX] = "radix",
};

static const char *const simd_names[] = {
	[FIB_SIMD_AUTO] = "auto",
	[FIB_SIMD_PORTABLE] = "portable",
	[FIB_SIMD_AVX2] = "avx2",
	[FIB_SIMD_AVX512] = "avx512",
};

/* From the end, so that "flat" names the engine rather than the default. */
static int find_name(const char *const *names, size_t count, const char *name)
{
	while (name && count-- > 0) {
		if (strcasecmp(names[count], name) == 0)
			return (int)count;
	}
	return -EINVAL;
}

const char *fib_engine_name(enum fib_engine engine)
{
	return (size_t)engine < ARRAY_SIZE(engine_names) ? engine_names[engine] : NULL;
}

const char *fib_simd_name(enum fib_simd simd)
{
	return (size_t)simd < ARRAY_SIZE(simd_names) ? simd_names[simd] : NULL;
}

int fib_parse_engine(enum fib_engine *out, const char *name)
{
	const int found = find_name(engine_names, ARRAY_SIZE(engine_names), name);

	if (!out || found < 0)
		return -EINVAL;
	*out = (enum fib_engine)found;
	return 0;
}

int fib_parse_simd(enum fib_simd *out, const char *name)
{
	const int found = find_name(simd_names, ARRAY_SIZE(simd_names), name);

	if (!out || found < 0)
		return -EINVAL;
	*out = (enum fib_simd)found;
	return 0;
}
