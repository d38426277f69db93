/* SPDX-License-Identifier: MIT */
/*
 * The model. Scanning is the definition of a lookup. So that large tables can be checked too, the
 * list is also hashed by destination, and a long list is scanned only where a match can be.
 */
#include "table/model.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/prefix.h"
#include "support/test.h"

#define LONGEST_FULL_SCAN 200

int route_compare(const struct fib_route *a, const struct fib_route *b)
{
	int order = prefix_compare(&a->dst, &b->dst);
	if (!order)
		order = prefix_compare(&a->src, &b->src);
	return order ? order : (a->metric > b->metric) - (a->metric < b->metric);
}

static uint64_t mix(uint64_t digest, uint64_t word)
{
	digest = (digest ^ word) * 0x9e3779b97f4a7c15;
	return digest ^ digest >> 29;
}

/* Of the first @len bits of @p. */
static uint64_t prefix_digest(const struct fib_prefix *p, unsigned int len)
{
	uint32_t words[4];
	uint64_t digest = mix(0, len);
	memcpy(words, &p->addr, sizeof(words));
	for (unsigned int bit = 0; bit < len; bit += 32)
		digest =
			mix(digest, ntohl(words[bit / 32]) >> (len - bit < 32 ? 32 - len % 32 : 0));
	return digest;
}

uint64_t route_digest(const struct fib_route *r)
{
	uint64_t digest = mix(prefix_digest(&r->dst, r->dst.len), r->metric);
	return mix(mix(digest, prefix_digest(&r->src, r->src.len)), r->nexthop + 1ULL);
}

static struct model_entry **bucket(const struct model *m, const struct fib_prefix *dst,
				   unsigned int len)
{
	return &m->buckets[prefix_digest(dst, len) & (m->capacity - 1)];
}

static struct model_entry **find_link(const struct model *m, const struct fib_route *r)
{
	struct model_entry **link = bucket(m, &r->dst, r->dst.len);
	while (*link && route_compare(&(*link)->route, r) != 0)
		link = &(*link)->next;
	return link;
}

static void link_entry(struct model *m, struct model_entry *entry)
{
	struct model_entry **head = bucket(m, &entry->route.dst, entry->route.dst.len);
	entry->next = *head;
	*head = entry;
}

static void set_capacity(struct model *m, size_t capacity)
{
	free(m->buckets);
	m->capacity = capacity;
	m->buckets = calloc(capacity, sizeof(struct model_entry *));
	m->entries = reallocarray(m->entries, capacity, sizeof(struct model_entry *));
	assert_true(m->buckets && m->entries);
	for (size_t i = 0; i < m->count; i++)
		link_entry(m, m->entries[i]);
}

static void insert(struct model *m, const struct fib_route *r)
{
	if (m->count == m->capacity / 2)
		set_capacity(m, 2 * m->capacity);
	struct model_entry *entry = malloc(sizeof(*entry));
	assert_non_null(entry);
	*entry = (struct model_entry){.route = *r, .index = m->count};
	m->entries[m->count++] = entry;
	m->count_of_length[r->dst.len]++;
	m->source_routes += r->src.len > 0;
	link_entry(m, entry);
}

static void erase(struct model *m, struct model_entry *entry)
{
	*find_link(m, &entry->route) = entry->next;
	m->entries[entry->index] = m->entries[--m->count];
	m->entries[entry->index]->index = entry->index;
	m->count_of_length[entry->route.dst.len]--;
	m->source_routes -= entry->route.src.len > 0;
	m->dropped_digest += route_digest(&entry->route);
	free(entry);
}

void model_init(struct model *m, enum fib_sources sources, size_t max_routes)
{
	*m = (struct model){.sources = sources, .max_routes = max_routes ? max_routes : SIZE_MAX};
	set_capacity(m, 64);
}

void model_destroy(struct model *m)
{
	for (size_t i = 0; i < m->count; i++)
		free(m->entries[i]);
	free(m->entries);
	free(m->buckets);
}

int model_apply(struct model *m, enum fib_op op, const struct fib_route *r)
{
	struct model_entry *old = *find_link(m, r);
	if (old && op == FIB_OP_ADD)
		return -EEXIST;
	if (!old && op == FIB_OP_REMOVE)
		return -ENOENT;
	if (!old && m->count == m->max_routes)
		return -ENOSPC;
	if (old)
		erase(m, old);
	if (op != FIB_OP_REMOVE)
		insert(m, r);
	return 0;
}

int model_add_bulk(struct model *m, const struct fib_route *r, size_t n, size_t *failed)
{
	uint64_t dropped_digest = m->dropped_digest;
	for (size_t i = 0; i < n; i++) {
		int error = model_apply(m, FIB_OP_ADD, &r[i]);
		if (!error)
			continue;
		*failed = i;
		while (i-- > 0)
			model_apply(m, FIB_OP_REMOVE, &r[i]);
		m->dropped_digest = dropped_digest;
		return error;
	}
	return 0;
}

void model_mark_stale(struct model *m)
{
	for (size_t i = 0; i < m->count; i++)
		m->entries[i]->stale = true;
}

size_t model_sweep(struct model *m)
{
	size_t before = m->count;
	for (size_t i = before; i-- > 0;)
		if (m->entries[i]->stale)
			erase(m, m->entries[i]);
	return before - m->count;
}

void model_flush(struct model *m)
{
	model_mark_stale(m);
	model_sweep(m);
}

const struct fib_route *model_find(const struct model *m, const struct fib_route *r)
{
	const struct model_entry *entry = *find_link(m, r);
	return entry ? &entry->route : NULL;
}

struct search {
	const struct fib_prefix *dst, *src;
	const struct fib_route **fitting; /* best first */
	size_t count;
	bool has_sources[129]; /* by destination length */
};

static bool is_better(const struct fib_route *a, const struct fib_route *b)
{
	if (a->dst.len != b->dst.len)
		return a->dst.len > b->dst.len;
	if (a->src.len != b->src.len)
		return a->src.len > b->src.len;
	return a->metric < b->metric;
}

static void consider(struct search *s, const struct fib_route *r)
{
	if (!prefix_covers(&r->dst, s->dst))
		return;
	s->has_sources[r->dst.len] |= r->src.len > 0;
	if (!prefix_covers(&r->src, s->src))
		return;
	assert_true(s->count < MODEL_MAX_OFFERS);
	size_t i = s->count++;
	for (; i > 0 && is_better(r, s->fitting[i - 1]); i--)
		s->fitting[i] = s->fitting[i - 1];
	s->fitting[i] = r;
}

static void scan_buckets(const struct model *m, struct search *s)
{
	for (unsigned int len = s->dst->len + 1U; len-- > 0;) {
		if (!m->count_of_length[len])
			continue;
		for (const struct model_entry *e = *bucket(m, s->dst, len); e; e = e->next)
			if (e->route.dst.len == len)
				consider(s, &e->route);
	}
}

size_t model_offers(const struct model *m, const struct fib_prefix *dst,
		    const struct fib_prefix *src, const struct fib_route *out[MODEL_MAX_OFFERS])
{
	bool is_linux = m->sources == FIB_SOURCES_LINUX;
	const struct fib_prefix no_source = {.len = is_linux ? 128 : 0, .family = AF_INET6};
	struct search s = {.dst = dst, .src = src && src->len ? src : &no_source, .fitting = out};
	if (m->count > LONGEST_FULL_SCAN)
		scan_buckets(m, &s);
	else
		for (size_t i = 0; i < m->count; i++)
			consider(&s, &m->entries[i]->route);

	/* A plain route that would come first has no matching source route beside it. */
	size_t hidden = 0;
	while (is_linux && hidden < s.count && !out[hidden]->src.len && out[hidden]->dst.len &&
	       s.has_sources[out[hidden]->dst.len])
		hidden++;
	memmove(out, out + hidden, (s.count - hidden) * sizeof(const struct fib_route *));
	return s.count - hidden;
}

uint32_t model_lookup(const struct model *m, const struct fib_prefix *dst,
		      const struct fib_prefix *src)
{
	const struct fib_route *offers[MODEL_MAX_OFFERS];
	return model_offers(m, dst, src, offers) ? offers[0]->nexthop : FIB_MISS;
}

static bool is_listed(const struct fib_cursor *cursor, const struct fib_route *r)
{
	if (cursor->started && route_compare(r, &cursor->last) <= 0)
		return false;
	if (cursor->scope == FIB_SCOPE_INSIDE)
		return prefix_covers(&cursor->prefix, &r->dst);
	return cursor->scope == FIB_SCOPE_ALL || prefix_covers(&r->dst, &cursor->prefix);
}

static int compare_for_qsort(const void *a, const void *b)
{
	return route_compare(a, b);
}

struct fib_route *model_list(const struct model *m, const struct fib_cursor *cursor, size_t *count)
{
	struct fib_route *routes = reallocarray(NULL, m->count + 1, sizeof(*routes));
	assert_non_null(routes);
	*count = 0;
	for (size_t i = 0; i < m->count; i++)
		if (is_listed(cursor, &m->entries[i]->route))
			routes[(*count)++] = m->entries[i]->route;
	qsort(routes, *count, sizeof(*routes), compare_for_qsort);
	return routes;
}
