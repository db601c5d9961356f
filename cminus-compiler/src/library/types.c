// The types that are more than a number.

typedef struct __stream FILE;

typedef long *va_list;

typedef long *__builtin_va_list;

typedef struct __jump jmp_buf[1];

struct __jump {
    // A local of the call that is jumped to, and which of its `setjmp`s.
    void *frame;
    int site;
};

typedef struct { int quot, rem; } div_t;

typedef struct { long quot, rem; } ldiv_t;

typedef ldiv_t lldiv_t;

typedef ldiv_t imaxdiv_t;

typedef struct { alignas(16) long first, rest[3]; } max_align_t;

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct lconv {
    char *decimal_point, *thousands_sep, *grouping, *int_curr_symbol, *currency_symbol;
    char *mon_decimal_point, *mon_thousands_sep, *mon_grouping, *positive_sign, *negative_sign;
    char int_frac_digits, frac_digits, p_cs_precedes, p_sep_by_space, n_cs_precedes;
    char n_sep_by_space, p_sign_posn, n_sign_posn, int_p_cs_precedes, int_p_sep_by_space;
    char int_n_cs_precedes, int_n_sep_by_space, int_p_sign_posn, int_n_sign_posn;
};

int errno;

typedef FILE __builtin_FILE;
