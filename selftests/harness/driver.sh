# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds the real drivers that some cases trace. selftests/drivers/NAME.sh defines driver_build,
# which leaves the modules in the current directory and their source in src/.

# driver_prepare NAME: build it for the selected kernel, and set DRIVER_DIR.
driver_prepare() {
	local recipe=$SELFTESTS/drivers/$1.sh
	local DRIVER_INPUTS=("$recipe")

	[[ -f $recipe ]] || die "no driver is called '$1': $recipe does not exist"
	# shellcheck source=/dev/null
	. "$recipe"
	DRIVER_DIR=$KERNEL_DIR/drivers/$1-$(digest "$(cat "${DRIVER_INPUTS[@]}")")
	cached "$DRIVER_DIR" "building the $1 driver for $KERNEL, once" driver_build
}
