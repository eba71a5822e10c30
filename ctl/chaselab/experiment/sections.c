// SPDX-License-Identifier: GPL-2.0-or-later
#include "experiment/experiment.h"
#include "experiment/sections.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"

#define MAX_ENTRIES 128
#define MAX_LINE    8192

static const struct {
	const char *word;
	unsigned int limit;
} kinds[SECTION_KINDS] = {
	[SECTION_EXPERIMENT] = { "experiment", 1 },
	[SECTION_CASE] = { "case", EXPERIMENT_MAX_CASES },
	[SECTION_ARM] = { "arm", EXPERIMENT_MAX_ARMS },
};

struct parser {
	struct sections *sections;
	struct section *section;
	const char *path;
	unsigned int line;
	GError **error;
};

#define refuse(parser, ...)                                          \
	lab_fail_at((parser)->error, (parser)->path, (parser)->line, \
		    __VA_ARGS__)

static void entry_free(void *data)
{
	struct entry *entry = data;

	g_free(entry->key);
	g_free(entry->value);
	g_free(entry);
}

static void section_free(void *data)
{
	struct section *section = data;

	g_free(section->name);
	g_ptr_array_unref(section->entries);
	g_free(section);
}

static struct section *section_add(GPtrArray *list, const char *name,
				   unsigned int line)
{
	struct section *section = g_new(struct section, 1);

	section->name = g_strdup(name);
	section->line = line;
	section->entries = g_ptr_array_new_with_free_func(entry_free);
	g_ptr_array_add(list, section);
	return section;
}

const struct entry *section_find(const struct section *section, const char *key)
{
	unsigned int i;

	for (i = 0; key && i < section->entries->len; i++) {
		const struct entry *entry = section->entries->pdata[i];

		if (!strcmp(entry->key, key))
			return entry;
	}
	return NULL;
}

/*
 * Finds one of @marks that follows a blank and is outside quotes. With @shell,
 * a backslash escapes, and a quote holds even if @text does not close it.
 */
static char *find_comment(char *text, const char *marks, bool shell)
{
	char quote = '\0', *at;

	for (at = text; *at; at++) {
		if (shell && *at == '\\' && at[1] && quote != '\'') {
			at++;
		} else if (quote) {
			if (*at == quote)
				quote = '\0';
		} else if ((*at == '"' || *at == '\'') &&
			   (shell || strchr(at + 1, *at))) {
			quote = *at;
		} else if (at > text && g_ascii_isspace(at[-1]) &&
			   strchr(marks, *at)) {
			return at;
		}
	}
	return NULL;
}

/* Drops quotes that go round the whole of @text. */
static char *unquote(char *text)
{
	char *end = *text == '"' || *text == '\'' ? strchr(text + 1, *text) :
						    NULL;

	if (!end || end[1])
		return text;
	*end = '\0';
	return text + 1;
}

static bool check_name(struct parser *parser, enum section_kind kind,
		       const char *name)
{
	const GPtrArray *list = parser->sections->of[kind];
	g_autofree char *printable = text_one_line(name);
	const char *word = kinds[kind].word;
	const struct section *other;

	if (kind == SECTION_EXPERIMENT && *name)
		return refuse(parser, "[experiment] takes no name");
	if (kind != SECTION_EXPERIMENT && !*name)
		return refuse(parser, "[%s] needs a name, as in [%s base]",
			      word, word);
	if (g_utf8_strlen(name, -1) > EXPERIMENT_MAX_NAME ||
	    strcmp(name, printable) != 0)
		return refuse(parser, "a name is up to %d printable characters",
			      EXPERIMENT_MAX_NAME);
	for_each_item(other, list)
		if (!g_ascii_strcasecmp(other->name, name))
			return refuse(parser, "[%s%s%s] is already on line %u",
				      word, *name ? " " : "", name,
				      other->line);
	if (list->len >= kinds[kind].limit)
		return refuse(parser, "the limit is %u %ss", kinds[kind].limit,
			      word);
	return true;
}

static bool parse_heading(struct parser *parser, char *line)
{
	char *end = strchr(line, ']'), *name;
	unsigned int kind;
	size_t length;

	/* A name may hold brackets, and so may a comment after the heading. */
	while (end && !strchr("#;", end[1 + strspn(end + 1, " \t")]))
		end = strchr(end + 1, ']');
	if (!end)
		return refuse(parser, "a heading must end with ]");
	*end = '\0';
	line = g_strstrip(line + 1);
	length = strcspn(line, " \t:");
	name = line + length + strspn(line + length, " \t:");

	for (kind = 0; kind < SECTION_KINDS; kind++)
		if (length == strlen(kinds[kind].word) &&
		    !g_ascii_strncasecmp(line, kinds[kind].word, length))
			break;
	if (kind == SECTION_KINDS)
		return refuse(
			parser,
			"unknown section [%s]; there are [experiment], [case NAME] and [arm NAME]",
			line);
	name = unquote(name);
	if (!check_name(parser, kind, name))
		return false;
	parser->section =
		section_add(parser->sections->of[kind], name, parser->line);
	return true;
}

static char *tidy_key(const char *line, size_t length)
{
	char *key = g_strstrip(g_strndup(line, length));
	/* A module's parameter is the one name in which case matters. */
	const char *end = strrchr(key, '.');
	char *at;

	for (at = key; *at && at != end; at++)
		*at = g_ascii_tolower(*at);
	return g_strdelimit(key, "- ", '_');
}

static bool check_key(struct parser *parser, const char *key,
		      const struct setting *setting)
{
	const struct entry *other;

	if (!setting) {
		const char *nearest = setting_nearest(key);

		if (!nearest)
			return refuse(
				parser,
				"unknown setting '%s'; experiment-file.md lists them all",
				key);
		return refuse(parser,
			      "unknown setting '%s'; did you mean '%s'?", key,
			      nearest);
	}
	other = section_find(parser->section, key);
	if (other)
		return refuse(parser, "%s is already set on line %u", key,
			      other->line);
	other = section_find(parser->section, setting->rival);
	if (other)
		return refuse(parser, "set either %s or %s (line %u), not both",
			      key, other->key, other->line);
	if (parser->section->entries->len >= MAX_ENTRIES)
		return refuse(parser, "the limit is %d settings in a section",
			      MAX_ENTRIES);
	return true;
}

/* The setting that @line starts with, or NULL. */
static const struct setting *setting_of(const char *line)
{
	size_t length = strcspn(line, "=:");
	g_autofree char *key = tidy_key(line, length);

	return line[length] ? setting_find(key) : NULL;
}

/* A shell's line, or a pattern, may hold a semicolon. */
static const char *comment_marks(const struct setting *setting)
{
	return setting && (setting->type == SETTING_SHELL ||
			   setting->type == SETTING_PATTERN) ?
		       "#" :
		       "#;";
}

/* Where the comment starts in the entry @line, or NULL. */
static char *comment_of(const struct setting *setting, char *line)
{
	return find_comment(line + strcspn(line, "=:") + 1,
			    comment_marks(setting),
			    setting->type == SETTING_SHELL ||
				    setting->type == SETTING_WORDS ||
				    setting->type == SETTING_JOB);
}

static bool parse_entry(struct parser *parser, char *line)
{
	size_t length = strcspn(line, "=:");
	g_autofree char *key = tidy_key(line, length);
	const struct setting *setting = setting_find(key);
	g_autoptr(GError) problem = NULL;
	struct entry *entry;
	char *comment, *text, *value;

	if (!line[length])
		return refuse(parser, "expected NAME = VALUE, not '%s'", line);
	if (!check_key(parser, key, setting))
		return false;
	comment = comment_of(setting, line);
	/* The shell knows its own comments. */
	if (comment && setting->type != SETTING_SHELL)
		*comment = '\0';
	text = unquote(g_strstrip(line + length + 1));
	value = setting_normalize(setting, text, &problem);
	if (!value)
		return refuse(parser, "%s = %s: %s", key, text,
			      problem->message);

	entry = g_new(struct entry, 1);
	*entry = (struct entry){ setting, g_steal_pointer(&key), value,
				 parser->line };
	g_ptr_array_add(parser->section->entries, entry);
	return true;
}

/* Above the first heading there may be a title, but no setting to overlook. */
static bool parse_title(struct parser *parser, const char *line)
{
	g_autofree char *key = tidy_key(line, strcspn(line, ":"));

	if (strchr(line, '=') || setting_find(key))
		return refuse(parser, "a setting needs [experiment] above it");
	return true;
}

static bool parse_line(struct parser *parser, char *line)
{
	if (strlen(line) > MAX_LINE)
		return refuse(parser, "the limit is %d bytes in a line",
			      MAX_LINE);
	if (*line == '[')
		return parse_heading(parser, line);
	if (!parser->section)
		return parse_title(parser, line);
	return parse_entry(parser, line);
}

static bool is_comment(const char *line, const struct setting *setting)
{
	return *line && strchr(comment_marks(setting), *line);
}

/* Whether @line, the last part of @entry, asks for another. */
static bool is_continued(const struct setting *setting, const GString *entry,
			 const char *line)
{
	return g_str_has_suffix(line, "\\") && entry->len <= MAX_LINE &&
	       !(strpbrk(line, "#;") && comment_of(setting, entry->str));
}

/* Joins a setting's stripped @lines, and returns how many it took. */
static unsigned int join_lines(GString *joined, char *const *lines)
{
	const struct setting *setting = setting_of(lines[0]);
	unsigned int count = 1;

	g_string_assign(joined, lines[0]);
	while (setting && lines[count] &&
	       is_continued(setting, joined, lines[count - 1])) {
		unsigned int next = count;

		g_string_truncate(joined, joined->len - 1);
		while (lines[next] && is_comment(lines[next], setting))
			next++;
		/* It may be the value's last line that was commented out. */
		if (next > count && (!lines[next] || *lines[next] == '[' ||
				     setting_of(lines[next])))
			return next;
		g_string_append(joined, lines[next]);
		count = next + 1;
	}
	return count;
}

bool sections_parse(struct sections *sections, const char *path,
		    const char *text, GError **error)
{
	struct parser parser = { sections, NULL, path, 0, error };
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GString) joined = g_string_new(NULL);
	unsigned int i;

	for (i = 0; i < SECTION_KINDS; i++)
		sections->of[i] = g_ptr_array_new_with_free_func(section_free);

	for (i = 0; lines[i]; i++)
		g_strstrip(lines[i]);
	for (i = 0; lines[i];) {
		if (!*lines[i] || is_comment(lines[i], NULL)) {
			i++;
			continue;
		}
		parser.line = i + 1;
		i += join_lines(joined, lines + i);
		if (!parse_line(&parser, joined->str))
			return false;
	}

	for (i = 0; i < SECTION_KINDS; i++)
		if (!sections->of[i]->len)
			section_add(sections->of[i], "default", 1);
	return true;
}

void sections_clear(struct sections *sections)
{
	unsigned int kind;

	for (kind = 0; kind < SECTION_KINDS; kind++)
		g_clear_pointer(&sections->of[kind], g_ptr_array_unref);
}
