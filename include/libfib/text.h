/* SPDX-License-Identifier: MIT */
/* Prefixes and addresses as text. Threads: any. */
#ifndef LIBFIB_TEXT_H
#define LIBFIB_TEXT_H

#include <libfib/fib.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Room for any prefix or address, with its NUL. */
#define FIB_TEXT_SIZE (INET6_ADDRSTRLEN + 4)

enum fib_parse_flags {
	FIB_PARSE_MASK_HOST_BITS = 1, /* clear bits past the length instead of refusing them */
};

/**
 * Parse the @length bytes at @text as a prefix of either family: "192.0.2.0/24", "10/8",
 * "192.0.2.0/255.255.255.0", or a full address, which is a host prefix.
 * Return: 0, or -EINVAL with @cause, unless NULL, set to a static text that says why.
 */
FIB_API int fib_parse_prefix(struct fib_prefix *out, const char *text, size_t length,
			     unsigned int flags, const char **cause);

/** As fib_parse_prefix(), for an address alone. @out gets the family's full length. */
FIB_API int fib_parse_address(struct fib_prefix *out, const char *text, size_t length,
			      const char **cause);

/** Write "address/length" and a NUL. Return: the text's length, or -EINVAL. */
FIB_API int fib_format_prefix(char text[FIB_TEXT_SIZE], const struct fib_prefix *prefix);

/** As fib_format_prefix(), without the length. */
FIB_API int fib_format_address(char text[FIB_TEXT_SIZE], const struct fib_prefix *prefix);

/** "flat", "lpc" or "radix"; NULL for no engine. FIB_ENGINE_DEFAULT is "flat". */
FIB_API const char *fib_engine_name(enum fib_engine engine);

/** "auto", "portable", "avx2" or "avx512"; NULL for no path. */
FIB_API const char *fib_simd_name(enum fib_simd simd);

/** The reverse of the two above, in any letter case. Return: 0 or -EINVAL. */
FIB_API int fib_parse_engine(enum fib_engine *out, const char *name);
FIB_API int fib_parse_simd(enum fib_simd *out, const char *name);

#ifdef __cplusplus
}
#endif

#endif
