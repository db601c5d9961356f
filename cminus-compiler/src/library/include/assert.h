#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#endif
