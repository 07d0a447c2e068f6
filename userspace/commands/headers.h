/* SPDX-License-Identifier: GPL-2.0 */
/* The options that name headers with ioctl commands. */
#ifndef COMMANDS_HEADERS_H
#define COMMANDS_HEADERS_H

#include "control/ioctl_headers.h"

#define HEADER_HELP \
	"  --header FILE        name ioctl commands from this header, or FILE:mod:MODULE\n" \
	"  -I PATH              a directory with files that it includes\n"

#endif /* COMMANDS_HEADERS_H */
