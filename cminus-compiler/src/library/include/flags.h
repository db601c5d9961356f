// The flags of a conversion of `printf`. The first five are `-+ #0`, in that order.
#define LEFT 1
#define PLUS 2
#define SPACE 4
#define ALTERNATIVE 8
#define ZEROS 16
#define CAPITALS 32
