#include <stddef.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

/* Code written for glibc tests these without including <endian.h>. */
#include <endian.h>

#define RAND_MAX 2147483647
#define MB_CUR_MAX ((size_t)1)
