// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Connects a target to libFuzzer. With arguments, the program is an ordinary
 * libFuzzer one. With none it is a suite: it tries the seeds, lets libFuzzer
 * run in a child, and reports both in TAP.
 */
#include <errno.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/driver/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
			       unsigned int random);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* What breaks parsers of any kind, and joins each target's words. */
static const char hazards[] =
	"\n|\r|\t| |\"|'|\\|,|;|=|-|.|%s%n|<script>|../|\xef\xbb\xbf|\xff\xfe|"
	"\xe4\xb8\xad|\x1b[2J|0|-1|255|1025|65536|2147483648|4294967296|"
	"9223372036854775808|18446744073709551615|18446744073709551616|0.5|"
	"1e-320|1e308|null|[]|\"x\"";

/* In memory that the child shares with the suite. */
static struct {
	unsigned long tried, accepted;
} * mutations;

static GPtrArray *seeds;
static GPtrArray *arguments;
static const char *program;

void fuzz_seed(const char *data, size_t size)
{
	g_ptr_array_add(seeds, g_bytes_new(data, size));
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

static bool accepts(const void *data, size_t size)
{
	/* Of the exact size, so that ASan sees a read past the NUL. */
	g_autofree char *text = g_malloc0(size + 1);

	return fuzz_target.run(memcpy(text, data, size), size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) input = g_bytes_new_static(data, size);
	bool accepted = accepts(data, size);

	/* libFuzzer begins with an empty input and with the seeds themselves. */
	if (mutations && size &&
	    !g_ptr_array_find_with_equal_func(seeds, input, g_bytes_equal,
					      NULL)) {
		mutations->tried++;
		mutations->accepted += accepted;
	}
	return 0;
}

/*
 * Each new way to be refused counts as coverage, so the corpus fills up with
 * broken inputs. A third of the mutations start from a seed instead, and can
 * reach the code behind the parser.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
			       unsigned int random)
{
	if (random % 3 == 0) {
		GBytes *seed = seeds->pdata[random / 3 % seeds->len];

		size = MIN(g_bytes_get_size(seed), max_size);
		memcpy(data, g_bytes_get_data(seed, NULL), size);
	}
	return LLVMFuzzerMutate(data, size, max_size);
}

static void write_file(const char *path, const char *data, size_t size)
{
	if (!g_file_set_contents_full(path, data, size,
				      G_FILE_SET_CONTENTS_NONE, 0644, NULL))
		g_error("cannot write %s", path);
}

#define add_argument(...) \
	g_ptr_array_add(arguments, g_strdup_printf(__VA_ARGS__))

/* As a list, because a directory's order differs between file systems. */
static void pass_seeds(void)
{
	g_autofree char *dir = g_strconcat(program, ".seeds", NULL);
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned int i;

	g_mkdir_with_parents(dir, 0755);
	for (i = 0; i < seeds->len; i++) {
		g_autofree char *path = g_strdup_printf("%s/%u", dir, i);

		write_file(path, g_bytes_get_data(seeds->pdata[i], NULL),
			   g_bytes_get_size(seeds->pdata[i]));
		g_string_append_printf(list, "%s%s", i ? "," : "", path);
	}
	add_argument("-seed_inputs=%s", list->str);
}

static void append_words(GString *dictionary, const char *const *words)
{
	const char *c;

	for (; words && *words; words++) {
		g_string_append_c(dictionary, '"');
		for (c = *words; *c; c++)
			g_string_append_printf(dictionary, "\\x%02x",
					       (unsigned char)*c);
		g_string_append(dictionary, "\"\n");
	}
}

static void pass_dictionary(void)
{
	g_autofree char *path = g_strconcat(program, ".dict", NULL);
	g_auto(GStrv) common = g_strsplit(hazards, "|", -1);
	g_autoptr(GString) dictionary = g_string_new(NULL);

	append_words(dictionary, (const char *const *)common);
	append_words(dictionary, fuzz_target.words);
	write_file(path, dictionary->str, dictionary->len);
	add_argument("-dict=%s", path);
}

static void choose_arguments(const char *seed)
{
	const char *seconds = g_getenv("FUZZ_SECONDS");

	arguments = g_ptr_array_new_with_free_func(g_free);
	add_argument("%s", program);
	add_argument("-seed=%s", seed);
	add_argument("-exact_artifact_path=%s.crash", program);
	add_argument("-timeout=120");
	add_argument("-max_len=%d", 256 * 1024);
	add_argument("-len_control=0");
	/* Naming each function that is reached would start a symbolizer. */
	add_argument("-print_funcs=0");
	pass_seeds();
	pass_dictionary();
	if (seconds && g_ascii_strtoll(seconds, NULL, 10) > 0) {
		add_argument("-max_total_time=%s", seconds);
		return;
	}
	add_argument("-runs=%u", fuzz_target.runs);
	/*
	 * Hints from comparisons hold addresses and temporary files' names,
	 * which differ from run to run.
	 */
	add_argument("-use_cmp=0");
	/*
	 * The thread that watches the RSS allocates as it starts. Whichever
	 * input runs just then is suspected of a leak, and is run twice.
	 */
	add_argument("-rss_limit_mb=0");
	add_argument("-malloc_limit_mb=2048");
}

static bool report_seeds(void)
{
	unsigned int i, accepted = 0;
	bool ok;

	for (i = 0; i < seeds->len; i++)
		accepted += accepts(g_bytes_get_data(seeds->pdata[i], NULL),
				    g_bytes_get_size(seeds->pdata[i]));
	ok = accepted && accepted == seeds->len;
	printf("%sok 1 - %u of %u seeds are accepted\n", ok ? "" : "not ",
	       accepted, seeds->len);
	return ok;
}

/* Leaves out the lines of progress, which begin with '#'. */
static void show_log(const char *path)
{
	g_autofree char *text = NULL;
	char *rest, *line;

	g_file_get_contents(path, &text, NULL, NULL);
	rest = text;
	while ((line = strsep(&rest, "\n")))
		if (*line && *line != '#')
			printf("# %s\n", line);
}

static bool report_mutations(pid_t child, const char *log_path)
{
	int status;
	bool ok;

	if (waitpid(child, &status, 0) != child || status) {
		show_log(log_path);
		printf("not ok 2 - libFuzzer failed after %lu mutations\n",
		       mutations->tried);
		return false;
	}
	/* If all inputs fare alike, they are not reaching the parser. */
	ok = mutations->accepted && mutations->accepted < mutations->tried;
	printf("%sok 2 - %lu mutations, of which %lu are accepted\n",
	       ok ? "" : "not ", mutations->tried, mutations->accepted);
	return ok;
}

/* Returns only in the child, which is to run libFuzzer with the arguments. */
static void run_suite(void)
{
	g_autofree char *log_path = g_strconcat(program, ".log", NULL);
	const char *seed = g_getenv("FUZZ_SEED") ?: "1";
	bool seeds_ok;
	pid_t child;

	setlinebuf(stdout);
	puts("1..2");
	seeds_ok = report_seeds();
	printf("# seed %s; an input that fails is saved as %s.crash\n", seed,
	       program);
	choose_arguments(seed);
	mutations = mmap(NULL, sizeof(*mutations), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	child = mutations == MAP_FAILED ? -1 : fork();
	if (child < 0)
		g_error("cannot start libFuzzer: %s", g_strerror(errno));
	if (child)
		exit(report_mutations(child, log_path) && seeds_ok ?
			     EXIT_SUCCESS :
			     EXIT_FAILURE);
	if (!freopen(log_path, "w", stderr))
		g_error("cannot write %s", log_path);
	setbuf(stderr, NULL);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *const *seed;

	program = **argv;
	seeds = g_ptr_array_new();
	for (seed = fuzz_target.seeds; seed && *seed; seed++)
		fuzz_seed(*seed, strlen(*seed));
	if (fuzz_target.add_seeds)
		fuzz_target.add_seeds();
	if (*argc == 1) {
		run_suite();
		*argc = arguments->len;
		g_ptr_array_add(arguments, NULL);
		*argv = (char **)arguments->pdata;
	}
	return 0;
}
