// Streams. A `FILE *` is only a number: the host has the buffers and the flags.

#include <errno.h>
#include <stdio.h>
#include "services.h"

long __ask(int service, FILE *stream, long number) { return __send(service, (long)stream, number, NULL, 0); }

long __checked(long outcome) { return outcome < 0 ? errno = -outcome, -1 : outcome; }

int putchar(int c) {
    putch(c);
    return c & 255;
}

int puts(const char *text) {
    size_t length = strlen(text);
    __print(text, length);
    putch('\n');
    return length + 1;
}

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    return size && __checked(__send(WRITE, (long)stream, 0, items, size * count)) >= 0 ? count : 0;
}

int fputs(const char *text, FILE *stream) { return !*text || fwrite(text, strlen(text), 1, stream) ? 1 : EOF; }

int fputc(int c, FILE *stream) {
    unsigned char byte = c;
    return fwrite(&byte, 1, 1, stream) ? byte : EOF;
}

int putc(int c, FILE *stream) { return fputc(c, stream); }

int fflush(FILE *stream) { return __checked(__ask(FLUSH, stream ? stream : stdout, 0)); }

int fgetc(FILE *stream) { return __ask(READ_BYTE, stream, 0); }

int getc(FILE *stream) { return fgetc(stream); }

int ungetc(int c, FILE *stream) { return c == EOF ? EOF : __ask(UNREAD, stream, c & 255); }

size_t fread(void *items, size_t size, size_t count, FILE *stream) {
    long length = __checked(__receive(READ, (long)stream, items, size * count));
    return length > 0 ? length / size : 0;
}

char *fgets(char *line, int room, FILE *stream) {
    if (room <= 0) return NULL;
    long length = __checked(__receive(READ_LINE, (long)stream, line, room - 1));
    if (length <= 0 && room > 1) return NULL;
    line[length] = 0;
    return line;
}

int feof(FILE *stream) { return __ask(HAS_ENDED, stream, 0); }

int ferror(FILE *stream) { return __ask(HAS_FAILED, stream, 0); }

void clearerr(FILE *stream) { __ask(CLEAR, stream, 0); }

void perror(const char *prefix) {
    if (prefix && *prefix) fputs(prefix, stderr), fputs(": ", stderr);
    fputs(strerror(errno), stderr);
    fputc('\n', stderr);
}

int setvbuf(FILE *stream, char *buffer, int mode, size_t size) { return mode < _IOFBF || mode > _IONBF ? -1 : 0; }

void setbuf(FILE *stream, char *buffer) {}

// Opens `path` as `stream`, or without one, as a new stream.
FILE *__open(const char *path, int flags, FILE *stream) {
    long opened = __checked(__send(OPEN, (long)stream, flags, path, strlen(path)));
    return opened < 0 ? NULL : (FILE *)opened;
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
    if (!path) return stream;
    int flags = *mode == 'r' ? READING : *mode == 'w' ? WRITING | CREATING | TRUNCATING
              : *mode == 'a' ? WRITING | CREATING | APPENDING : 0;
    if (!flags) return errno = EINVAL, NULL;
    if (strchr(mode, '+')) flags |= READING | WRITING;
    return __open(path, strchr(mode, 'x') ? flags | ONLY_NEW : flags, stream);
}

FILE *fopen(const char *path, const char *mode) { return freopen(path, mode, NULL); }

FILE *tmpfile(void) { return __open("", READING | WRITING | TEMPORARY, NULL); }

char *tmpnam(char *name) {
    static char own[L_tmpnam];
    static int count;
    if (!name) name = own;
    for (;;) {
        strcpy(name, "temporary-");
        name[10 + __put_signed(name + 10, 9, ++count % TMP_MAX, 0, 0, -1)] = 0;
        long taken = __send(OPEN, 0, READING, name, strlen(name));
        if (taken < 0) return taken == -ENOENT ? name : NULL;
        fclose((FILE *)taken);
    }
}

int fclose(FILE *stream) { return __checked(__ask(CLOSE, stream, 0)); }

long __seek(FILE *stream, long offset, int from) {
    return __checked(from < SEEK_SET || from > SEEK_END ? -EINVAL : __ask(SEEK_FROM_START + from, stream, offset));
}

int fseek(FILE *stream, long offset, int from) {
    if (__seek(stream, offset, from) < 0) return -1;
    __ask(CLEAR, stream, 1);
    return 0;
}

long ftell(FILE *stream) { return __seek(stream, 0, SEEK_CUR); }

void rewind(FILE *stream) {
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

int fgetpos(FILE *stream, fpos_t *position) { return (*position = ftell(stream)) < 0 ? -1 : 0; }

int fsetpos(FILE *stream, const fpos_t *position) { return fseek(stream, *position, SEEK_SET); }

int remove(const char *path) { return __checked(__send(REMOVE, 0, 0, path, strlen(path))); }

int rename(const char *from, const char *to) {
    char both[2 * FILENAME_MAX];
    if (strlen(from) + strlen(to) >= sizeof both) return errno = ENAMETOOLONG, -1;
    strcat(strcpy(both, from), to);
    return __checked(__send(RENAME, 0, strlen(from), both, strlen(both)));
}
