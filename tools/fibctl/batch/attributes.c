/* SPDX-License-Identifier: MIT */
/* Writing and reading netlink attributes, which need not be aligned. */
#include "fibctl/batch/attributes.h"

#include <linux/rtnetlink.h>

void attribute_put(struct script *s, struct span *list, uint16_t type, const void *value,
		   size_t size)
{
	const struct rtattr header = {(unsigned short)RTA_LENGTH(size), type};
	char *at = take_room(s, RTA_SPACE(size));

	if (!at)
		return;
	memcpy(mempcpy(at, &header, sizeof(header)), value, size);
	*list = (struct span){at - list->length, list->length + RTA_SPACE(size)};
}

bool attribute_next(struct span *list, uint16_t *type, struct span *value)
{
	struct rtattr header;

	if (list->length < sizeof(header))
		return false;
	memcpy(&header, list->at, sizeof(header));
	if (header.rta_len < sizeof(header) || header.rta_len > list->length)
		return false;

	const size_t space = RTA_ALIGN(header.rta_len);
	*type = header.rta_type;
	*value = (struct span){list->at + sizeof(header), header.rta_len - sizeof(header)};
	*list = span_from(*list, space < list->length ? space : list->length);
	return true;
}

struct span attribute_find(struct span list, uint16_t type)
{
	struct span value;

	for (uint16_t found; attribute_next(&list, &found, &value);)
		if (found == type)
			return value;
	return (struct span){0};
}

uint32_t attribute_u32(struct span value)
{
	uint32_t number = 0;

	if (value.length == sizeof(number))
		memcpy(&number, value.at, sizeof(number));
	return number;
}
