/* SPDX-License-Identifier: MIT */
/* The pool of small objects; pool.h has the picture. */
#include "base/pool.h"

#include <string.h>

#include "base/compiler.h"

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)	 ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum {
	POOL_PAGE = 4096, /* the pool's own unit, whatever the machine's pages are */
	/* A page taken by itself leaves room for malloc's next header, or each would take two. */
	SINGLE_PAGE = POOL_PAGE - 16,
	BITMAP_WORDS = POOL_PAGE / POOL_MIN_OBJECT / 64,
	/* A smaller pool takes single pages, so that each goes back as soon as it is idle. */
	SMALL_POOL = 256 << 10,
	GROWTH_DIVISOR = 8, /* a new chunk adds an eighth, which bounds the idle share */
};

struct page {
	struct page *next, **link; /* in an open list or the idle list, unless full */
	struct page *chunk;	   /* the first page of its chunk */
	void *free_objects;
	uint16_t object_size, live_objects;
	uint16_t untouched;		  /* the offset from which no object was ever given out */
	uint16_t chunk_pages, busy_pages; /* in a chunk's first page only */
	bool is_reported;
	bool has_retired[POOL_GENERATIONS];
	struct page *next_retired[POOL_GENERATIONS];
	uint64_t retired[POOL_GENERATIONS][BITMAP_WORDS];
};

#define FIRST_OBJECT ROUND_UP(sizeof(struct page), CACHE_LINE)

static struct page *page_of(void *object)
{
	return (void *)((char *)object - (uintptr_t)object % POOL_PAGE);
}

static void *at_offset(struct page *page, size_t offset)
{
	return (char *)page + offset;
}

static void list_push(struct page **list, struct page *page)
{
	page->next = *list;
	page->link = list;
	if (*list)
		(*list)->link = &page->next;
	*list = page;
}

static void list_remove(struct page *page)
{
	*page->link = page->next;
	if (page->next)
		page->next->link = page->link;
}

static struct page **open_list(struct pool *pool, size_t size, bool is_reported)
{
	return &pool->open[is_reported][size / POOL_GRAIN];
}

static bool is_full(const struct page *page)
{
	return !page->free_objects && page->untouched + page->object_size > SINGLE_PAGE;
}

/* Rounded down to one of four sizes in each doubling, which is what allocators round up to. */
static size_t next_chunk_pages(const struct pool *pool)
{
	const size_t bytes = MAX(pool->bytes, pool->expected_bytes);
	const size_t pages = MIN(bytes / GROWTH_DIVISOR + POOL_PAGE, HUGE_PAGE) / POOL_PAGE;
	size_t step = 1;

	if (bytes < SMALL_POOL)
		return 1;
	while (pages >= 8 * step)
		step *= 2;
	return pages - pages % step;
}

static size_t chunk_size(size_t pages)
{
	return pages == 1 ? SINGLE_PAGE : pages * POOL_PAGE;
}

static bool add_chunk(struct pool *pool, const struct fib_allocator *allocator)
{
	const size_t pages = next_chunk_pages(pool);
	struct page *chunk = fib__block_take(allocator, chunk_size(pages), POOL_PAGE);
	if (!chunk)
		return false;

	for (size_t i = pages; i-- > 0;) {
		struct page *page = at_offset(chunk, i * POOL_PAGE);

		*page = (struct page){.chunk = chunk, .chunk_pages = (uint16_t)pages};
		ASAN_POISON_MEMORY_REGION(at_offset(page, FIRST_OBJECT),
					  SINGLE_PAGE - FIRST_OBJECT);
		list_push(&pool->idle, page);
	}
	pool->bytes += fib__block_bytes(allocator, chunk_size(pages), POOL_PAGE);
	return true;
}

static void drop_chunk(struct pool *pool, const struct fib_allocator *allocator, struct page *chunk)
{
	const size_t bytes = chunk_size(chunk->chunk_pages);

	for (size_t offset = 0; offset < bytes; offset += POOL_PAGE)
		list_remove(at_offset(chunk, offset));
	ASAN_UNPOISON_MEMORY_REGION(chunk, bytes);
	fib__block_give(allocator, chunk, bytes, POOL_PAGE);
	pool->bytes -= fib__block_bytes(allocator, bytes, POOL_PAGE);
}

static struct page *open_page(struct pool *pool, const struct fib_allocator *allocator, size_t size,
			      bool is_reported)
{
	while (!pool->idle)
		if (!add_chunk(pool, allocator))
			return NULL;

	struct page *page = pool->idle;
	list_remove(page);
	list_push(open_list(pool, size, is_reported), page);
	page->chunk->busy_pages++;
	page->free_objects = NULL;
	page->object_size = (uint16_t)size;
	page->untouched = FIRST_OBJECT;
	page->is_reported = is_reported;
	return page;
}

void *fib__pool_alloc(struct pool *pool, const struct fib_allocator *allocator, size_t size,
		      bool is_reported)
{
	struct page *page = *open_list(pool, size, is_reported);
	if (!page)
		page = open_page(pool, allocator, size, is_reported);
	if (!page)
		return NULL;

	void *object = page->free_objects ? page->free_objects : at_offset(page, page->untouched);
	ASAN_UNPOISON_MEMORY_REGION(object, size);
	if (page->free_objects)
		memcpy(&page->free_objects, object, sizeof(void *));
	else
		page->untouched = (uint16_t)(page->untouched + size);
	page->live_objects++;
	if (is_full(page))
		list_remove(page);
	return object;
}

void fib__pool_free(struct pool *pool, const struct fib_allocator *allocator, void *object)
{
	struct page *page = page_of(object);

	if (is_full(page))
		list_push(open_list(pool, page->object_size, page->is_reported), page);
	memcpy(object, &page->free_objects, sizeof(void *));
	page->free_objects = object;
	ASAN_POISON_MEMORY_REGION(object, page->object_size);
	if (--page->live_objects)
		return;
	list_remove(page);
	list_push(&pool->idle, page);
	if (!--page->chunk->busy_pages)
		drop_chunk(pool, allocator, page->chunk);
}

void fib__pool_retire(struct pool *pool, void *object, unsigned int generation)
{
	struct page *page = page_of(object);
	const uint32_t number =
		(uint32_t)((uintptr_t)object % POOL_PAGE - FIRST_OBJECT) / page->object_size;

	page->retired[generation][number / 64] |= UINT64_C(1) << number % 64;
	if (page->has_retired[generation])
		return;
	page->has_retired[generation] = true;
	page->next_retired[generation] = pool->retired[generation];
	pool->retired[generation] = page;
}

size_t fib__pool_drain(struct pool *pool, const struct fib_allocator *allocator,
		       unsigned int generation, pool_report_fn *report, void *ctx)
{
	size_t bytes = 0;

	for (struct page **link = &pool->retired[generation]; *link;) {
		struct page *page = *link;
		/* A copy, because the page may go with its last object. */
		const struct page header = *page;

		if (header.is_reported && !report) {
			link = &page->next_retired[generation];
			continue;
		}
		*link = header.next_retired[generation];
		page->has_retired[generation] = false;
		memset(page->retired[generation], 0, sizeof(page->retired[generation]));
		for (size_t word = 0; word < BITMAP_WORDS; word++) {
			for (uint64_t bits = header.retired[generation][word]; bits;
			     bits &= bits - 1) {
				const size_t number = word * 64 + (size_t)__builtin_ctzll(bits);
				void *object =
					at_offset(page, FIRST_OBJECT + number * header.object_size);

				if (header.is_reported)
					report(ctx, object);
				fib__pool_free(pool, allocator, object);
				bytes += header.object_size;
			}
		}
	}
	return bytes;
}
