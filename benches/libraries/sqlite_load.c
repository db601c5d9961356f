// Fills and indexes a table in memory, and then looks up, joins, groups and updates.

#include <string.h>
#include "sqlite3.h"

static int randomness(sqlite3_vfs *vfs, int size, char *bytes) {
    memset(bytes, 7, size);
    return size;
}

static sqlite3_vfs no_files = {.iVersion = 1, .mxPathname = 512, .zName = "none", .xRandomness = randomness};

int sqlite3_os_init(void) { return sqlite3_vfs_register(&no_files, 1); }
int sqlite3_os_end(void) { return SQLITE_OK; }

// Runs a statement once for each number below `times`, and sums the first column of its rows.
static unsigned run(sqlite3 *db, const char *sql, int times, unsigned seed) {
    sqlite3_stmt *statement;
    unsigned sum = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    for (int i = 0; i < times; i++) {
        sqlite3_bind_int(statement, 1, (i * 7919 + seed) % 20011);
        while (sqlite3_step(statement) == SQLITE_ROW) sum = sum * 31 + sqlite3_column_int(statement, 0);
        sum += sqlite3_reset(statement);
    }
    return sum + sqlite3_finalize(statement);
}

int bench(int seed) {
    sqlite3 *db;
    unsigned sum = sqlite3_open(":memory:", &db);
    sum += run(db, "create table item(id integer primary key, name text, price real)", 1, seed);
    sum += run(db, "begin", 1, seed);
    sum += run(db, "insert into item values (?1, printf('item %d', ?1 % 997), ?1 / 3.0)", 20000, seed);
    sum += run(db, "commit", 1, seed);
    sum += run(db, "create index by_name on item(name)", 1, seed);
    sum += run(db, "select length(name) from item where id = ?", 20000, seed);
    sum += run(db, "select b.id from item a join item b using (name) where a.id = ?", 3000, seed);
    sum += run(db, "select sum(price) from item group by id % 100 order by 1", 2, seed);
    sum += run(db, "select count(*) from item where name like '%7%'", 5, seed);
    sum += run(db, "update item set price = price * 2 where id % 3 = 0", 2, seed);
    return sum + sqlite3_close(db);
}
