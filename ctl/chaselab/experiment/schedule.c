// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"
#include "experiment/schedule.h"

/* Keeps the order of arms independent of the seed that the guests get. */
#define GUEST_STREAM G_MAXUINT32

bool shard_parse(const char *text, struct shard *shard, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, "/", 2);
	guint64 index, count;

	if (!parts[0] || !parts[1] ||
	    !g_ascii_string_to_unsigned(parts[1], 10, 1, SETTINGS_MAX_REPEATS,
					&count, NULL) ||
	    !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
		return lab_usage(error,
				 "--shard %s: wants I/N, with I from 1 to N",
				 text);
	*shard = (struct shard){ (unsigned int)index, (unsigned int)count };
	return true;
}

static GRand *random_new(u64 seed, unsigned int repeat, unsigned int stream)
{
	const guint32 key[] = { (guint32)seed, (guint32)(seed >> 32), repeat,
				stream };

	return g_rand_new_with_seed_array(key, ARRAY_SIZE(key));
}

/* Adds one repeat of a case's @arms cells, shuffled. */
static void add_block(GArray *slots, const struct cell *cells,
		      unsigned int arms, unsigned int repeat)
{
	g_autoptr(GRand) random =
		random_new(cells->settings.seed, repeat, cells->case_index);
	unsigned int arm, first = slots->len;

	for (arm = 0; arm < arms; arm++) {
		const struct settings *settings = &cells[arm].settings;
		struct slot slot = { .cell = &cells[arm], .repeat = repeat };
		g_autoptr(GRand) guest = NULL;

		if (repeat >= settings->repeats)
			continue;
		guest = random_new(settings->seed, repeat, GUEST_STREAM);
		slot.seed = g_rand_int_range(guest, 1, G_MAXINT32);
		g_array_insert_val(slots,
				   g_rand_int_range(random, (gint32)first,
						    (gint32)slots->len + 1),
				   slot);
	}
}

GArray *schedule_new(const struct experiment *experiment, struct shard shard,
		     GError **error)
{
	unsigned int i, repeat, kept = 0;
	GArray *slots;
	u64 rounds = 0;

	g_assert(shard.count >= 1);

	for (i = 0; i < experiment->cell_count; i++) {
		const struct cell *cell = &experiment->cells[i];

		rounds = MAX(rounds, cell->settings.repeats);
		if (cell->settings.repeats < shard.count) {
			lab_usage(
				error,
				"%u shards need %u repeats, so that each runs every arm; case '%s', arm '%s' has %llu",
				shard.count, shard.count, cell->case_name,
				cell->arm_name, cell->settings.repeats);
			return NULL;
		}
	}

	slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
	for (repeat = 0; repeat < rounds; repeat++)
		for (i = 0; i < experiment->cell_count;
		     i += experiment->arm_count)
			add_block(slots, &experiment->cells[i],
				  experiment->arm_count, repeat);

	for (i = 0; i < slots->len; i++) {
		struct slot slot = g_array_index(slots, struct slot, i);

		slot.order = i;
		if (slot.repeat % shard.count == shard.index - 1)
			g_array_index(slots, struct slot, kept++) = slot;
	}
	return g_array_set_size(slots, kept);
}
