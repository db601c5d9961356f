// Converts timestamps to dates, formats them as text and parses them back.

#include <stdbool.h>
#include <stdint.h>

#define SECONDS_PER_DAY 86400
#define EPOCH_YEAR 1970

typedef enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FIELD_COUNT } Field;

typedef struct {
    uint16_t year;
    uint8_t month, day, hour, minute, second;
} DateTime;

bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int days_in_month(int year, int month) {
    switch (month) {
        case 2: return is_leap(year) ? 29 : 28;
        case 4: case 6: case 9: case 11: return 30;
        default: return 31;
    }
}

int32_t days_before(int year) {
    int past = year - 1;
    return (year - EPOCH_YEAR) * 365 + past / 4 - past / 100 + past / 400 - 477;
}

DateTime from_timestamp(int64_t timestamp) {
    int32_t days = (int32_t)(timestamp / SECONDS_PER_DAY);
    int32_t seconds = (int32_t)(timestamp % SECONDS_PER_DAY);
    DateTime time = {.year = EPOCH_YEAR + days / 366, .month = 1};
    while (days_before(time.year + 1) <= days) time.year++;
    days -= days_before(time.year);
    while (days >= days_in_month(time.year, time.month)) {
        days -= days_in_month(time.year, time.month);
        time.month++;
    }
    time.day = days + 1;
    time.hour = seconds / 3600;
    time.minute = seconds / 60 % 60;
    time.second = seconds % 60;
    return time;
}

char *put_number(char *out, unsigned number, int width, char separator) {
    for (int i = width; i-- > 0; number /= 10) out[i] = (char)('0' + number % 10);
    out[width] = separator;
    return out + width + 1;
}

void format(char *out, const DateTime *time) {
    out = put_number(out, time->year, 4, '-');
    out = put_number(out, time->month, 2, '-');
    out = put_number(out, time->day, 2, 'T');
    out = put_number(out, time->hour, 2, ':');
    out = put_number(out, time->minute, 2, ':');
    put_number(out, time->second, 2, '\0');
}

bool parse(const char *text, int64_t *timestamp) {
    static const char SEPARATORS[] = "--T::";
    int fields[FIELD_COUNT] = {0};
    for (int field = YEAR; field < FIELD_COUNT; field++) {
        while (*text >= '0' && *text <= '9') fields[field] = fields[field] * 10 + *text++ - '0';
        if (*text++ != SEPARATORS[field]) return false;
    }
    int64_t days = days_before(fields[YEAR]) + fields[DAY] - 1;
    for (int month = 1; month < fields[MONTH]; month++) days += days_in_month(fields[YEAR], month);
    *timestamp = ((days * 24 + fields[HOUR]) * 60 + fields[MINUTE]) * 60 + fields[SECOND];
    return true;
}

int bench(int seed) {
    int64_t timestamp = (uint32_t)seed;
    uint32_t checksum = 0;
    for (int i = 0; i < 450000; i++) {
        char text[20];
        int64_t parsed;
        timestamp = (timestamp * 48271 + 11) % 8000000011LL;
        DateTime time = from_timestamp(timestamp);
        format(text, &time);
        if (!parse(text, &parsed) || parsed != timestamp) return -1;
        checksum = checksum * 29 + (uint32_t)parsed + time.day * text[6];
    }
    return (int)checksum;
}
