/* SPDX-License-Identifier: MIT */
/* Compiler hints, and the accesses that readers and writers share. */
#ifndef FIB_BASE_COMPILER_H
#define FIB_BASE_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#define NOINLINE    __attribute__((noinline))
#define likely(x)   __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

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

/* With a sanitizer's checks in every copy, the vector lookups would take minutes to compile. */
#if defined(HAS_ADDRESS_SANITIZER) || defined(HAS_THREAD_SANITIZER)
#define ALWAYS_INLINE static inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif

#define CACHE_LINE 64

#define ARRAY_SIZE(a)			(sizeof(a) / sizeof((a)[0]))
#define MIN(a, b)			((a) < (b) ? (a) : (b))
#define MAX(a, b)			((a) > (b) ? (a) : (b))
#define ROUND_UP(n, unit)		(((n) + (unit)-1) / (unit) * (unit))
#define CONTAINER_OF(ptr, type, member) ((type *)(void *)((char *)(ptr)-offsetof(type, member)))

/* @object, of up to two cache lines, may be NULL. */
ALWAYS_INLINE void prefetch_object(const void *object, size_t size)
{
	__builtin_prefetch(object);
	__builtin_prefetch((const void *)((uintptr_t)object + size - 2));
}

/* A set of the numbers below @count, which is from 1 to 64. */
ALWAYS_INLINE uint64_t first_bits(size_t count)
{
	return UINT64_MAX >> (64 - count);
}

/* The bits that it takes to write @number, and at least one. */
ALWAYS_INLINE unsigned int bit_length(uint64_t number)
{
	return 64 - (unsigned int)__builtin_clzll(number | 1);
}

/* Remove the lowest number from a set that is not empty. */
ALWAYS_INLINE unsigned int take_bit(uint64_t *set)
{
	const unsigned int number = (unsigned int)__builtin_ctzll(*set);

	*set &= *set - 1;
	return number;
}

/*
 * A reader that follows a word which PUBLISH() stored sees all that was written before it. These
 * are C11 atomics rather than liburcu's macros so that ThreadSanitizer sees the ordering.
 */
#define PUBLISH(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#define FOLLOW(word)	     __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

#endif
