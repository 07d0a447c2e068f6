/* SPDX-License-Identifier: GPL-2.0 */
/* Prints what perf's counters have counted, for one call and in a profile. */
#ifndef VIEWS_COUNTERS_H
#define VIEWS_COUNTERS_H

#include "base/json.h"
#include "calls/funcs.h"

/* Prints " [cycles=120 instructions=?]" if @exit has counters. */
void put_counters(struct writer *out, const struct kft_event *exit);

/* Adds the member "counters" if @exit has any. It lacks those that are unknown. */
void json_counters(struct json *json, const struct kft_event *exit);

/* Gives a profile's columns: each counter that any of @funcs has. The caller frees @all. */
struct counter_sums counter_columns(const struct funcs *funcs);

void put_counter_titles(struct writer *out, const struct counter_sums *columns);
void put_counter_cells(struct writer *out, const struct counter_sums *columns,
		       const struct counter_sums *sums);

/* Adds "counters", and "uncounted_calls" if a sum lacks some calls. */
void json_counter_sums(struct json *json, const struct counter_sums *sums);

#endif /* VIEWS_COUNTERS_H */
