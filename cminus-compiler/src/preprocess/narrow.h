/* For a module's constants only. In C these give an `int`, which Rust would not compare with the
   `int8_t` that they are meant for. A value that does not fit stays an `int`. */
#define __PROBE(type, n) (char (*)[1 + ((type)(n) == (n))])0
#define __NARROW(type, n) _Generic(__PROBE(type, n), char (*)[2]: (type)(n), default: (n))
#undef INT8_C
#undef UINT8_C
#undef INT16_C
#undef UINT16_C
#define INT8_C(n) __NARROW(signed char, n)
#define UINT8_C(n) __NARROW(unsigned char, n)
#define INT16_C(n) __NARROW(short, n)
#define UINT16_C(n) __NARROW(unsigned short, n)
