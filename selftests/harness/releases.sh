# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds the released versions of the command, which releases.txt lists, from the git history.
# A case asks for them with "# needs: releases".

# A source tarball has no history, and a shallow clone has too little.
has_git_history() {
	[[ -e $TOP/.git && ! -e $TOP/.git/shallow ]]
}

# needs_releases CASE...: whether any of these cases asks for the released commands.
needs_releases() {
	[[ $'\n'$(header_words needs "$@")$'\n' == *$'\n'releases$'\n'* ]]
}

# release_build COMMIT: leaves that commit's command in the current directory. It is built with
# little optimisation, which takes less time.
release_build() {
	mkdir source
	git -C "$TOP" archive "$1" | tar -x -C source
	make -s -j"$(nproc)" -C source/userspace CC="$ROOTFS_CC" SYSROOT="$SYSROOT" CFLAGS=-O1
	mv source/userspace/kftrace .
	rm -r source
}

# stage_releases DIR: copies each released command into DIR, as kftrace-NAME. Each is built once
# for each guest root, and then kept in the cache.
stage_releases() {
	local rows row name commit dir

	need git
	mkdir -p "$1"
	mapfile -t rows < <(grep '^[^#]' "$HARNESS/releases.txt")
	for row in "${rows[@]}"; do
		read -r name commit <<<"$row"
		git -C "$TOP" cat-file -e "$commit^{commit}" ||
			die "cannot build the release $name: git does not find commit $commit in $TOP"
		dir=$CACHE/release/$commit-${ROOTFS##*/}
		cached "$dir" "building the released command $name, once" release_build "$commit"
		cp "$dir/kftrace" "$1/kftrace-$name"
	done
}
