# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Results directories for the tests of compare, report and export.

make_results() {
	"$ROOT/tests/data/make-results" "$@"
}

# edit_json FILTER FILE...: puts each FILE through jq.
edit_json() {
	local file
	for file in "${@:2}"; do
		jq "$1" "$file" >"$file.new" && mv "$file.new" "$file" || return
	done
}
