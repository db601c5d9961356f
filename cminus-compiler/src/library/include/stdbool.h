#define bool bool
#define true true
#define false false
#define __bool_true_false_are_defined 1
