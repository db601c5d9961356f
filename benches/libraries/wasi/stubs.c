// Stands in for WASI, so that a module has no imports. There are no files, and time stands still.

#define WASI(name) __imported_wasi_snapshot_preview1_##name
#define BAD_FILE 8

int WASI(clock_time_get)(int clock, long long precision, long long *time) { return *time = 0; }
int WASI(environ_get)(int pointers, int text) { return 0; }
int WASI(environ_sizes_get)(int *count, int *size) { return *count = *size = 0; }
int WASI(fd_close)(int file) { return BAD_FILE; }
int WASI(fd_fdstat_get)(int file, int status) { return BAD_FILE; }
int WASI(fd_fdstat_set_flags)(int file, int flags) { return BAD_FILE; }
int WASI(fd_prestat_dir_name)(int file, int path, int length) { return BAD_FILE; }
int WASI(fd_prestat_get)(int file, int status) { return BAD_FILE; }
int WASI(fd_read)(int file, int parts, int count, int done) { return BAD_FILE; }
int WASI(fd_renumber)(int from, int to) { return BAD_FILE; }
int WASI(fd_seek)(int file, long long offset, int whence, int place) { return BAD_FILE; }
int WASI(fd_write)(int file, int parts, int count, int done) { return BAD_FILE; }
int WASI(path_open)(int folder, int lookup, int path, int length, int how, long long rights,
                    long long inherited, int flags, int file) { return BAD_FILE; }
int WASI(random_get)(int bytes, int count) { return 0; }
void WASI(proc_exit)(int code) { __builtin_trap(); }
