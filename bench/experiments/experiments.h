/* SPDX-License-Identifier: MIT */
/* The experiments. Some run on each table that the user gave, and some make their own. */
#ifndef BENCH_EXPERIMENTS_H
#define BENCH_EXPERIMENTS_H

#include "harness/bench.h"

typedef void input_fn(struct bench *bench, const struct workload *input);
typedef void family_fn(struct bench *bench, int family);
typedef void finish_fn(struct bench *bench);

input_fn run_lookups, run_load, run_updates, run_memory, run_aged, run_distinct_values, run_linux;
input_fn run_size_of_view, run_threads_on_view, run_churn, run_sweep_of_view, run_calls;
family_fn run_small_tables, run_shapes, run_scaling, run_size_of_shapes, run_threads;
family_fn run_many_tables, run_sweep_of_shapes;
input_fn run_bursts, run_growth, run_hosts, run_sources, run_vrfs, run_router, run_rules;
family_fn run_nexthops, run_addresses;
input_fn run_forward, run_reach_of_view;
family_fn run_reach;
finish_fn sum_up_sweep;

#endif
