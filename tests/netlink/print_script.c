/* SPDX-License-Identifier: MIT */
/*
 * Usage: print_script SEED 4|6 COUNT. It prints the set-up of the router's cases, an empty line,
 * and COUNT random changes with VRFs. Each change follows the family that it needs: 4, 6, or 0 for
 * none.
 */
#include <stdlib.h>
#include <string.h>

#include "router/fixture.h"
#include "router/generate.h"

/* ip gives up a whole batch at a name that it cannot find. @exist follows the commands. */
static bool names_only_existing(const char *command, bool exist[2])
{
	static const char *const vrfs[] = {" red", " blue"};
	for (size_t i = 0; i < ARRAY_SIZE(vrfs); i++) {
		if (!strstr(command, vrfs[i]))
			continue;
		const bool adds = strncmp(command, "link add", 8) == 0;
		if (!exist[i] && !adds)
			return false;
		exist[i] = strncmp(command, "link del", 8) != 0;
	}
	return true;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return EXIT_FAILURE;
	struct rng rng = rng_seeded(strtoull(argv[1], NULL, 10));
	char *setup = fixture_read("setup.txt");
	printf("%s\n", setup);
	free(setup);
	bool exist[2] = {false};
	for (unsigned long left = strtoul(argv[3], NULL, 10); left > 0;) {
		const struct command change =
			random_change_with(&rng, argv[2][0] == '4' ? AF_INET : AF_INET6, WITH_ALL);
		if (!names_only_existing(change.text, exist))
			continue;
		left--;
		printf("%c %s\n", change.family ? argv[2][0] : '0', change.text);
	}
	return EXIT_SUCCESS;
}
