// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "calls/calls.h"
#include "calls/conditions.h"

enum decision { REFUSED, ADMITTED, UNDECIDED };

struct first_pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct condition_pass *pass;
};

void conditions_check(struct conditions *conditions, struct source *source)
{
	int err = 0;

	for (size_t i = 0; i < conditions->count; i++)
		err |= recorded_expr_check(conditions->all[i], source);
	conditions->sources++;
	conditions->unfit += !!err;
	conditions->unreturned = 0;
}

void conditions_finish(struct conditions *conditions)
{
	for (size_t i = 0; i < conditions->count; i++)
		conditions->failed |= !!recorded_expr_finish(conditions->all[i]);
	if (conditions->unreturned)
		complain("calls that --if leaves out, since their return was not recorded: %llu",
			 conditions->unreturned);
	conditions->unreturned = 0;
}

const char *conditions_match(const struct conditions *conditions, const struct symbol *symbol)
{
	for (size_t i = 0; i < conditions->count; i++) {
		if (recorded_expr_matches(conditions->all[i], symbol))
			return recorded_expr_function(conditions->all[i]);
	}
	return NULL;
}

static enum decision decide(struct condition_pass *pass, const struct kft_event *entry,
			    const struct kft_event *exit)
{
	enum decision decision = ADMITTED;

	for (size_t i = 0; i < pass->conditions->count; i++) {
		bool holds = false;
		enum recorded_result result = recorded_condition_test(pass->conditions->all[i],
								      pass->source, entry, exit,
								      &holds);

		if (result == RECORDED_AT_EXIT)
			decision = UNDECIDED;
		else if (result != RECORDED_OTHER && !holds)
			return REFUSED;
	}
	return decision;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct condition_pass *pass = ((struct first_pass *)calls)->pass;
	struct bytes *refused = &pass->refused;
	enum decision decision = call->is_gap_mark ? ADMITTED :
				 decide(pass, &call->entry.event, exit);

	if (decision == ADMITTED)
		return;
	pass->conditions->unreturned += decision == UNDECIDED;
	while (refused->size <= call->number / 8)
		bytes_add(refused, "", 1);
	refused->data[call->number / 8] |= (u8)(1U << call->number % 8);
}

static void look_ahead(struct condition_pass *pass)
{
	static const struct calls_ops ops = { .end = on_end };
	struct first_pass first = { { .ops = &ops }, pass };
	struct source *again;

	/* Whatever is wrong with the file is said when the source itself is read. */
	messages_mute(true);
	again = pass->source->reopen(pass->source);
	pass->has_looked_ahead = again;
	if (again) {
		for (size_t i = 0; i < pass->conditions->count; i++)
			recorded_expr_rewind(pass->conditions->all[i]);
		first.calls.ahead.source = again;
		calls_read(&first.calls);
		source_close(again);
	}
	messages_mute(false);
}

bool conditions_hold(struct condition_pass *pass, const struct kft_event *entry, u64 number)
{
	const struct bytes *refused = &pass->refused;
	bool is_call = entry->type == KFT_REC_CALL;

	if (!pass->has_looked_ahead || !is_call) {
		enum decision decision = decide(pass, entry, NULL);

		if (decision != UNDECIDED)
			return decision == ADMITTED;
		if (is_call && pass->source->reopen)
			look_ahead(pass);
	}
	if (pass->has_looked_ahead && is_call)
		return number / 8 >= refused->size ||
		       !(refused->data[number / 8] >> number % 8 & 1);
	if (is_call) {
		complain_once("--if: a condition on a return needs a trace that can be read twice"
			      MORE "try: kftrace dump -o FILE, and give the condition to report");
		pass->conditions->failed = true;
	}
	pass->conditions->unreturned += !is_call;
	return false;
}

void conditions_free(struct conditions *conditions)
{
	array_free(conditions->all, conditions->count, recorded_expr_free);
}
