/* SPDX-License-Identifier: MIT */
/* The running kernel, in a network namespace of the test's own, driven through ip. */
#include "router/kernel.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "router/fixture.h"
#include "support/netns.h"

static const char *ip_path;
static char preload_setting[4200];

void kernel_use(const char *ip, const char *preload)
{
	ip_path = ip;
	snprintf(preload_setting, sizeof(preload_setting), "LD_PRELOAD=%s", preload);
}

/* A running `ip -batch`. Starting one for each command would take a guest minutes. */
struct ip_process {
	pid_t pid; /* 0 for none */
	FILE *output;
};

static struct ip_process processes[3]; /* without a family, with -4, and with -6 */

static void start(struct ip_process *process, const char *family_flag)
{
	char *argv[] = {(char *)"ip",	  (char *)family_flag, (char *)"-force",
			(char *)"-batch", (char *)"-",	       NULL};
	char *env[] = {preload_setting, NULL};
	int ends[2];
	posix_spawn_file_actions_t actions;
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_adddup2(&actions, ends[1], fd);
	assert_int_equal(posix_spawn(&process->pid, ip_path, &actions, NULL, argv, env), 0);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	process->output = fdopen(ends[0], "r");
	assert_non_null(process->output);
}

static void stop(struct ip_process *process)
{
	if (!process->pid)
		return;
	fclose(process->output);
	assert_int_equal(waitpid(process->pid, NULL, 0), process->pid);
	process->pid = 0;
}

void kernel_stop(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(processes); i++)
		stop(&processes[i]);
}

/* An unknown object follows the command, so that ip's complaint marks the end of the answer. */
static char *ask(struct ip_process *process, const char *command)
{
	char *text, *line = NULL;
	size_t size, room = 0;
	const int length = asprintf(&text, "%s\nEND\n", command);
	assert_true(length > 0);
	assert_int_equal(send(fileno(process->output), text, (size_t)length, MSG_NOSIGNAL), length);
	free(text);
	FILE *answer = open_memstream(&text, &size);
	while (getline(&line, &room, process->output) > 0 && !strstr(line, "\"END\" is unknown"))
		if (strncmp(line, "Command failed", strlen("Command failed")) != 0)
			fputs(line, answer);
	free(line);
	fclose(answer);
	/* It exits on an argument that it finds wrong, and otherwise says that END failed. */
	for (int c; (c = getc(process->output)) != '\n';) {
		if (c == EOF) {
			stop(process);
			break;
		}
	}
	return text;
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

char *kernel_run(uint8_t family, const char *command)
{
	/* Saying -force twice stands for no family. */
	static const char *const flags[] = {"-force", "-4", "-6"};
	const size_t which = family ? 1 + (family == AF_INET6) : 0;
	if (strncmp(command, "sysctl ", 7) == 0) {
		set_sysctl(command + 7);
		return strdup("");
	}
	if (!processes[which].pid)
		start(&processes[which], flags[which]);
	char *answer = ask(&processes[which], command);
	/* ip remembers the names and indexes of links. */
	if (strncmp(command, "link del", 8) == 0 && !*answer)
		kernel_stop();
	return answer;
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
		if (line[0] != '#') {
			char *output = kernel_run(0, line);
			assert_string_equal(output, "");
			free(output);
		}
	}
	free(setup);
}
