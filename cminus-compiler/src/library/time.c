// time.h. Local time is UTC.

#include <errno.h>
#include <limits.h>
#include "services.h"
#include "flags.h"

#define DAY 86400L
#define BILLION 1000000000

int timespec_get(struct timespec *now, int base) {
    long nanoseconds = __send(TIME, 0, 0, NULL, 0);
    if (base != 1 || nanoseconds < 0) return 0;
    *now = (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
    return base;
}

time_t time(time_t *copy) {
    struct timespec now = {-1};
    timespec_get(&now, 1);
    if (copy) *copy = now.tv_sec;
    return now.tv_sec;
}

clock_t clock(void) { return __send(CLOCK, 0, 0, NULL, 0); }

double difftime(time_t later, time_t earlier) { return (double)later - earlier; }

long __floor_divide(long a, long b) { return a / b - (a % b < 0); }

// The days from 1970 to the start of a month, where January is 0 and any number will do.
long __days_before(long year, long month) {
    // Counted from March, a year ends with its leap day.
    long years = __floor_divide(month - 2, 12);
    year += years;
    month -= 2 + 12 * years;
    long leap_days = __floor_divide(year, 4) - __floor_divide(year, 100) + __floor_divide(year, 400);
    return 365 * year + leap_days + (153 * month + 2) / 5 - 719468;
}

struct tm *gmtime_r(const time_t *when, struct tm *parts) {
    long days = __floor_divide(*when, DAY), seconds = *when - days * DAY;
    long year = 1970 + __floor_divide(days * 400, 146097) + 1, month = 11;
    while (__days_before(year, 0) > days) year--;
    if (year - 1900 != (int)(year - 1900)) return errno = EOVERFLOW, NULL;
    while (__days_before(year, month) > days) month--;
    *parts = (struct tm){
        .tm_sec = seconds % 60, .tm_min = seconds / 60 % 60, .tm_hour = seconds / 3600,
        .tm_mday = days - __days_before(year, month) + 1, .tm_mon = month, .tm_year = year - 1900,
        .tm_wday = (days % 7 + 11) % 7, .tm_yday = days - __days_before(year, 0), .tm_zone = "GMT",
    };
    return parts;
}

struct tm *localtime_r(const time_t *when, struct tm *parts) {
    if (!gmtime_r(when, parts)) return NULL;
    parts->tm_zone = "UTC";
    return parts;
}

struct tm __time_parts;

struct tm *gmtime(const time_t *when) { return gmtime_r(when, &__time_parts); }

struct tm *localtime(const time_t *when) { return localtime_r(when, &__time_parts); }

time_t __seconds_of(const struct tm *parts) {
    long days = __days_before(parts->tm_year + 1900L, parts->tm_mon) + parts->tm_mday - 1;
    return days * DAY + parts->tm_hour * 3600L + parts->tm_min * 60L + parts->tm_sec;
}

time_t timegm(struct tm *parts) {
    time_t when = __seconds_of(parts);
    return gmtime_r(&when, parts) ? when : -1;
}

time_t mktime(struct tm *parts) {
    time_t when = __seconds_of(parts) - 3600 * (parts->tm_isdst > 0);
    return localtime_r(&when, parts) ? when : -1;
}

// The year that a day's ISO week belongs to, which is that of the week's Thursday.
long __iso_year(const struct tm *parts, int *week) {
    long year = parts->tm_year + 1900L;
    long thursday = __days_before(year, 0) + parts->tm_yday + 3 - (parts->tm_wday + 6) % 7;
    year += (thursday >= __days_before(year + 1, 0)) - (thursday < __days_before(year, 0));
    *week = (thursday - __days_before(year, 0)) / 7 + 1;
    return year;
}

// The format that a letter stands for, if it is short for one.
const char *__time_pattern(int letter) {
    switch (letter) {
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T': case 'X': return "%H:%M:%S";
    default: return NULL;
    }
}

// The text that a letter stands for, if it does not stand for a number.
const char *__time_word(int letter, const struct tm *parts) {
    static const char days[][10] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
    static const char months[][10] = {
        "January", "February", "March", "April", "May", "June", "July", "August", "September",
        "October", "November", "December",
    };
    switch (letter) {
    case 'a': case 'A': return parts->tm_wday >= 0 && parts->tm_wday < 7 ? days[parts->tm_wday] : "?";
    case 'b': case 'h': case 'B': return parts->tm_mon >= 0 && parts->tm_mon < 12 ? months[parts->tm_mon] : "?";
    case 'p': return parts->tm_hour < 12 ? "AM" : "PM";
    case 'P': return parts->tm_hour < 12 ? "am" : "pm";
    case 'Z': return parts->tm_zone ? parts->tm_zone : "UTC";
    case 'n': return "\n";
    case 't': return "\t";
    case '%': return "%";
    default: return NULL;
    }
}

// The number that a letter stands for, and its least `*digits`, which stay 0 if there is none.
long __time_number(int letter, const struct tm *parts, int *digits) {
    int week;
    long year = parts->tm_year + 1900L, iso_year = __iso_year(parts, &week);
    *digits = letter == 'j' ? 3 : strchr("YGuws", letter) ? 1 : 2;
    switch (letter) {
    case 'C': return __floor_divide(year, 100);
    case 'd': case 'e': return parts->tm_mday;
    case 'G': return iso_year;
    case 'g': return (iso_year % 100 + 100) % 100;
    case 'H': case 'k': return parts->tm_hour;
    case 'I': case 'l': return (parts->tm_hour + 11) % 12 + 1;
    case 'j': return parts->tm_yday + 1;
    case 'M': return parts->tm_min;
    case 'm': return parts->tm_mon + 1;
    case 'S': return parts->tm_sec;
    case 's': return __seconds_of(parts);
    case 'U': return (parts->tm_yday + 7 - parts->tm_wday) / 7;
    case 'u': return (parts->tm_wday + 6) % 7 + 1;
    case 'V': return week;
    case 'W': return (parts->tm_yday + 7 - (parts->tm_wday + 6) % 7) / 7;
    case 'w': return parts->tm_wday;
    case 'Y': return year;
    case 'y': return (year % 100 + 100) % 100;
    default: return *digits = 0;
    }
}

// Writes from place `at` as the conversions of `printf` do, and gives the place after it.
long __format_time(char *to, long room, long at, const char *format, const struct tm *parts) {
    for (; *format; format++) {
        if (*format != '%' || !format[1]) {
            at = __emit(to, room, at, format, 1);
            continue;
        }
        const char *percent = format++;
        int padding = strchr("-_0", *format) && format[1] ? *format++ : 0, digits;
        format += strchr("EO", *format) && format[1];
        long left = at < room ? room - at : 0, number = __time_number(*format, parts, &digits);
        const char *word = __time_word(*format, parts), *pattern = __time_pattern(*format);
        if (!padding) padding = strchr("ekl", *format) ? '_' : '0';
        if (pattern) {
            at = __format_time(to, room, at, pattern, parts);
        } else if (word) {
            at += __put_string(to + at, left, word, 0, 0, strchr("abh", *format) ? 3 : -1);
        } else if (*format == 'z') {
            long minutes = parts->tm_gmtoff / 60;
            at += __put_signed(to + at, left, minutes / 60 * 100 + minutes % 60, PLUS, 0, 4);
        } else if (digits) {
            at += __put_signed(to + at, left, number, padding == '0' ? ZEROS : 0, padding == '-' ? 0 : digits, -1);
        } else {
            at = __emit(to, room, at, percent, format + 1 - percent);
        }
    }
    return at;
}

size_t strftime(char *to, size_t size, const char *format, const struct tm *parts) {
    long room = size > LONG_MAX ? LONG_MAX : size, length = __format_time(to, room, 0, format, parts);
    if (length >= room) return 0;
    to[length] = 0;
    return length;
}

char *asctime(const struct tm *parts) {
    static char text[80];
    strftime(text, sizeof text, "%c\n", parts);
    return text;
}

char *ctime(const time_t *when) {
    struct tm *parts = localtime(when);
    return parts ? asctime(parts) : NULL;
}
