// SPDX-License-Identifier: GPL-2.0
/* x86-64 and arm64 encode commands alike, so this machine's macros serve for any recording. */
#include <asm/ioctl.h>

#include "base/array.h"
#include "kmod/lib/layout.h"
#include "trace/ioctls.h"

#define BLANKS		" \t\r"
#define WORD_CHARS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* A number below this may come from a driver that simply counts its commands, as many do. */
#define COUNTED_BELOW	0x2000

enum ioctl_role ioctl_role(const struct symbol *function, const struct slot *parameter)
{
	static const char *const plain[] = { "cmd", "command", "request", "cmd_in", "ucmd", "kcmd" };
	static const char *const telling[] = {
		"ioctl", "iocmd", "ioctl_cmd", "ioctl_num", "ioctl_nr", "ioctl_code",
	};
	const struct type *type = parameter->type ? type_plain(parameter->type) : NULL;

	if (!type || type->kind != TYPE_INTEGER || type->size < sizeof(u32) || !parameter->name)
		return IOCTL_NEVER;
	if (match_string(telling, ARRAY_SIZE(telling), parameter->name) >= 0)
		return IOCTL_ALWAYS;
	if (match_string(plain, ARRAY_SIZE(plain), parameter->name) < 0)
		return IOCTL_NEVER;
	return strcasestr(function->name, "ioctl") ? IOCTL_ALWAYS : IOCTL_PERHAPS;
}

static bool is_word(const char *text, const char *chars)
{
	return !text[strspn(text, chars)] && strlen(text) < KFT_NAME_MAX / 2;
}

bool ioctls_is_module_name(const char *text)
{
	return *text && is_word(text, WORD_CHARS "-");
}

static bool add_line(struct ioctls *ioctls, char *line, bool from_user)
{
	const char *digits = strtok_r(line, BLANKS, &line);
	struct ioctl_name name = { .from_user = from_user }, *kept;
	char *module;
	u64 number;

	if (!digits)
		return true;
	name.name = strtok_r(NULL, BLANKS, &line);
	module = strtok_r(NULL, BLANKS, &line);
	name.module = module;
	if (!kft_number_parse(&digits, &number) || *digits || number > ~0U || !name.name ||
	    !is_word(name.name, WORD_CHARS) || strtok_r(NULL, BLANKS, &line) ||
	    (name.module && !ioctls_is_module_name(name.module)))
		return false;
	while (module && (module = strchr(module, '-')))
		*module = '_';
	name.number = (u32)number;
	name.next = map_get(&ioctls->by_number, number);
	kept = pool_alloc(&ioctls->pool, 1, sizeof(*kept));
	*kept = name;
	map_put(&ioctls->by_number, number, kept);
	return true;
}

size_t ioctls_add(struct ioctls *ioctls, const char *text, bool from_user)
{
	char *rest = pool_add(&ioctls->pool, xstrdup(text));

	for (size_t number = 1; rest; number++) {
		if (!add_line(ioctls, strsep(&rest, "\n"), from_user))
			return number;
	}
	return 0;
}

static bool has_word(const char *identifier, const char *word, size_t size)
{
	while (*identifier) {
		size_t own = strcspn(identifier, "_.");

		if (own == size && !strncasecmp(identifier, word, size))
			return true;
		identifier += own + !!identifier[own];
	}
	return false;
}

/* Counts how many words from the start of a command's name are in the function's or module's. */
static unsigned int words_shared(const char *name, const struct symbol *function)
{
	unsigned int count = 0;

	for (; *name; count++) {
		size_t size = strcspn(name, "_");

		if (!size || (size == strlen("ioctl") && !strncasecmp(name, "ioctl", size)) ||
		    (!has_word(function->name, name, size) &&
		     !has_word(function->image->name, name, size)))
			break;
		name += size + !!name[size];
	}
	return count;
}

static bool has_module(const struct symbols *symbols, const char *module)
{
	for (size_t i = 0; i < symbols->nr_images; i++) {
		if (kft_module_matches(module, symbols->images[i]->name))
			return true;
	}
	return false;
}

/* Returns how well @name fits @call, or 0 if it may well be another driver's. */
static unsigned int fit(const struct ioctl_name *name, const struct ioctl_call *call)
{
	const struct symbol *function = call->function;
	unsigned int kinship;

	if (!name->module)
		kinship = words_shared(name->name, function);
	else if (kft_module_matches(name->module, function->image->name))
		kinship = KFT_NAME_MAX;
	else if (has_module(call->symbols, name->module))
		kinship = 0;
	else
		return 0;
	if (kinship)
		return 2 * (kinship + 1) + name->from_user;
	if (name->from_user)
		return name->number >= COUNTED_BELOW ? 2 : 0;
	/* The kernel's own drivers share out their numbers. Others take any that they like. */
	return _IOC_TYPE(name->number) && !call->external;
}

const char *ioctls_name(const struct ioctls *ioctls, u32 number, const struct ioctl_call *call)
{
	const struct ioctl_name *name = map_get(&ioctls->by_number, number);
	unsigned int best_fit = 0;
	const char *best = NULL;

	/* Only a direction and a size make it too unlikely that another "cmd" has the number. */
	if (call->role != IOCTL_ALWAYS && !(_IOC_DIR(number) && _IOC_SIZE(number)))
		return NULL;
	for (; name; name = name->next) {
		unsigned int own_fit = fit(name, call);

		if (own_fit > best_fit) {
			best_fit = own_fit;
			best = name->name;
		} else if (best && own_fit == best_fit && strcmp(best, name->name)) {
			best = NULL;
		}
	}
	return best;
}

const char *ioctl_spell(char text[IOCTL_TEXT_MAX], u32 number)
{
	static const char *const macros[] = {
		[_IOC_NONE] = "_IO", [_IOC_READ] = "_IOR", [_IOC_WRITE] = "_IOW",
		[_IOC_READ | _IOC_WRITE] = "_IOWR",
	};
	unsigned int direction = _IOC_DIR(number), type = _IOC_TYPE(number);
	bool letter = type > ' ' && type <= '~' && !strchr("'\"\\", (int)type);
	char *at = text;

	if (number == ~0U || (!direction && (_IOC_SIZE(number) || number < COUNTED_BELOW)))
		return NULL;
	at += sprintf(at, letter ? "%s('%c', 0x%x" : "%s(0x%x, 0x%x", macros[direction], type,
		      _IOC_NR(number));
	sprintf(at, direction ? ", %u)" : ")", _IOC_SIZE(number));
	return text;
}

void ioctls_free(struct ioctls *ioctls)
{
	map_clear(&ioctls->by_number, NULL);
	pool_free(&ioctls->pool);
}
