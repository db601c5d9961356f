// The parts of POSIX and glibc that portable code leans on.

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include "services.h"

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

int gettimeofday(struct timeval *now, void *zone) {
    struct timespec exact;
    if (!timespec_get(&exact, 1)) return -1;
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

ssize_t getdelim(char **line, size_t *room, int delimiter, FILE *stream) {
    size_t length = 0;
    if (!*line) *room = 0;
    for (int c = EOF; c != delimiter && (c = fgetc(stream)) != EOF;) {
        if (length + 2 > *room) {
            char *larger = realloc(*line, 2 * length + 120);
            if (!larger) return errno = ENOMEM, -1;
            *line = larger;
            *room = 2 * length + 120;
        }
        (*line)[length++] = c;
        (*line)[length] = 0;
    }
    return length ? length : -1;
}

ssize_t getline(char **line, size_t *room, FILE *stream) { return getdelim(line, room, '\n', stream); }

int vasprintf(char **text, const char *format, va_list list) {
    va_list again;
    va_copy(again, list);
    int length = vsnprintf(NULL, 0, format, list);
    *text = length < 0 ? NULL : malloc(length + 1L);
    return *text ? vsprintf(*text, format, again) : -1;
}

int asprintf(char **text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vasprintf(text, format, list);
}

char *strsep(char **rest, const char *separators) {
    char *start = *rest;
    if (!start) return NULL;
    char *end = start + strcspn(start, separators);
    *rest = *end ? end + 1 : NULL;
    if (*end) *end = 0;
    return start;
}

long random(void) { return rand(); }

void srandom(unsigned seed) { srand(seed); }

// What unistd.h and fcntl.h declare. A descriptor is one less than its stream.

FILE *__stream(int descriptor) { return (FILE *)(descriptor + 1L); }

int __posix_open(const char *path, int flags, ...) {
    int own = (flags & O_ACCMODE) + 1;
    own |= (flags & O_CREAT ? CREATING : 0) | (flags & O_TRUNC ? TRUNCATING : 0);
    own |= (flags & O_APPEND ? APPENDING : 0) | (flags & O_EXCL ? ONLY_NEW : 0);
    return (long)__open(path, own, NULL) - 1;
}

long __posix_read(int descriptor, void *bytes, size_t count) {
    return __checked(__receive(descriptor ? READ : READ_LINE, descriptor + 1L, bytes, count));
}

long __posix_write(int descriptor, const void *bytes, size_t count) {
    return __checked(__send(WRITE, descriptor + 1L, 0, bytes, count));
}

long __posix_lseek(int descriptor, long offset, int from) { return __seek(__stream(descriptor), offset, from); }

int __posix_close(int descriptor) { return fclose(__stream(descriptor)); }

int __posix_unlink(const char *path) { return remove(path); }
