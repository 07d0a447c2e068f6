/* SPDX-License-Identifier: GPL-2.0 */
/* Opens the programs and libraries that the module holds for user stacks. */
#ifndef CONTROL_USER_FILES_H
#define CONTROL_USER_FILES_H

#include "unwind/objects.h"

open_user_file_fn control_open_user_file;

#endif /* CONTROL_USER_FILES_H */
