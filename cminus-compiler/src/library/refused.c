// What C-- does not have. These are declared so that code which is never reached can name them.

typedef void (*__signal_handler)(int);

__signal_handler signal(int number, __signal_handler handler);

int raise(int number);
