# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Looks at a report in headless Chromium, or in $CHROMIUM.

# probe_page FILE.html: prints what report-probe.js finds, as JSON.
probe_page() {
	local copy=$BATS_TEST_TMPDIR/probed.html found flags=()
	((EUID)) || flags=(--no-sandbox)

	# Without its policy, the page may run the probe, and would show any request.
	{
		grep -v Content-Security-Policy "$1"
		echo "<script>$(<"$ROOT/tests/lib/report-probe.js")</script>"
	} >"$copy"
	found=$(timeout 300 "${CHROMIUM:-chromium}" "${flags[@]}" --headless \
		--disable-gpu --disable-quic --no-first-run --disable-sync \
		--disable-background-networking --disable-component-update \
		--user-data-dir="$BATS_FILE_TMPDIR/chromium" --window-size=1100,800 \
		--dump-dom "file://$copy" 2>"$copy.log" |
		sed -n 's/.*<body>PROBE \(.*\) END.*/\1/p')
	[[ -n $found ]] || fail "Chromium gave nothing: $(<"$copy.log")" || return
	printf %b "${found//%/\\x}"
}
