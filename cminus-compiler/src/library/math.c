// The functions of math.h that are exact. The others are instructions.
// The checker makes the `f` and `l` forms of both from those on `double`.

#include <float.h>
#include <limits.h>
#include <math.h>

uint64_t __bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

double __from_bits(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

int isnan(double x) { return x != x; }

int isinf(double x) { return (x > DBL_MAX) - (x < -DBL_MAX); }

int isfinite(double x) { return x - x == 0; }

int signbit(double x) { return __bits_of(x) >> 63; }

int __classify(double x, double least_normal) {
    if (!isfinite(x)) return isnan(x) ? FP_NAN : FP_INFINITE;
    return x == 0 ? FP_ZERO : x < least_normal && x > -least_normal ? FP_SUBNORMAL : FP_NORMAL;
}

int isunordered(double x, double y) { return isnan(x) || isnan(y); }

int isgreater(double x, double y) { return x > y; }

int isgreaterequal(double x, double y) { return x >= y; }

int isless(double x, double y) { return x < y; }

int islessequal(double x, double y) { return x <= y; }

int islessgreater(double x, double y) { return x < y || x > y; }

double nan(const char *payload) { return __from_bits(0x7ff8000000000000); }

double copysign(double x, double sign) {
    return __from_bits(__bits_of(x) << 1 >> 1 | __bits_of(sign) >> 63 << 63);
}

double fdim(double x, double y) { return x <= y ? 0 : x - y; }

double frexp(double x, int *exponent) {
    *exponent = 0;
    if (x == 0 || !isfinite(x)) return x;
    int lift = __classify(x, DBL_MIN) == FP_SUBNORMAL ? 64 : 0;
    uint64_t bits = __bits_of(lift ? x * 0x1p64 : x);
    *exponent = (bits >> 52 & 2047) - 1022 - lift;
    return __from_bits(bits & ~(2047ul << 52) | 1022ul << 52);
}

double scalbln(double x, long shift) {
    int own;
    double fraction = frexp(x, &own);
    long exponent = own + (shift > 5000 ? 5000 : shift < -5000 ? -5000 : shift);
    exponent = exponent > 1100 ? 1100 : exponent < -1100 ? -1100 : exponent;
    // The first product is exact, so the result is rounded once.
    long half = exponent / 2;
    return fraction * __from_bits(1023 + half << 52) * __from_bits(1023 + exponent - half << 52);
}

double scalbn(double x, int shift) { return scalbln(x, shift); }

double ldexp(double x, int shift) { return scalbln(x, shift); }

int ilogb(double x) {
    if (x == 0 || !isfinite(x)) return isinf(x) ? INT_MAX : INT_MIN;
    int exponent;
    frexp(x, &exponent);
    return exponent - 1;
}

double logb(double x) { return x == 0 ? -INFINITY : isfinite(x) ? ilogb(x) : x * x; }

double modf(double x, double *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - *whole, x);
}

float modff(float x, float *whole) {
    double wide;
    float fraction = modf(x, &wide);
    *whole = wide;
    return fraction;
}

// Adding 2 to the 52 leaves no room for a fraction, and rounds it away, to even.
double rint(double x) { return fabs(x) < 0x1p52 ? copysign(fabs(x) + 0x1p52 - 0x1p52, x) : x; }

double nearbyint(double x) { return rint(x); }

long lrint(double x) { return rint(x); }

long llrint(double x) { return rint(x); }

long lround(double x) { return round(x); }

long llround(double x) { return round(x); }

double remquo(double x, double y, int *quotient) {
    *quotient = 0;
    if (!isfinite(x) || isnan(y) || y == 0) return nan("");
    double divisor = fabs(y), rest = fmod(fabs(x), 8 * divisor);
    int count = 0;
    for (int part = 4; part; part /= 2) {
        if (rest >= part * divisor) rest -= part * divisor, count += part;
    }
    if (rest > divisor - rest || rest == divisor - rest && count % 2) rest -= divisor, count++;
    *quotient = signbit(x) == signbit(y) ? count : -count;
    return signbit(x) ? -rest : rest;
}

double remainder(double x, double y) {
    int quotient;
    return remquo(x, y, &quotient);
}

double nextafter(double x, double to) {
    if (isunordered(x, to) || x == to) return isnan(x) ? x : to;
    if (x == 0) return copysign(DBL_TRUE_MIN, to);
    return __from_bits(__bits_of(x) + (x < to == x > 0 ? 1 : -1));
}

double nexttoward(double x, double to) { return nextafter(x, to); }

float nexttowardf(float x, double to) {
    if (isunordered(x, to) || x == to) return isnan(x) ? x : to;
    if (x == 0) return copysign(FLT_TRUE_MIN, to);
    *(uint32_t *)&x += x < to == x > 0 ? 1 : -1;
    return x;
}

float nextafterf(float x, float to) { return nexttowardf(x, to); }
