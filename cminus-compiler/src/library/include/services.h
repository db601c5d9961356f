// What `__send` and `__receive` ask for, as `Service` numbers it. A failure is minus its `errno`.
#define WRITE 0
#define FLUSH 1
#define READ_BYTE 2
#define PEEK 3
#define UNREAD 4
#define HAS_ENDED 5
#define HAS_FAILED 6
#define CLEAR 7
#define OPEN 8
#define CLOSE 9
#define SEEK_FROM_START 10
#define SEEK_FROM_HERE 11
#define SEEK_FROM_END 12
#define REMOVE 13
#define RENAME 14
#define TIME 15
#define CLOCK 16
#define COUNT_ARGUMENTS 17
#define READ 18
#define READ_LINE 19
#define ARGUMENT 20

// How `OPEN` opens.
#define READING 1
#define WRITING 2
#define CREATING 4
#define TRUNCATING 8
#define APPENDING 16
#define ONLY_NEW 32
#define TEMPORARY 64
