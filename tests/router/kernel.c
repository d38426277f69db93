/* SPDX-License-Identifier: MIT */
/* The running kernel, in a network namespace of the test's own, driven through ip. */
#include "router/kernel.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "router/fixture.h"
#include "support/netns.h"

#define MAX_WORDS 80

static const char *ip_path;
static char preload_setting[4200];

void kernel_use(const char *ip, const char *preload)
{
	ip_path = ip;
	snprintf(preload_setting, sizeof(preload_setting), "LD_PRELOAD=%s", preload);
}

static char *read_all(int fd)
{
	FILE *file = fdopen(fd, "r");
	char *text = NULL;
	size_t size = 0;
	assert_non_null(file);
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = strdup("");
	}
	fclose(file);
	return text;
}

char *kernel_run(uint8_t family, const char *command)
{
	char *line, *argv[MAX_WORDS + 1] = {0}, *rest = NULL, *env[] = {preload_setting, NULL};
	const char *flag = family == AF_INET ? "-4" : "-6";
	assert_true(asprintf(&line, "ip %s %s", family ? flag : "", command) > 0);
	for (size_t i = 0; i < MAX_WORDS && (argv[i] = strtok_r(i ? NULL : line, " ", &rest));)
		i++;
	int ends[2], status;
	pid_t pid;
	posix_spawn_file_actions_t actions;
	assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	assert_int_equal(posix_spawn(&pid, ip_path, &actions, NULL, argv, env), 0);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	char *output = read_all(ends[0]);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	free(line);
	return output;
}

/* "net.ipv4.ip_forward=1", in this thread's namespace. */
static void set_sysctl(const char *setting)
{
	char path[128];
	const int length = (int)strcspn(setting, "=");
	snprintf(path, sizeof(path), "/proc/sys/%.*s", length, setting);
	for (char *dot; (dot = strchr(path, '.'));)
		*dot = '/';
	FILE *file = fopen(path, "we");
	assert_non_null(file);
	fputs(setting + length + 1, file);
	assert_int_equal(fclose(file), 0);
}

void kernel_start(void)
{
	/* A new namespace inherits IPv4 settings, and would make link-local addresses. */
	static const char *const settings[] = {
		"net.ipv4.conf.%s.rp_filter=0",
		"net.ipv4.conf.%s.accept_local=0",
		"net.ipv4.conf.%s.promote_secondaries=0",
		"net.ipv4.conf.%s.src_valid_mark=0",
		"net.ipv4.conf.%s.route_localnet=0",
		"net.ipv6.conf.%s.accept_dad=0",
		"net.ipv6.conf.%s.addr_gen_mode=1",
		"net.ipv4.conf.%s.ignore_routes_with_linkdown=0",
	};
	assert_int_equal(netns_enter(), 0);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(settings); i++) {
		const char *model = settings[i / 2], *gap = strstr(model, "%s");
		char setting[96];
		snprintf(setting, sizeof(setting), "%.*s%s%s", (int)(gap - model), model,
			 i % 2 ? "all" : "default", gap + 2);
		set_sysctl(setting);
	}
	char *setup = fixture_read("setup.txt"), *rest = NULL;
	for (char *line = strtok_r(setup, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		if (strncmp(line, "sysctl ", 7) == 0) {
			set_sysctl(line + 7);
		} else if (line[0] != '#') {
			char *output = kernel_run(0, line);
			assert_string_equal(output, "");
			free(output);
		}
	}
	free(setup);
}
