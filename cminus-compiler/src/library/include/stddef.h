#define NULL nullptr
#define offsetof(type, member) ((size_t)&((type *)0)->member)
