/* SPDX-License-Identifier: MIT */
/* Compiler hints, and the accesses that readers and writers share. */
#ifndef FIB_BASE_COMPILER_H
#define FIB_BASE_COMPILER_H

#include <stddef.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE      __attribute__((noinline))
#define likely(x)     __builtin_expect(!!(x), 1)
#define unlikely(x)   __builtin_expect(!!(x), 0)

#ifdef __SANITIZE_ADDRESS__
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

#ifdef __SANITIZE_THREAD__
#define HAS_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HAS_THREAD_SANITIZER
#endif
#endif

#define CACHE_LINE 64

#define ARRAY_SIZE(a)			(sizeof(a) / sizeof((a)[0]))
#define MIN(a, b)			((a) < (b) ? (a) : (b))
#define MAX(a, b)			((a) > (b) ? (a) : (b))
#define ROUND_UP(n, unit)		(((n) + (unit)-1) / (unit) * (unit))
#define CONTAINER_OF(ptr, type, member) ((type *)(void *)((char *)(ptr)-offsetof(type, member)))

/*
 * A reader that follows a word which PUBLISH() stored sees all that was written before it. These
 * are C11 atomics rather than liburcu's macros so that ThreadSanitizer sees the ordering.
 */
#define PUBLISH(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#define FOLLOW(word)	     __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

#endif
