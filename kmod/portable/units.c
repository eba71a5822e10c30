// SPDX-License-Identifier: GPL-2.0-or-later
#include <kchase/math.h>
#include <kchase/units.h>

struct unit {
	const char *name;
	u64 scale;
};

/* Largest first, and each table ends with its unit of scale 1. */
static const struct unit size_units[] = {
	{ "p", 1ULL << 50 }, { "t", 1ULL << 40 }, { "g", 1ULL << 30 },
	{ "m", 1ULL << 20 }, { "k", 1ULL << 10 }, { "", 1 },
};

static const struct unit time_units[] = {
	{ "h", 3600ULL * NSEC_PER_SEC }, { "m", 60ULL * NSEC_PER_SEC },
	{ "s", NSEC_PER_SEC },		 { "ms", NSEC_PER_MSEC },
	{ "us", NSEC_PER_USEC },	 { "ns", 1 },
};

/* The value is whole + numerator / denominator. */
struct decimal {
	u64 whole;
	u64 numerator;
	u64 denominator;
	bool overflow;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool append_digit(u64 *value, u64 base, u64 digit)
{
	return !check_mul_overflow(*value, base, value) &&
	       !check_add_overflow(*value, digit, value);
}

/* Returns the text after the number and any blanks, or NULL for no number. */
static const char *scan_decimal(const char *text, struct decimal *d)
{
	*d = (struct decimal){ .denominator = 1 };
	if (!is_digit(text[0]) && !(text[0] == '.' && is_digit(text[1])))
		return NULL;

	for (; is_digit(*text); text++)
		d->overflow |= !append_digit(&d->whole, 10, *text - '0');
	if (*text == '.') {
		for (text++; is_digit(*text); text++) {
			/* Later digits are below a byte or a nanosecond. */
			if (d->denominator > U64_MAX / 100)
				continue;
			d->numerator = d->numerator * 10 + (*text - '0');
			d->denominator *= 10;
		}
	}
	while (*text == ' ')
		text++;
	return text;
}

static int scale_decimal(const struct decimal *d, u64 scale, u64 *result)
{
	u64 part = kchase_muldiv(d->numerator, scale, d->denominator);
	u64 value;

	/* Half a byte or nanosecond is more likely a missing unit. */
	if (scale == 1 && d->numerator)
		return -EINVAL;
	if (d->overflow || check_mul_overflow(d->whole, scale, &value) ||
	    check_add_overflow(value, part, &value))
		return -ERANGE;
	*result = value;
	return 0;
}

int kchase_parse_count(const char *text, u64 *count)
{
	bool hex = !strncasecmp(text, "0x", 2), fits = true;
	u64 value = 0;

	if (hex)
		text += 2;
	if (!*text)
		return -EINVAL;
	for (; *text; text++) {
		u64 digit;

		if (is_digit(*text))
			digit = *text - '0';
		else if (hex && isxdigit((unsigned char)*text))
			digit = (*text | 0x20) - 'a' + 10;
		else
			return -EINVAL;
		fits &= append_digit(&value, hex ? 16 : 10, digit);
	}
	if (!fits)
		return -ERANGE;
	*count = value;
	return 0;
}

int kchase_parse_size(const char *text, u64 *bytes)
{
	const struct unit *unit;
	struct decimal d;

	text = scan_decimal(text, &d);
	if (!text)
		return -EINVAL;
	for (unit = size_units; unit->scale > 1; unit++) {
		if (!strncasecmp(text, unit->name, 1)) {
			text += strcasecmp(text + 1, "ib") ? 1 : 2;
			break;
		}
	}
	if (*text && strcasecmp(text, "b") != 0)
		return -EINVAL;
	return scale_decimal(&d, unit->scale, bytes);
}

int kchase_parse_time(const char *text, u64 *ns)
{
	struct decimal d;
	size_t i;

	text = scan_decimal(text, &d);
	if (!text)
		return -EINVAL;
	if (!*text && !d.whole && !d.numerator)
		return scale_decimal(&d, 1, ns);
	if (!strcmp(text, "\xc2\xb5s")) /* with the micro sign */
		text = "us";
	if (!strcasecmp(text, "min"))
		text = "m";
	for (i = 0; i < ARRAY_SIZE(time_units); i++)
		if (!strcasecmp(text, time_units[i].name))
			return scale_decimal(&d, time_units[i].scale, ns);
	return -EINVAL;
}

static const char *format_scaled(char *buf, u64 value, const struct unit *unit)
{
	while (value % unit->scale)
		unit++;
	snprintf(buf, KCHASE_UNIT_LEN, "%llu%s", value / unit->scale,
		 value ? unit->name : "");
	return buf;
}

const char *kchase_format_size(char buf[KCHASE_UNIT_LEN], u64 bytes)
{
	return format_scaled(buf, bytes, size_units);
}

const char *kchase_format_time(char buf[KCHASE_UNIT_LEN], u64 ns)
{
	return format_scaled(buf, ns, time_units);
}
