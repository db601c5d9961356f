// stdlib.h, string.h and ctype.h.

int abs(int n) { return n < 0 ? -n : n; }

long labs(long n) { return n < 0 ? -n : n; }

long llabs(long n) { return labs(n); }

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

int strncmp(const char *left, const char *right, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int difference = (unsigned char)left[i] - (unsigned char)right[i];
        if (difference || !left[i]) return difference;
    }
    return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, -1); }

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

// Where `strchr` finds `c`, or -1.
long __find(const char *text, int c) {
    for (long i = 0; ; i++) {
        if (text[i] == (char)c) return i;
        if (!text[i]) return -1;
    }
}

int isdigit(int c) { return c >= '0' && c <= '9'; }

int islower(int c) { return c >= 'a' && c <= 'z'; }

int isupper(int c) { return c >= 'A' && c <= 'Z'; }

int isalpha(int c) { return islower(c | 32); }

int isalnum(int c) { return isalpha(c) || isdigit(c); }

int isxdigit(int c) { return isdigit(c) || (c | 32) >= 'a' && (c | 32) <= 'f'; }

int isspace(int c) { return c == ' ' || c >= '\t' && c <= '\r'; }

int isblank(int c) { return c == ' ' || c == '\t'; }

int isprint(int c) { return c >= ' ' && c <= '~'; }

int isgraph(int c) { return c > ' ' && c <= '~'; }

int ispunct(int c) { return isgraph(c) && !isalnum(c); }

int iscntrl(int c) { return c >= 0 && c < ' ' || c == 127; }

int isascii(int c) { return c >= 0 && c <= 127; }

int tolower(int c) { return isupper(c) ? c + 32 : c; }

int toupper(int c) { return islower(c) ? c - 32 : c; }

int isnan(double x) { return x != x; }

int isinf(double x) { return (x > 0x1.fffffffffffffp1023) - (x < -0x1.fffffffffffffp1023); }

int isfinite(double x) { return x - x == 0; }

char *strchr(const char *text, int c) {
    long at = __find(text, c);
    return at < 0 ? NULL : (char *)text + at;
}
