#include <stddef.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

/* Code written for glibc tests these without including <endian.h>. */
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define BYTE_ORDER LITTLE_ENDIAN
