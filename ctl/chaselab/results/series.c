// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/series.h"
#include "util/error.h"
#include "util/json.h"

#define MAX_COLUMNS 32
#define NOT_READ    SIZE_MAX
/* Often enough to follow a run with tail -f, and to cost nothing. */
#define FLUSH_PERIOD_US 100000

#define COLUMN(type, field) \
	.name = #field, .offset = offsetof(struct type, field)

static const struct series_column guest_columns[] = {
	{ COLUMN(guest_sample, guest) },
	{ COLUMN(guest_sample, interval) },
	{ COLUMN(guest_sample, job) },
	{ COLUMN(guest_sample, thread) },
	{ COLUMN(guest_sample, cpu) },
	{ COLUMN(guest_sample, ops) },
	{ COLUMN(guest_sample, max_gap_ns) },
	{ COLUMN(guest_sample, steal_ns) },
	{}
};

static const struct series_column host_columns[] = { { COLUMN(host_sample,
							      time_ns) },
#define SAMPLED(field) { COLUMN(host_sample, field) },
#define TOTAL(field)
#define COUNTER(field, kept, ...) kept(field)
#include "results/counters.def"
						     {} };

const struct host_counter host_counters[HOST_COUNTERS] = {
#define COUNTER(field, kept, ...) { COLUMN(host_sample, field), __VA_ARGS__ },
#include "results/counters.def"
};

const struct series_kind series_of_guests = { REPEAT_SAMPLES, guest_columns };
const struct series_kind series_of_host = { REPEAT_HOST, host_columns };

struct series {
	const struct series_kind *kind;
	char *path;
	FILE *file;
	gint64 next_flush_us;
	/* For reading: where each of the file's columns goes in a row. */
	size_t offsets[MAX_COLUMNS];
	size_t width;
	u64 line;
};

static struct series *series_new(const struct series_kind *kind,
				 const char *directory, const char *mode,
				 GError **error)
{
	g_autoptr(series_t) series = g_new0(struct series, 1);

	series->kind = kind;
	series->path = g_build_filename(directory, kind->file, NULL);
	if (*mode == 'r' && !g_file_test(series->path, G_FILE_TEST_IS_REGULAR))
		return lab_null(error, "%s: no such regular file",
				series->path);
	series->file = fopen(series->path, mode);
	if (!series->file) {
		lab_fail_errno(error, series->path);
		return NULL;
	}
	return g_steal_pointer(&series);
}

void series_close(struct series *series)
{
	if (!series)
		return;
	if (series->file)
		fclose(series->file);
	g_free(series->path);
	g_free(series);
}

struct series *series_create(const struct series_kind *kind,
			     const char *directory, GError **error)
{
	struct series *series = series_new(kind, directory, "wxe", error);
	const struct series_column *column;

	if (!series)
		return NULL;
	for (column = kind->columns; column->name; column++)
		fprintf(series->file, "%c\"%s\"",
			column == kind->columns ? '[' : ',', column->name);
	fputs("]\n", series->file);
	return series;
}

/* Writes @value so that it ends at @end, and returns where it starts. */
static char *put_value(char *end, u64 value)
{
	if (value == SAMPLE_UNKNOWN)
		return memcpy(end - 4, (char[]){ 'n', 'u', 'l', 'l' }, 4);
	do {
		*--end = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	return end;
}

bool series_write(struct series *series, const void *row, GError **error)
{
	const struct series_column *first = series->kind->columns, *column;
	char line[SERIES_MAX_LINE], *end = line + sizeof(line), *at = end;
	gint64 now_us = g_get_monotonic_time();

	for (column = first; column->name; column++)
		;
	*--at = '\n';
	*--at = ']';
	while (column-- > first) {
		at = put_value(at, G_STRUCT_MEMBER(u64, row, column->offset));
		*--at = column == first ? '[' : ',';
	}
	if (fwrite_unlocked(at, end - at, 1, series->file) != 1)
		return lab_fail_errno(error, series->path);
	if (now_us < series->next_flush_us)
		return true;
	series->next_flush_us = now_us + FLUSH_PERIOD_US;
	return series_flush(series, error);
}

bool series_flush(struct series *series, GError **error)
{
	if (fflush(series->file))
		return lab_fail_errno(error, series->path);
	return !ferror(series->file) ||
	       lab_fail(error, "%s: some rows were not written", series->path);
}

static bool damaged(const struct series *series, GError **error)
{
	return lab_fail(error, "%s:%llu: damaged line", series->path,
			series->line);
}

static bool read_header(struct series *series, GError **error)
{
	g_autoptr(json_object) names = NULL;
	char line[SERIES_MAX_LINE];
	size_t i;

	series->line = 1;
	if (fgets(line, sizeof(line), series->file))
		names = json_tokener_parse(line);
	series->width = json_count(names, "");
	if (!series->width || series->width > MAX_COLUMNS)
		return damaged(series, error);

	for (i = 0; i < series->width; i++) {
		const char *name = json_get_text(json_at(names, "", i), "", "");
		const struct series_column *column = series->kind->columns;

		while (column->name && strcmp(column->name, name) != 0)
			column++;
		series->offsets[i] = column->name ? column->offset : NOT_READ;
	}
	return true;
}

struct series *series_open(const struct series_kind *kind,
			   const char *directory, GError **error)
{
	g_autoptr(series_t) series = series_new(kind, directory, "re", error);

	if (!series || !read_header(series, error))
		return NULL;
	return g_steal_pointer(&series);
}

static const char *skip_blanks(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

/* Returns the end of the value at @at, or NULL if there is none. */
static const char *get_value(const char *at, u64 *value)
{
	const char *start = at;
	u64 number = 0;

	if (*at == 'n') {
		*value = SAMPLE_UNKNOWN;
		return g_str_has_prefix(at, "null") ? at + 4 : NULL;
	}
	for (; *at >= '0' && *at <= '9'; at++)
		if (check_mul_overflow(number, 10, &number) ||
		    check_add_overflow(number, *at - '0', &number))
			return NULL;
	*value = number;
	return at > start ? at : NULL;
}

bool series_read(struct series *series, void *row, GError **error)
{
	const struct series_column *column;
	char line[SERIES_MAX_LINE];
	const char *at = line;
	size_t i;

	if (!fgets_unlocked(line, sizeof(line), series->file))
		return ferror(series->file) &&
		       lab_fail_errno(error, series->path);
	series->line++;
	for (column = series->kind->columns; column->name; column++)
		G_STRUCT_MEMBER(u64, row, column->offset) = SAMPLE_UNKNOWN;

	for (i = 0; i < series->width; i++) {
		u64 value;

		if (*at != (i ? ',' : '['))
			return damaged(series, error);
		at = get_value(skip_blanks(at + 1), &value);
		if (!at)
			return damaged(series, error);
		at = skip_blanks(at);
		if (series->offsets[i] != NOT_READ)
			G_STRUCT_MEMBER(u64, row, series->offsets[i]) = value;
	}
	return *at == ']' || damaged(series, error);
}
