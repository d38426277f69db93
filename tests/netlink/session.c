/* SPDX-License-Identifier: MIT */
/* One `ip -batch` for each family, each behind a socket. */
#include "session.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "network.h"
#include "support/test.h"

#define LIST_ROUTES "route show table all"

static struct session {
	int family;
	const char *ip;
	pid_t pid;
	FILE *answers; /* NULL while it is closed */
} sessions[] = {
	{.family = AF_UNSPEC, .ip = "ip -json"},
	{.family = AF_INET, .ip = "ip -4 -Numeric -details -json"},
	{.family = AF_INET6, .ip = "ip -6 -Numeric -details -json"},
};

static void open_session(struct session *session)
{
	char shell[] = "sh", option[] = "-c", command[128],
	     *argv[] = {shell, option, command, NULL};
	posix_spawn_file_actions_t actions;
	int ends[2];
	snprintf(command, sizeof(command), "exec %s -force -batch - 2>/dev/null", session->ip);
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	assert_int_equal(posix_spawnp(&session->pid, shell, &actions, NULL, argv, environ), 0);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	session->answers = fdopen(ends[0], "r");
	assert_non_null(session->answers);
}

void sessions_close(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(sessions); i++) {
		if (!sessions[i].answers)
			continue;
		fclose(sessions[i].answers);
		waitpid(sessions[i].pid, NULL, 0);
		sessions[i].answers = NULL;
	}
}

void sessions_open(void)
{
	sessions_close();
	for (size_t i = 0; i < ARRAY_SIZE(sessions); i++)
		open_session(&sessions[i]);
}

static struct session *session_of(int family)
{
	struct session *session = sessions;
	while (session->family != family)
		session++;
	return session;
}

/* A listing is one line. ip ends at a command that it cannot parse, which fails the test. */
static char *ask(const struct session *session, const char *command, const char *listing)
{
	char *answer = NULL;
	size_t room = 0;
	dprintf(fileno(session->answers), "%s\n%s\n", command, listing);
	if (getline(&answer, &room, session->answers) <= 0)
		fail_msg("ip ended at: %s", command);
	return answer;
}

void session_run(int family, const char *command)
{
	free(ask(session_of(family), command, "link show dev lo"));
}

char *routes_as_json(int family)
{
	const struct session *session = session_of(family);
	char command[128];
	if (session->answers)
		return ask(session, "", LIST_ROUTES);
	snprintf(command, sizeof(command), "exec %s " LIST_ROUTES, session->ip);
	return output_of(command);
}
