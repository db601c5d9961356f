// string.h and strings.h, but for the functions that are instructions.

#include <errno.h>

// Past so many bytes, a search lets `__span` skip what it can. That never traps, so the loop still
// meets the end of an object by itself. A search for two things skips a chunk at a time.
#define SHORT 16
#define CHUNK 2048

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) {
        if (++length == SHORT) length += __span(text + length, 0, -1);
    }
    return length;
}

size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) {
        if (++length == SHORT) length += __span(text + length, 0, most - length);
    }
    return length;
}

int __compare_long(const char *left, const char *right, size_t count) {
    for (size_t i = SHORT; i < count; i++) {
        size_t most = count - i - 1 < CHUNK ? count - i - 1 : CHUNK;
        size_t plain = __span(left + i, 0, __span(right + i, 0, most));
        int difference = memcmp(left + i, right + i, plain);
        if (difference) return difference;
        i += plain;
        difference = (unsigned char)left[i] - (unsigned char)right[i];
        if (difference || !left[i]) return difference;
    }
    return 0;
}

int strncmp(const char *left, const char *right, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i == SHORT) return __compare_long(left, right, count);
        int difference = (unsigned char)left[i] - (unsigned char)right[i];
        if (difference || !left[i]) return difference;
    }
    return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, -1); }

int strcoll(const char *left, const char *right) { return strcmp(left, right); }

int strncasecmp(const char *left, const char *right, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int difference = tolower((unsigned char)left[i]) - tolower((unsigned char)right[i]);
        if (difference || !left[i]) return difference;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, -1); }

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }

char *strncpy(char *to, const char *from, size_t count) {
    size_t length = strnlen(from, count);
    memcpy(to, from, length);
    memset(to + length, 0, count - length);
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t most) {
    size_t start = strlen(to), length = strnlen(from, most);
    memcpy(to + start, from, length);
    to[start + length] = 0;
    return to;
}

size_t strxfrm(char *to, const char *from, size_t room) {
    size_t length = strlen(from);
    memcpy(to, from, length < room ? length + 1 : room);
    return length;
}

char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = malloc(length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strdup(const char *text) { return strndup(text, -1); }

void *memchr(const void *bytes, int c, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i == SHORT) i += __span((const char *)bytes + i, c, count - i - 1);
        if (((const char *)bytes)[i] == (char)c) return (char *)bytes + i;
    }
    return NULL;
}

void *memccpy(void *to, const void *from, int c, size_t count) {
    const char *last = memchr(from, c, count);
    if (last) count = last + 1 - (const char *)from;
    memcpy(to, from, count);
    return last ? (char *)to + count : NULL;
}

char *strchr(const char *text, int c) {
    for (size_t i = 0; ; i++) {
        if (i >= SHORT) i += __span(text + i, 0, __span(text + i, c, CHUNK));
        if (text[i] == (char)c) return (char *)text + i;
        if (!text[i]) return NULL;
    }
}

char *strrchr(const char *text, int c) {
    for (long i = strlen(text); i >= 0; i--) {
        if (text[i] == (char)c) return (char *)text + i;
    }
    return NULL;
}

size_t strspn(const char *text, const char *wanted) {
    size_t length = 0;
    while (text[length] && strchr(wanted, text[length])) length++;
    return length;
}

size_t strcspn(const char *text, const char *unwanted) {
    size_t length = 0;
    while (!strchr(unwanted, text[length])) length++;
    return length;
}

char *strpbrk(const char *text, const char *wanted) {
    text += strcspn(text, wanted);
    return *text ? (char *)text : NULL;
}

char *strstr(const char *text, const char *part) {
    if (!*part) return (char *)text;
    for (; (text = strchr(text, *part)); text++) {
        size_t same = 1;
        while (part[same] && text[same] == part[same]) same++;
        if (!part[same]) return (char *)text;
        if (!text[same]) break;
    }
    return NULL;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    if (!text) text = *rest;
    text += strspn(text, separators);
    char *end = text + strcspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return end > text ? text : NULL;
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}

void bzero(void *to, size_t count) { memset(to, 0, count); }

void bcopy(const void *from, void *to, size_t count) { memmove(to, from, count); }

int bcmp(const void *left, const void *right, size_t count) { return memcmp(left, right, count); }

int ffs(int n) { return __builtin_ffs(n); }

char *strerror(int error) {
    static char unknown[32];
    switch (error) {
    case 0: return "Success";
    case EPERM: return "Operation not permitted";
    case ENOENT: return "No such file or directory";
    case EINTR: return "Interrupted system call";
    case EIO: return "Input/output error";
    case EBADF: return "Bad file descriptor";
    case EAGAIN: return "Resource temporarily unavailable";
    case ENOMEM: return "Cannot allocate memory";
    case EACCES: return "Permission denied";
    case EEXIST: return "File exists";
    case ENOTDIR: return "Not a directory";
    case EISDIR: return "Is a directory";
    case EINVAL: return "Invalid argument";
    case EMFILE: return "Too many open files";
    case ENOSPC: return "No space left on device";
    case ESPIPE: return "Illegal seek";
    case EPIPE: return "Broken pipe";
    case EDOM: return "Numerical argument out of domain";
    case ERANGE: return "Numerical result out of range";
    case ENOSYS: return "Function not implemented";
    case EOVERFLOW: return "Value too large for defined data type";
    case EILSEQ: return "Invalid or incomplete multibyte or wide character";
    }
    strcpy(unknown, "Unknown error ");
    unknown[14 + __put_signed(unknown + 14, 11, error, 0, 0, -1)] = 0;
    return unknown;
}
