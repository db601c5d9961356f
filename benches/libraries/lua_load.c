// Runs a script of calls, tables, closures, strings and sorting, with the collector at work.

#include "lauxlib.h"
#include "lualib.h"

static const char SCRIPT[] =
    "local seed, sum = ..., 0\n"
    "local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end\n"
    "sum = sum + fib(26)\n"
    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "local function count(node) return node[1] and 1 + count(node[1]) + count(node[2]) or 1 end\n"
    "for _ = 1, 8 do sum = sum + count(tree(12)) end\n"
    "local bodies = {}\n"
    "for i = 1, 100 do bodies[i] = {x = i, v = 0.5} end\n"
    "for _ = 1, 2000 do\n"
    "  for _, body in ipairs(bodies) do body.v = body.v - body.x * 0.01; body.x = body.x + body.v end\n"
    "end\n"
    "sum = sum + math.floor(bodies[7].x)\n"
    "local words, seen = {}, {}\n"
    "for i = 1, 15000 do\n"
    "  seed = (seed * 1103515245 + 12345) % 2147483648\n"
    "  words[i] = ('w%d'):format(seed % 5000)\n"
    "end\n"
    "table.sort(words)\n"
    "for word in table.concat(words, ' '):gmatch('%w+') do seen[word] = (seen[word] or 0) + 1 end\n"
    "for word, times in pairs(seen) do sum = sum + #word * times end\n"
    "return sum\n";

static const char LARGE_TREE[] =
    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "local function count(node) return node[1] and 1 + count(node[1]) + count(node[2]) or 1 end\n"
    "return count(tree(...))\n";

static int run(const char *script, int argument) {
    lua_State *lua = luaL_newstate();
    luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
    luaL_loadstring(lua, script);
    lua_pushinteger(lua, argument);
    lua_call(lua, 1, 1);
    int sum = lua_tointeger(lua, -1);
    lua_close(lua);
    return sum;
}

int bench(int seed) { return run(SCRIPT, seed); }

// For measuring memory.
int large_tree(int depth) { return run(LARGE_TREE, depth); }
