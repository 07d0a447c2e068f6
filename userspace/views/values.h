/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the arguments and return values of events. Every view prints them through these. */
#ifndef VIEWS_VALUES_H
#define VIEWS_VALUES_H

#include "trace/recorded_value.h"
#include "views/typed.h"

/* Prints "(a=1, b=2)". Prints nothing and returns false if no argument was recorded. */
bool put_args(struct writer *out, struct source *source, const struct kft_event *entry);

/*
 * Prints @prefix, the return value, and then the values that were fetched at the
 * return. Prints nothing and returns false if there is no value of either kind.
 */
bool put_result(struct writer *out, const char *prefix, struct source *source,
		const struct kft_event *exit);

/* Adds the member "args" to an object if any argument was recorded, and "names" if one has any. */
void json_args(struct json *json, struct source *source, const struct kft_event *entry);

/* Adds those of the members "retval", "errno", "out" and "exit_names" that apply. */
void json_result(struct json *json, struct source *source, const struct kft_event *exit);

/* Prints @value as put_args() or put_result() would. It takes at most VALUES_MAX bytes. */
void put_recorded(struct writer *out, struct source *source, const struct recorded_value *value);

/* Returns the same as a string, for the caller to free. */
char *recorded_text(struct source *source, const struct recorded_value *value);

/*
 * Adds the member "value" to an object, as "args" or "retval" would have it. It also adds "errno"
 * for a result that is one, and "names" if the value has a name, such as an ioctl command's.
 */
#define json_recorded(json, source, value)	json_recorded_as(json, source, value, "names")

/* The same, with another key in place of "names". */
void json_recorded_as(struct json *json, struct source *source, const struct recorded_value *value,
		      const char *names_key);

/* Returns whether two entries, or two exits, of one function would print the same values. */
bool values_alike(struct source *source, const struct kft_event *a, const struct kft_event *b);

#endif /* VIEWS_VALUES_H */
