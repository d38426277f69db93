/* SPDX-License-Identifier: MIT */
/* The description that goes with every set of results. */
#include "measure/machine.h"

#include "measure/clock.h"
#include "measure/team.h"
#include "report/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef HAVE_JEMALLOC
#define MALLOC_NAME "jemalloc"
#else
#define MALLOC_NAME "system malloc"
#endif

bool machine_field(char value[MACHINE_FIELD_SIZE], const char *path, const char *name)
{
	FILE *file = fopen(path, "re");
	size_t length = strlen(name), size = 0;
	char *line = NULL;
	bool found = false;

	while (file && !found && getline(&line, &size, file) > 0) {
		if (strncmp(line, name, length) != 0)
			continue;

		const char *text = line + length + strspn(line + length, " \t");

		if (length && *text++ != ':')
			continue;
		text += strspn(text, " \t");
		snprintf(value, MACHINE_FIELD_SIZE, "%.*s", (int)strcspn(text, "\n"), text);
		found = true;
	}
	free(line);
	if (file)
		fclose(file);
	return found;
}

void machine_describe(struct report *report)
{
	char cpu[MACHINE_FIELD_SIZE] = "unknown", huge[MACHINE_FIELD_SIZE] = "none";
	double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
	struct utsname system;

	uname(&system);
	machine_field(cpu, "/proc/cpuinfo", "model name");
	machine_field(huge, "/sys/kernel/mm/transparent_hugepage/enabled", "");
	report_fact(report, "machine", "%s, %u cores, %.0f GiB", cpu, team_cores(),
		    memory / (1 << 30));
	report_fact(report, "system", "%s %s %s, transparent huge pages: %s", system.sysname,
		    system.release, system.machine, huge);
	report_fact(report, "clock", "%s at %.3f GHz, %.1f ns a reading (subtracted)", CLOCK_NAME,
		    clock_ticks_per_ns(), clock_overhead_ns());
	report_fact(report, "build", "libfib %s, %s, %s", fib_version(), BUILD_DESCRIPTION,
		    MALLOC_NAME);
}
