// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <glob.h>
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/driver/fuzz.h"

#define MAX_POOL     512
#define HANG_SECONDS 120

static GPtrArray *pool;
static const GString *current;
static char *crash_path;

/* Runs in a signal handler. */
static void save_current(void)
{
	int fd = current ? creat(crash_path, 0644) : -1;

	if (fd >= 0 && write(fd, current->str, current->len) >= 0)
		close(fd);
}

static void on_signal(int number)
{
	save_current();
	signal(number, SIG_DFL);
	raise(number);
}

/* UBSan has a runtime of its own, which skips ASan's callback. */
const char *__ubsan_default_options(void);
const char *__ubsan_default_options(void)
{
	return "abort_on_error=1";
}

static void free_string(void *string)
{
	g_string_free(string, TRUE);
}

void fuzz_seed(const char *data, size_t size)
{
	g_ptr_array_add(pool, g_string_new_len(data, size));
}

void fuzz_seed_files(const char *pattern)
{
	glob_t found = {};
	size_t i;

	if (glob(pattern, 0, NULL, &found))
		g_error("no file matches %s", pattern);
	for (i = 0; i < found.gl_pathc; i++) {
		g_autofree char *data = NULL;
		size_t size = 0;

		if (!g_file_get_contents(found.gl_pathv[i], &data, &size, NULL))
			g_error("cannot read %s", found.gl_pathv[i]);
		fuzz_seed(data, size);
	}
	globfree(&found);
}

static bool try_input(const GString *input)
{
	/* Of the exact size, so that ASan sees a read past the end. */
	g_autofree char *copy = g_memdup2(input->str, input->len + 1);
	bool accepted;

	current = input;
	alarm(HANG_SECONDS);
	accepted = fuzz_target.run(copy, input->len);
	alarm(0);
	current = NULL;
	return accepted;
}

static const GString *pick(GRand *random, unsigned int among)
{
	return pool->pdata[g_rand_int_range(random, 0, among)];
}

static bool try_mutation(GRand *random, unsigned int seeds)
{
	const GString *base =
		pick(random, g_rand_boolean(random) ? seeds : pool->len);
	GString *input = g_string_new_len(base->str, base->len);

	do {
		fuzz_mutate(random, input, pick(random, pool->len));
	} while (g_rand_boolean(random));

	if (!try_input(input)) {
		free_string(input);
		return false;
	}
	if (pool->len >= seeds + MAX_POOL)
		g_ptr_array_remove_index_fast(
			pool, g_rand_int_range(random, seeds, pool->len));
	g_ptr_array_add(pool, input);
	return true;
}

static guint64 setting(const char *name, guint64 fallback)
{
	return g_getenv(name) ? g_ascii_strtoull(g_getenv(name), NULL, 10) :
				fallback;
}

static bool try_mutations(void)
{
	guint32 seed = setting("FUZZ_SEED", 1);
	gint64 seconds = setting("FUZZ_SECONDS", 0);
	gint64 end = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	unsigned long runs = 0, accepted = 0;
	unsigned int seeds = pool->len;
	bool ok;

	printf("# seed %u; an input that fails is saved as %s\n", seed,
	       crash_path);
	fflush(stdout);
	for (; runs < fuzz_target.runs || g_get_monotonic_time() < end; runs++)
		accepted += try_mutation(random, seeds);

	/* If all inputs fare alike, they are not reaching the parser. */
	ok = accepted && accepted < runs;
	printf("%sok 2 - %lu mutations, of which %lu are accepted\n",
	       ok ? "" : "not ", runs, accepted);
	return ok;
}

static bool try_seeds(void)
{
	unsigned int i, accepted = 0;
	bool ok;

	for (i = 0; i < pool->len; i++)
		accepted += try_input(pool->pdata[i]);
	ok = accepted && accepted == pool->len;
	printf("%sok 1 - %u of %u seeds are accepted\n", ok ? "" : "not ",
	       accepted, pool->len);
	return ok;
}

int main(int argc, char **argv)
{
	const char *const *seed;

	pool = g_ptr_array_new_with_free_func(free_string);
	crash_path = g_strconcat(argv[0], ".crash", NULL);
	for (seed = fuzz_target.seeds; seed && *seed; seed++)
		fuzz_seed(*seed, strlen(*seed));
	if (fuzz_target.add_seeds)
		fuzz_target.add_seeds();
	if (argc > 1) {
		fuzz_seed_files(argv[1]);
		puts(try_input(pool->pdata[pool->len - 1]) ? "accepted" :
							     "refused");
		return EXIT_SUCCESS;
	}

	__sanitizer_set_death_callback(save_current);
	signal(SIGABRT, on_signal);
	signal(SIGALRM, on_signal);
	signal(SIGTRAP, on_signal);
	puts("1..2");
	return try_seeds() && try_mutations() ? EXIT_SUCCESS : EXIT_FAILURE;
}
