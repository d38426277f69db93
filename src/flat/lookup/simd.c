/* SPDX-License-Identifier: MIT */
/* Choosing an instruction set at run time. */
#include <errno.h>

#include "flat/lookup/simd.h"

/* NULL unless the CPU has every extension that meson.build lets the path use. */
static path_fn *path_of(enum fib_simd simd)
{
#ifdef __x86_64__
	__builtin_cpu_init();
	const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
			      __builtin_cpu_supports("bmi2");

	if (simd == FIB_SIMD_AVX2 && has_avx2)
		return fib__path_avx2;
	if (simd == FIB_SIMD_AVX512 && has_avx2 && __builtin_cpu_supports("avx512f") &&
	    __builtin_cpu_supports("avx512bw"))
		return fib__path_avx512;
#endif
	return simd == FIB_SIMD_PORTABLE ? fib__path_portable : NULL;
}

int fib__view_choose_simd(enum fib_simd *simd)
{
	if (*simd != FIB_SIMD_AUTO)
		return path_of(*simd) ? 0 : -ENOTSUP;
	for (*simd = FIB_SIMD_AVX512; !path_of(*simd);)
		(*simd)--;
	return 0;
}

void fib__view_bind(struct view *view, enum fib_simd simd)
{
	view->fns = path_of(simd)(&view->index);
}
