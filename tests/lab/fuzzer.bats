#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The fuzzers' driver, on a target with planted faults.

load ../lib/common

setup_file() {
	local glib
	read -ra glib < <(pkg-config --cflags --libs glib-2.0)
	"${CLANG:-clang}" -fsanitize=address,fuzzer -D_GNU_SOURCE -I"$ROOT/tests" \
		-o "$BATS_FILE_TMPDIR/target" "$ROOT/tests/fuzz/driver/libfuzzer.c" \
		-x c - "${glib[@]}" <<-'EOT'
		#include "fuzz/driver/fuzz.h"
		#define PLANTED(fault) g_getenv("PLANT_" fault)
		static bool run(const char *data, size_t size)
		{
			if (PLANTED("ASSERT"))
				fuzz_assert(!strstr(data, "planted"));
			if (PLANTED("OVERREAD") && strstr(data, "planted"))
				return data[size + 1];
			if (PLANTED("ONLY_SEEDS"))
				return size == 4 && !strcmp(data, "seed");
			return *data == (PLANTED("BAD_SEED") ? '0' : 's');
		}
		const struct fuzz_target fuzz_target = {
			.seeds = (const char *const[]){ "seed", NULL },
			.words = (const char *const[]){ "planted", NULL },
			.runs = 20000,
			.run = run,
		};
	EOT
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/target" .
	# The planted faults' reports must not reach this suite's own runner.
	unset ASAN_OPTIONS FUZZ_SECONDS FUZZ_SEED
}

@test "a sound target passes" {
	run -0 "$ROOT/tests/run" ./target
	[[ ${lines[-1]} == "2 passed, 0 failed" && ! -e target.crash ]]
}

@test "a failed assertion is reported, and its saved input fails again" {
	PLANT_ASSERT=1 run -1 "$ROOT/tests/run" ./target
	assert_contains "$output" "assertion failed"
	assert_contains "$output" "not ok 2"
	run -0 ./target target.crash
	PLANT_ASSERT=1 run ! ./target target.crash
}

@test "a read past the input's end is reported, and the input is saved" {
	PLANT_OVERREAD=1 run -1 "$ROOT/tests/run" ./target
	assert_contains "$output" heap-buffer-overflow
	grep -q planted target.crash
}

@test "a target fails if it refuses a seed, or all but its seeds" {
	PLANT_BAD_SEED=1 run -1 ./target
	assert_contains "$output" "not ok 1 - 0 of 1 seeds"
	PLANT_ONLY_SEEDS=1 run -1 ./target
	assert_contains "$output" "of which 0 are accepted"
}
