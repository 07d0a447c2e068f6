/* SPDX-License-Identifier: GPL-2.0 */
/* Turns triggers with conditions in C into lines for the module's triggers file. */
#ifndef RULES_TRIGGERS_H
#define RULES_TRIGGERS_H

#include "control/traceable.h"
#include "debuginfo/typedb.h"

/*
 * Returns one or more lines, each with its newline, for the caller to free; or NULL after a
 * message. A trigger that needs no types is passed on as it is, for the module to check.
 */
char *trigger_compile(struct typedb *typedb, const char *trigger);

/* If @trigger is a call, slow or error trigger with a valid pattern, gives that pattern. */
bool trigger_pattern(const char *trigger, struct kft_pattern *pattern);

/* Whether @trigger, which ends at a newline if it has one, has the option "stop". */
bool trigger_stops(const char *trigger);

/*
 * The module's condition for "it returned an error", for the caller to free;
 * NULL if a result of this type cannot tell.
 */
char *trigger_error_test(const struct type *result);

#endif /* RULES_TRIGGERS_H */
