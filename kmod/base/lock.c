// SPDX-License-Identifier: GPL-2.0
#include "lock.h"

DEFINE_MUTEX(kft_config_lock);
