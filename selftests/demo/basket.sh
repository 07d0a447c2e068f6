# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# "make demo DRIVER=basket": the tutorial's driver, which any kernel can run.
# parts: kmod fixtures
. "$(dirname "$0")/show.sh"

load_basket
show 'insmod kftrace.ko'
show "echo ':mod:basket' > $KFT/filter"
show 'echo apple >/dev/basket'
show "cat $KFT/trace"
