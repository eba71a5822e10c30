#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# chaselab compare on other tools' results.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# compare CONTENTS [OPTION]: compares a file of CONTENTS, a printf %b string.
compare() {
	printf %b "$1" >in.csv
	run --separate-stderr "$CHASELAB" compare "${@:2}" in.csv
}

# refused CONTENTS MESSAGE
refused() {
	compare "$1"
	assert_status 1
	assert_contains "${stderr-}" "$2"
	[[ -z $output ]]
}

# mean_is CONTENTS MEAN: the first mean, and no warning.
mean_is() {
	compare "$1" --json
	assert_json "$output" "(.summaries[0].mean - $2 | fabs) < 1e-9 and .warnings == []"
}

# unjudged CONTENTS REASON
unjudged() {
	compare "$1" --json
	assert_json "$output" ".verdict == \"unjudged\" and (.rows[0].reason | contains(\"$2\"))"
}

# warns CONTENTS CODE...: exactly those warnings.
warns() {
	compare "$1" --json
	assert_json "$output" "[.warning_details[].code] | join(\" \") == \"${*:2}\""
}

@test "compare: each %improve of the 2012 mail" {
	# Three repeats, a stddev apart, have the mail's mean and stddev.
	awk -F, 'NR == 1 { print "arm,case,value,better"; next }
		{ for (k = -1; k <= 1; k++)
			printf "4k,%s,%.4f,%s\n16k,%s,%.4f,%s\n",
				$1, $4 + k * $5, $2, $1, $6 + k * $7, $2 }' \
		"$ROOT/tests/data/ple-2012.csv" >ple.csv
	run "$CHASELAB" compare --json ple.csv
	assert_json "$output" '.schema == 1 and (.rows | length) == 7'
	text=$("$CHASELAB" compare ple.csv)

	while IFS=, read -r name _ _ _ _ mean stddev pct; do
		assert_json "$output" ".rows[] | select(.case == \"$name\") |
			[.improvement_pct - ($pct), .mean - $mean, .stddev - $stddev] |
			all(fabs < 0.00001)"
		assert_contains "$(grep "^$name" <<<"$text")" "$(printf %+.2f%% "$pct")"
	done < <(tail -n +2 "$ROOT/tests/data/ple-2012.csv")

	assert_contains "$text" "+0.42% ~"
	assert_lacks "$text" "+55.00% ~"
	(($(wc -L <<<"$text") <= 72))
}

@test "compare: 6824 to 7237 is +6%, and one repeat proves nothing" {
	compare 'arm,case,value\nbefore,fleet,6824\nafter,fleet,7237\n'
	assert_contains "$output" "+6% ?"
	run "$CHASELAB" compare --json in.csv
	assert_json "$output" '.rows[0] | .n == 1 and .base_mean == 6824 and
		([.stddev, .base_stddev, .ci95_pct, .p, .significant] | all(. == null)) and
		has("ci95_pct") and has("significant")'
}

@test "compare: only 100% is printed as 100%" {
	compare 'arm,case,value,better\na,x,1000,lower\nb,x,4\na,y,1000\nb,y,2003\na,z,7\nb,z,0\na,w,7\nb,w,14'
	for wanted in 'x .* \+99.60%' 'y .* \+100.3%' 'z .* -100%' 'w .* \+100%'; do
		grep -Eq "^$wanted" <<<"$output"
	done
	compare 'arm,case,value\na,x,10000000\na,x,10100000\nb,x,300\nb,x,310'
	grep -Eq '^x .* -99.997% +-99.99[0-9]+\.\.-99.99[0-9]+$' <<<"$output"
	(($(wc -L <<<"$output") <= 72))
	compare 'arm,case,value\na,x,1e12\na,x,1.01e12\nb,x,300\nb,x,310'
	assert_contains "$output" "-99.9999..-99.9999"
	(($(wc -L <<<"$output") <= 72))
	compare 'arm,case,value,better\na,x,1\na,x,1.01\nb,x,1e-31\nb,x,1.1e-31\na,y,1,lower\nb,y,1e-15\na,z,1\nb,z,-1e-20'
	for wanted in ' -99.9999%' ' +99.9999% ' ' -100.0001% ' ' -99.9999..-99.9999'; do
		assert_contains "$output" "$wanted"
	done
	(($(wc -L <<<"$output") <= 72))
}

@test "compare: CSV files as people save them" {
	compare 'arm,case,value (s),better\na,x,1234.5,lower\na,x,1236,lower\nb,x,0.5,lower\nb,x,2,lower\n' --json
	wanted=$output
	assert_json "$wanted" '.rows[0] | .base_mean == 1235.25 and .improvement_pct > 99'
	for saved in \
		'\xef\xbb\xbfRun 7; "draft\r\n\r\nArm ; CASE;Value (s);Better;\r\na;x;1.234,5;Lower\r\n;;;\r\n# a;x;"9\r\nA;X;1.236;\r\nb;x;0,5;\r\nb;x;2;' \
		'sep=,\rnote,value [s],better,case,arm\r"1\n2","1,234.5",lower,x,a\r,"1,236",,x,a\r,5e-1,,x,b\r,+2,,x,b\r' \
		'arm\tcase\tvalue (s)\tbetter\na\tx\t1 234.5\tlower\na\tx\t1236\narm\tcase\tvalue (s)\tbetter\nb\tx\t.5\nb\tx\t2.\n'; do
		compare "$saved" --json
		[[ $output == "$wanted" ]] || fail "differs: $saved"
	done
	[[ $("$CHASELAB" compare --json <(cat in.csv)) == "$wanted" ]]
}

@test "compare and plan refuse what is not UTF-8, and say how to convert it" {
	refused 'arm,case,value\r\n\xc2\xb5,x,1\r\n# caf\xe9\n' "in.csv:3: not UTF-8"
	compare 'arm,case,value\n\xc2\xb5,x,1\n'
	[[ -z $stderr ]]
	iconv -f UTF-8 -t UTF-16 in.csv >wide.csv
	run -1 "$CHASELAB" compare wide.csv
	assert_contains "$output" "iconv -f UTF-16 -t UTF-8"
	printf '[experiment]\ncommand = echo \xc2\xb5\n\n# caf\xe9\n' >x.ini
	run -1 "$CHASELAB" plan x.ini
	assert_contains "$output" "x.ini:4: not UTF-8"
}

@test "compare: a wrong CSV file gets its line and the cause" {
	refused 'title\narm,case,vlaue\na,x,1' "in.csv:2: there is a column 'arm', but no column 'value'"
	refused 'arm,case,value,value\na,x,1,2' "two columns are named 'value'"
	refused 'arm,case,value\na,x,1\na,x,30,044' "in.csv:3: more fields"
	refused 'arm,case,value,note\na,x,1,\na,x,30,044,' "in.csv:3: more fields"
	refused 'arm,case,value\n\na,x,12ms' "in.csv:3: the value '12ms' is not a number"
	refused 'arm,case,value\na,x,1e999' "is not a number"
	refused 'arm;case;value\na;x;1.234' "in.csv:2: '1.234' may be 1.234 or 1234"
	refused 'arm,case,value\na,x,"1,234"' "in.csv:2: '1,234' may be 1234 or 1.234;"
	refused 'arm,case,value\na,"x,1\nb,x,2' "in.csv:2: a quote is not closed"
	refused 'arm,case,value,better\na,x,1,lower\nb,x,1,higher' "in.csv:3: in case 'x', value is said to be better both"
	refused 'arm,case,value\n' "no rows"
	refused "arm,case,value\n$(seq -f '%g,x,1' 65)" "in.csv:66: the limits are 64 arms"
	refused "arm,case,value,metric\n$(seq -f '%g,x,1' 64; seq -f '1,%g,1,a' 200; for m in b c d; do seq -f "1,%g,1,$m" 200; done)" \
		"in.csv:846: the limit is 50000"
	run "$CHASELAB" compare /dev/zero
	assert_contains "$output" "larger than the limit of 16 MiB"
}

@test "compare: a mark that may be for thousands is not guessed beside whole numbers" {
	refused 'arm;case;value\na;k;1,020\na;k;990' "in.csv:2: '1,020' may be 1020 or 1.02"
	refused 'arm\tcase\tvalue\na\tk\t990\nA\tk\t1.020' "in.csv:3: '1.020' may be 1.02 or 1020"
	refused 'arm,case,value\na,k,-1.020\na,k,-990' "in.csv:2: '-1.020' may be"
	mean_is 'arm;case;value\na;k;1,020\na;k;0,990' 1.005
	mean_is 'arm;case;value\na;k;1,020\na;k;990\na;other;0.5' 1005
	mean_is 'arm;case;value\na;k;1,0200\na;k;990' 495.51
	mean_is 'arm\tcase\tvalue\na\tk\t30.635\na\tk\t29.075' 29.855
	mean_is 'arm\tcase\tvalue\na\tk\t30.635\na\tk\t31' 30.8175
	mean_is 'arm,case,value,metric\na,k,1.020,s\na,k,990,n\na,j,990,s\nb,k,20,s\nb,j,1,s' 1.02
	refused 'arm;case;value\na;k;990\nb;k;1,020' "in.csv:3: '1,020' may be"
}

@test "compare: the value's heading may say which way is better" {
	for note in '(lower is better)' '[kB; Lower is better]' '(lower)'; do
		compare "arm,case,value $note\na,x,10\nb,x,5" --json
		assert_json "$output" '.rows[0] | .better == "lower" and .improvement_pct == 50'
	done
	compare 'arm,case,value (lower bound)\na,x,10\nb,x,5\narm,case,value (lower is better)\na,y,10\nb,y,5
		arm,case,value (higher is better)\na,z,10\nb,z,5' --json
	assert_json "$output" '[.rows[].improvement_pct] == [null, 50, -50]'
	refused 'arm,case,value (lower is better),better\na,x,1,higher' "in.csv:2: better is 'higher', and must be as in the header"
	refused 'arm,case,value (s, lower is better)\na,x,1' "in.csv:1: the heading 'value (s' is unclear or cut short"
	refused 'arm,case,value (smaller is better)\na,x,1' "in.csv:1: the heading 'value (smaller is better)' is unclear"
}

@test "compare: a column of another name is left alone" {
	mean_is 'arm,case,value,jitter,letter,meter,matrix\na,x,3,1,b,2,c' 3
}

@test "compare: a missing value is told, and is not zero" {
	compare 'arm,case,value\na,x,4\na,x,\nb,x,5\nb,y,1' --json
	assert_json "$output" '.rows[0] | .base_n == 1 and .change_pct == 25 and .verdict == "unjudged"'
	assert_json "$output" '.rows[1] | .base_mean == null and .improvement_pct == null'
	assert_contains "$stderr" "in.csv:3: no value"
	assert_contains "$stderr" "arm 'a' has no case 'y'"
}

# sample NAME: compares that file of tests/data/csv.
sample() {
	compare "$(<"$ROOT/tests/data/csv/$1.csv")" --json
}

@test "compare: a row with a missing value is incomplete" {
	sample na
	assert_json "$output" '.rows[0].incomplete and [.summaries[].incomplete] == [false, true]'
	assert_contains "$stderr" "new: value is from 2 of 3 repeats"
	compare 'arm,case,value,metric\na,x,,m\na,x,1,k\nb,x,1,m\nb,x,1,k' --json
	assert_json "$output" '[.rows[] | [.metric, .incomplete]] == [["m", true], ["k", false]]'
}

@test "compare: only better, --better or a unit gives a direction" {
	sample seconds
	assert_json "$output" '.verdict == "changed" and (.rows[0] |
		.better == null and .improvement_pct == null and (.change_pct | round) == 99)'
	run -0 "$CHASELAB" compare in.csv
	assert_contains "$output" "%change"
	run -1 "$CHASELAB" compare --fail-on-regression 5 in.csv
	assert_contains "$output" "nothing says which way is better"
	run -3 "$CHASELAB" compare --fail-on-regression 5 --better lower in.csv
	run -0 "$CHASELAB" compare --fail-on-regression 5 --better higher in.csv
	run -2 "$CHASELAB" compare --better best in.csv
	while read -r metric unit better; do
		compare "arm,case,value,metric,unit\na,x,1,$metric,${unit#-}\nb,x,2,$metric,${unit#-}" --json
		assert_json "$output" ".rows[0].better == $better"
	done <<-'EOF'
		build ns/op "lower"
		rate ms "lower"
		lat_mem MB/s "higher"
		p99Latency - null
		wall_time_s - null
		throughput - null
		errors misses null
		size MiB null
	EOF
	compare 'arm,case,value (ms)\na,x,1\nb,x,2' --json
	assert_json "$output" '.rows[0] | .improvement_pct == -100 and .unit == "ms"'
	compare 'arm,case,value (requests per second)\na,x,1\nb,x,2' --json
	assert_json "$output" '.rows[0].improvement_pct == 100'
	compare 'arm,case,value,unit,better\na,x,1,s,\nb,x,2,s,higher' --json
	assert_json "$output" '.rows[0].improvement_pct == 100 and .warnings == []'
	run -2 "$CHASELAB" compare --better lower in.csv
}

@test "compare: units in a column or a heading are converted" {
	sample unit
	assert_json "$output" '.warnings == [] and (.rows[0] | .unit == "s" and
		(.mean - 0.925 | fabs) < 1e-9 and (.improvement_pct | round) == 20)'
	mean_is 'arm,case,value (ms)\na,x,500\narm,case,value [s]\na,x,1.5' 1000
	mean_is 'arm,case,value,Unit\na,x,512,MiB/s\na,x,1.500,GiB/s' 1024
	mean_is 'arm,case,value (Kops)\na,x,500\narm,case,value (Mops)\na,x,1.5' 1000
	mean_is 'arm,case,value,unit\na,x,500,ops per s\na,x,1.5,Kops/s' 1000
	unjudged 'arm,case,value,unit\na,x,1.2,\nb,x,900,ms' "cannot be turned into the other"
	warns 'arm,case,value,unit\na,x,1,GB/s\nb,x,900,MB/s' units_differ
	unjudged 'arm,case,value,unit\na,x,1,GB/s\nb,x,1024,MB/s' "1000 or 1024"
	refused 'arm,case,value,scale\na,x,1,s\nb,x,900,ms' "the column 'scale' holds units"
	refused 'arm,case,value,unit\na,x,1,s\nb,x,900,ops/s' "in.csv:3: value is in 'ops/s' here and in 's' before"
}

@test "compare: a column that tells rows apart is not ignored in silence" {
	sample extra-column
	assert_status 1
	assert_contains "$stderr" "the column 'threads' splits each arm's repeats"
	refused "arm,case,value,host$(printf '\\n%s' {a,b},x,{101,102},am {a,b},x,{203,204},pm)" "the column 'host' splits"
	warns "arm,case,value,session$(printf '\\n%s' {a,b},x,{101,102},am {a,b},x,{103,104},pm)"
	warns 'arm,case,value,Run no.\na,x,10,1\na,x,80,2\nb,x,11,1\nb,x,88,2'
	warns 'arm,case,value,rss,kernel\na,x,10,501,6.1\na,x,11,507,6.1\nb,x,11,499,6.2\nb,x,12,512,6.2'
}

@test "compare: names are not merged, nor rows dropped, without a word" {
	sample case-folded
	assert_json "$output" '.rows[0] | [.base, .base_mean, .arm, .mean] == ["-t 4", 10.5, "-T 4", 55]'
	mean_is 'arm,case,value\n\xc3\xa9,x,1\ne\xcc\x81,x,2\ne\xcc\x81,x,3' 2
	mean_is 'arm,case,value\nbase,x,1\nBase,x,3' 2
	assert_contains "$stderr" "in.csv:3: 'Base' is taken for 'base'"
	warns 'arm,case,value\nbase,x,2\n#1,x,3\n# base,x,4' skipped_rows
	assert_contains "$stderr" "in.csv:3: this looks like a row"
	refused '16k,x,1\narm,case,value\nbase,x,2' "in.csv:1: this looks like a row, but the header is on line 2"
}

@test "compare: numbers from two locales are not read as one" {
	sample two-locales
	assert_status 1
	assert_contains "$stderr" "in.csv:2: '1.234' may be 1.234 or 1234"
	refused 'arm,case,value\na,x,1.5\nb,x,"1,234"' "in.csv:3: '1,234' may be 1234 or 1.234"
	refused 'arm;case;value\na;x;1.234\nb;x;1,250\na;y;0,5' "in.csv:2: '1.234' may be"
	mean_is 'arm;case;value\na;x;1.234\na;x;1.250\na;y;0,5' 1242
	mean_is 'arm;case;value\na;x;1.234\na;y;1.000,5' 1234
	mean_is 'arm,case,value\na,x,1.234\nb,x,1300.5' 1.234
}

@test "compare: names stay text, and long ones stay whole in 72 columns" {
	long=$(printf 'n%.0s' {1..60})
	compare "arm,case,value\na,<b>|*x*,2\n\"=1+2,\"\"\",<b>|*x*,1\na,$long,1e9" --csv --better higher
	assert_contains "$output" "<b>|*x*,value,\"'=1+2,\"\"\",,higher,1,0,1,,a,1,0,2,,-50,"
	run "$CHASELAB" compare --markdown in.csv
	assert_contains "$output" '| \<b\>\|\*x\* | 2 |'
	printf 'arm,case,value\na,www.example.com,1\n' >link.csv
	assert_contains "$("$CHASELAB" compare --markdown link.csv)" 'www\.example.com'
	text=$("$CHASELAB" compare in.csv 2>/dev/null)
	grep -qx "$long" <<<"$text"
	(($(wc -L <<<"$text") <= 72))
}

@test "compare: no column is headed like another column's arm" {
	for names in 'mainline-6.12 patched baseline arm' 'mainline-6.12 base mainline-6.12 base' \
		'mainline-6.12 Baseline mainline-6.12 Baseline' 'arm x86-64-v3 arm x86-64-v3'; do
		read -r first second left right <<<"$names"
		compare "arm,case,value\n$first,x,1\n$second,x,2"
		grep -Eq "^case +$left +n +$right +n" <<<"$output"
	done
}

@test "compare: wrong usage is status 2" {
	run -2 "$CHASELAB" compare
	run -2 "$CHASELAB" compare --json --csv in.csv
	run -1 "$CHASELAB" compare missing
}
