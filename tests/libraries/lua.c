// Runs a script that uses errors, coroutines, the collector and the standard libraries.

#include <stdio.h>
#include "lauxlib.h"
#include "lualib.h"

static const char SCRIPT[] =
    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "local function count(node) return node[1] and 1 + count(node[1]) + count(node[2]) or 1 end\n"
    "for depth = 8, 14, 2 do print(count(tree(depth))) end\n"
    "local squares = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i * i) end end)\n"
    "print(squares(), squares(), squares())\n"
    "print(pcall(error, 'thrown'), pcall(function() return {} + 1 end))\n"
    "print(select(2, load('x = = 1')))\n"
    "local words = {}\n"
    "for word in ('the quick brown fox'):gmatch('%a+') do words[#words + 1] = word:upper() end\n"
    "table.sort(words, function(a, b) return a > b end)\n"
    "print(table.concat(words, ','), ('%5.2f %q %x'):format(math.pi, 0.1, 255), 2^53, 7 // 2)\n"
    "print(string.unpack('<i2d', string.pack('<i2d', -2, 1.5)), utf8.char(228), tonumber('0x.8p1'))\n"
    "print(os.date('!%Y-%m-%d', 86400 * 365), load(string.dump(function() return 42 end))())\n"
    "setmetatable({}, {__gc = function() print('collected') end})\n"
    "collectgarbage()\n";

int main(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    int failed = luaL_dostring(lua, SCRIPT);
    if (failed) puts(lua_tostring(lua, -1));
    lua_close(lua);
    return failed;
}
