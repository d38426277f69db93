/* SPDX-License-Identifier: MIT */
/* Choosing an instruction set at run time. */
#include <errno.h>

#include "flat/node.h"

/* NULL unless the CPU has every extension that meson.build lets the path use. */
static bind_fn *binder(enum fib_simd simd)
{
#ifdef __x86_64__
	__builtin_cpu_init();
	const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
			      __builtin_cpu_supports("bmi2");

	if (simd == FIB_SIMD_AVX2 && has_avx2)
		return fib__flat_bind_avx2;
	if (simd == FIB_SIMD_AVX512 && has_avx2 && __builtin_cpu_supports("avx512f") &&
	    __builtin_cpu_supports("avx512bw"))
		return fib__flat_bind_avx512;
#endif
	return simd == FIB_SIMD_PORTABLE ? fib__flat_bind_portable : NULL;
}

int fib__flat_choose_simd(enum fib_simd *simd)
{
	if (*simd != FIB_SIMD_AUTO)
		return binder(*simd) ? 0 : -ENOTSUP;
	for (*simd = FIB_SIMD_AVX512; !binder(*simd);)
		(*simd)--;
	return 0;
}

void fib__flat_bind(const struct flat *flat, struct view *view)
{
	binder(flat->simd)(view, flat->family);
}
