/* SPDX-License-Identifier: MIT */
/* The subcommands. Each gets the arguments that follow its name, and returns an exit status. */
#ifndef TOOLS_CTL_COMMANDS_H
#define TOOLS_CTL_COMMANDS_H

int lookup_main(int argc, char **argv);
int dump_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int aggregate_main(int argc, char **argv);
int stats_main(int argc, char **argv);
int dot_main(int argc, char **argv);
int snapshot_main(int argc, char **argv);
int batch_main(int argc, char **argv);

#endif
