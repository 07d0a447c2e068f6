// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/recorded_run.h"

/* A read gives an enum value_state, or this. */
#define NEEDS_EXIT	(-1)

static const struct bound_event *event_of(const struct run *run, const struct input *input)
{
	return input->at_exit ? &run->exit : &run->entry;
}

static int state_of(const struct kft_fetched *fetched)
{
	if (!fetched)
		return VALUE_UNKNOWN;
	if (fetched->status != KFT_VALUE_FAULT)
		return VALUE_KNOWN;
	return kft_value_is_io(fetched) ? VALUE_IO : VALUE_FAULT;
}

static bool is_name(const struct input *input)
{
	return input->kind >= INPUT_CALLER && input->kind <= INPUT_COMM;
}

static bool has_text(const struct input *input)
{
	return input->string != NO_FIELD || is_name(input);
}

static struct kft_fetched name_of(struct run *run, const struct input *input)
{
	const struct kft_event *entry = run->entry.event;
	char *scratch = (char *)run->scratch;
	const char *name = input->kind == INPUT_COMM ? entry->comm : scratch;

	if (input->kind == INPUT_TASK) {
		sprintf(scratch, "%s-%u", entry->comm, entry->tid);
	} else if (input->kind == INPUT_CALLER) {
		const struct symbol *caller = source_caller(run->source, entry);

		if (caller)
			name = caller->name;
		else
			sprintf(scratch, "0x%llx", entry->caller);
	}
	return (struct kft_fetched){ (const u8 *)name, (u16)strlen(name), KFT_VALUE_OK };
}

/* @input must have text. */
static int read_text(struct run *run, const struct input *input, struct kft_fetched *text)
{
	const struct kft_fetched *fetched, *again;

	if (is_name(input)) {
		*text = name_of(run, input);
		return VALUE_KNOWN;
	}
	if (!event_of(run, input)->event)
		return NEEDS_EXIT;
	fetched = bound_event_field(event_of(run, input), input->string);
	again = run->exit.event ? bound_event_field(&run->exit, input->retry) : NULL;
	/* The module reads a string again at return if its page was missing at entry. */
	if (fetched && fetched->status != KFT_VALUE_OK && !state_of(again))
		fetched = again;
	if (fetched)
		*text = *fetched;
	return state_of(fetched);
}

static int read_text_bytes(struct run *run, const struct input *input, u64 offset, u8 *to,
			   size_t size)
{
	struct kft_fetched text;
	int state = read_text(run, input, &text);

	if (state)
		return state;
	if (offset > text.size || size > text.size - offset + (text.status == KFT_VALUE_OK))
		return VALUE_UNKNOWN;
	memset(to, 0, size);
	memcpy(to, text.data + offset, MIN(size, text.size - offset));
	return VALUE_KNOWN;
}

/* Collects what the events have of @input, which is not text alone. */
static int collect(struct run *run, const struct input *input, struct value *value)
{
	const struct bound_event *bound = event_of(run, input);
	const struct kft_event *event = bound->event;
	const struct kft_fetched *fetched;
	struct span *span = value->spans;

	if (!event)
		return NEEDS_EXIT;
	value->nr_spans = 1;
	*span = (struct span){ .size = (u32)input->type->size };
	switch (input->kind) {
	case INPUT_SLOT:
		if (!input->slot)
			return VALUE_UNKNOWN;
		bound_event_slot(bound, input->slot, value);
		return VALUE_KNOWN;
	case INPUT_EXTRA:
		fetched = bound_event_field(bound, input->extra->index);
		if (fetched)
			*span = (struct span){ fetched->data, .size = fetched->size };
		return state_of(fetched);
	case INPUT_REGISTER:
		if (input->number >= event->nr_args)
			return VALUE_UNKNOWN;
		span->data = event->args + input->number * sizeof(u64);
		return VALUE_KNOWN;
	case INPUT_RETVAL:
		span->data = (const u8 *)&event->retval;
		return VALUE_KNOWN;
	default:
		span->data = (const u8 *)(input->kind == INPUT_PID ? &event->pid :
					  input->kind == INPUT_TID ? &event->tid : &event->cpu);
		return VALUE_KNOWN;
	}
}

/* Returns the input that @fetch reads, or NULL. Sets *@in_text if it reads that input's text. */
static const struct input *locate(const struct run *run, const struct kft_fetch *fetch,
				  bool *in_text)
{
	const struct input *input;

	if (fetch->start.from != KFT_FROM_STACK_WORD || !fetch->depth)
		return NULL;
	input = &run->program->inputs[fetch->start.number];
	*in_text = has_text(input) && fetch->depth == 1 + (input->kind == INPUT_SLOT);
	return *in_text || fetch->depth == 1 ? input : NULL;
}

static int read_word(struct evaluator *self, const struct kft_fetch *fetch, u64 *word)
{
	struct run *run = (struct run *)self;
	bool in_text;
	const struct input *input = locate(run, fetch, &in_text);
	struct value value;
	u64 offset;

	if (!input)
		return VALUE_UNKNOWN;
	offset = (u64)fetch->offsets[fetch->depth - 1];
	if (in_text)
		return read_text_bytes(run, input, offset, (u8 *)word, fetch->type.size);
	return collect(run, input, &value) ?:
	       (int)value_bytes(&value, offset, word, fetch->type.size);
}

/* Reads a string as the module would, up to a zero byte or the limit of @fetch. */
static int read_string(struct run *run, const struct kft_fetch *fetch, char *text, bool *cut)
{
	struct kft_fetch next = *fetch;
	u64 limit = ~0ULL, byte = 0;
	size_t size = 0;
	int state = fetch->limit ? evaluate_number(&run->evaluator, fetch->limit, &limit) : 0;

	if (state || !fetch->depth)
		return state ?: VALUE_UNKNOWN;
	if (fetch->limit && fetch->limit->type.form == KFT_FORM_SIGNED && (s64)limit < 0)
		limit = 0;
	next.type.size = 1;
	for (; size < limit; next.offsets[next.depth - 1]++) {
		state = size < KFT_PATHNAME_MAX ? read_word(&run->evaluator, &next, &byte) :
						  VALUE_UNKNOWN;
		if (state || !byte)
			break;
		text[size++] = (char)byte;
	}
	text[size] = '\0';
	*cut = state == VALUE_UNKNOWN && size;
	/* A string that ends early because the rest is unreadable passes no test at capture. */
	return !*cut ? state : size < KFT_STRING_MAX ? VALUE_FAULT : VALUE_KNOWN;
}

static int test_string(struct run *run, const struct kft_test *test, bool *holds)
{
	char text[KFT_PATHNAME_MAX + 1], pattern[KFT_STRING_MAX];
	size_t size = test->text.size;
	bool cut = false;
	int state = read_string(run, &test->left, text, &cut);

	*(char *)mempcpy(pattern, run->program->spec.text + test->text.at, size) = '\0';
	/* The exit may have the string; see read_text(). */
	if (state == VALUE_FAULT && !run->exit.event && run->source->info.graph &&
	    run->entry.event->type == KFT_REC_CALL)
		return NEEDS_EXIT;
	if (state)
		*holds = false;
	else if (test->operator == KFT_GLOB)
		*holds = (!cut || (size && pattern[size - 1] == '*')) && glob_match(pattern, text);
	else
		*holds = (!cut && !strcmp(pattern, text)) == (test->operator == KFT_EQ);
	/* The part that was cut off might have matched. */
	if (!state && cut && !*holds && test->operator == KFT_GLOB &&
	    !strncmp(pattern, text, strcspn(pattern, "*?[")))
		return VALUE_FAULT;
	return state;
}

static enum recorded_result result_of(int state)
{
	return state == NEEDS_EXIT ? RECORDED_AT_EXIT :
	       state == VALUE_UNKNOWN ? RECORDED_MISSING : RECORDED_VALUE;
}

enum recorded_result run_condition(struct run *run, bool *holds)
{
	const struct kft_fetch_spec *spec = &run->program->spec;
	unsigned int next = 0;

	run->evaluator.read = read_word;
	run->unreadable = false;
	while (next < spec->nr_tests) {
		const struct kft_test *test = &spec->tests[next];
		bool passed;
		int state = test->left.type.form == KFT_FORM_STRING ?
			    test_string(run, test, &passed) :
			    evaluate_test(&run->evaluator, test, &passed);

		if (result_of(state) != RECORDED_VALUE)
			return result_of(state);
		run->unreadable |= state != VALUE_KNOWN;
		next = test->next[passed];
	}
	*holds = next == KFT_COND_TRUE;
	return RECORDED_VALUE;
}

static int take_number(struct run *run, struct recorded_value *value)
{
	value->is_signed = type_plain(value->type)->is_signed;
	return evaluate_number(&run->evaluator, &run->program->fetch, &value->number);
}

static int take_text(struct run *run, const struct input *input, struct recorded_value *value)
{
	struct kft_fetched text;
	int state = read_text(run, input, &text);

	if (state == VALUE_FAULT && input->kind == INPUT_SLOT && !take_number(run, value) &&
	    -value->number <= ERRNO_MAX)
		return VALUE_KNOWN;
	if (state)
		return state;
	value->kind = RECORDED_TEXT;
	value->data = text.data;
	value->size = text.size;
	value->cut = text.status == KFT_VALUE_CUT;
	value->is_name = is_name(input);
	return VALUE_KNOWN;
}

/* Padding and the parts that are unknown are zero in the key. */
static int take_aggregate(struct run *run, struct recorded_value *value)
{
	const struct program *program = run->program;
	const struct type *type = type_plain(program->type);
	struct value whole = { 0 };
	int state = collect(run, program->part, &whole);

	state = state ?: (int)value_any(&whole, program->offset, type->size);
	value->size = type->size;
	if (value->extra && (!state || state == VALUE_UNKNOWN)) {
		const struct kft_fetched *fetched = bound_event_field(event_of(run, program->part),
								      value->extra->index);

		state = state_of(fetched);
		value->size = fetched ? MIN(fetched->size, type->size) : 0;
		value->cut = fetched && fetched->status == KFT_VALUE_CUT;
	}
	if (state)
		return state;
	for (size_t i = 0; i < value->size; i++) {
		u8 byte = 0;

		if (program->mask[i] && value_bytes(&whole, program->offset + i, &byte, 1) &&
		    !program->whole)
			return VALUE_UNKNOWN;
		run->scratch[i] = byte & program->mask[i];
	}
	value->kind = RECORDED_BYTES;
	value->data = run->scratch;
	if (type->kind == TYPE_ARRAY && type_is_plain_char(type->target)) {
		value->kind = RECORDED_TEXT;
		value->size = strnlen((char *)run->scratch, value->size);
	}
	return VALUE_KNOWN;
}

enum recorded_result run_expression(struct run *run, struct recorded_value *value)
{
	const struct program *program = run->program;
	const struct input *whole = program->whole;
	int state;

	run->evaluator.read = read_word;
	*value = (struct recorded_value){ .type = program->type, .event = run->entry.event };
	if (whole) {
		value->event = event_of(run, whole)->event;
		value->slot = whole->slot;
		value->extra = whole->extra;
	}
	if (whole && has_text(whole))
		state = take_text(run, whole, value);
	else
		state = program->part ? take_aggregate(run, value) : take_number(run, value);
	if (state == VALUE_FAULT || state == VALUE_IO)
		*value = (struct recorded_value){ .state = state, .event = run->entry.event };
	return result_of(state);
}
