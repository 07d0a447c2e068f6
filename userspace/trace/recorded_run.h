/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a program of trace/recorded_program.h on the events of one call. */
#ifndef TRACE_RECORDED_RUN_H
#define TRACE_RECORDED_RUN_H

#include "expr/evaluate.h"
#include "trace/recorded_program.h"
#include "trace/recorded_value.h"

/* The user sets @program, @source, @entry and @exit. */
struct run {
	struct evaluator evaluator;	/* first, so that its callback can cast to this struct */
	const struct program *program;
	struct source *source;
	struct bound_event entry, exit;	/* @exit.event is NULL if it is not given */
	bool unreadable;		/* the last condition met a value that could not be read */
	u8 scratch[KFT_VALUES_ROOM];	/* holds a value that is not in the events as it is */
};

enum recorded_result run_expression(struct run *run, struct recorded_value *value);
enum recorded_result run_condition(struct run *run, bool *holds);

#endif /* TRACE_RECORDED_RUN_H */
